package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/render/assess"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

var (
	verdictColors = map[assess.Verdict]diag.Color{assess.Renders: diag.Green, assess.Partly: diag.Yellow, assess.MustStay: diag.Red}
	outcomeColors = map[Outcome]diag.Color{Generates: diag.Green, Fails: diag.Red}
)

func (p *page) rules(rules []Rule) {
	policies := lists.GroupBy(rules, func(r Rule) string { return r.Policy + r.File })
	if p.whole || len(policies) <= manyPolicies {
		for _, rules := range policies {
			p.policy(rules)
		}
		return
	}
	for _, alike := range lists.GroupBy(policies, func(rules []Rule) string { return strings.Join(lists.Map(rules, Rule.shape), "\n") }) {
		p.policy(alike[0])
		if len(alike) > 1 {
			p.row("", "likewise", p.count(lists.Map(alike[1:], func(rules []Rule) string { return rules[0].Policy })))
		}
	}
}

// shape is the same for copies of a rule that fare alike.
func (r Rule) shape() string {
	return fmt.Sprint(r.Verdict, r.WaitsFor, lists.Map(r.Reasons, func(m Message) string { return string(m.Severity) + string(m.Topic) + m.Field }))
}

// policy writes the rules of one policy. What holds for all of them is told once.
func (p *page) policy(rules []Rule) {
	isCommon := func(m Message) bool {
		return len(rules) > 1 && !m.Topic.limits() && !slices.ContainsFunc(rules, func(r Rule) bool {
			return !slices.ContainsFunc(r.Reasons, func(own Message) bool { return own.Text == m.Text })
		})
	}
	for _, r := range rules {
		p.gap()
		p.line(0, p.palette.Paint(diag.Bold, r.title())+": "+p.palette.Paint(verdictColors[r.Verdict], phrase(r.Verdict))+r.suffix())
		reasons := slices.DeleteFunc(slices.Clone(r.Reasons), isCommon)
		// First why the verdict is what it is, then what happened, then what else to know.
		notes := slices.IndexFunc(reasons, func(m Message) bool { return !m.Topic.limits() })
		if notes < 0 {
			notes = len(reasons)
		}
		p.reasons(reasons[:notes], r)
		p.triggers(r.Triggers)
		p.reasons(reasons[notes:], r)
	}
	if common := slices.DeleteFunc(slices.Clone(rules[0].Reasons), func(m Message) bool { return !isCommon(m) }); len(common) > 0 {
		p.gap()
		p.line(0, p.palette.Paint(diag.Bold, rules[0].Policy)+", each of these "+diag.Count(len(rules), "rule")+":")
		for _, m := range common {
			p.reason(m, m.Field)
		}
	}
}

func (p *page) reasons(reasons []Message, r Rule) {
	for _, m := range reasons {
		p.reason(m, r.field)
	}
}

// reason spells out only once what is said of many rules in the same words.
func (p *page) reason(m Message, field string) {
	if p.told[m.Text] && !m.Topic.limits() && (m.Code != "" || m.Topic != Other) {
		m.lines = []string{"as above"}
	}
	p.told[m.Text] = true
	p.message(m, field)
}

func (p *page) triggers(triggers []Trigger) {
	if p.fits(len(triggers)) {
		for _, t := range triggers {
			p.trigger(t)
		}
		return
	}
	for _, sameOutcome := range lists.GroupBy(triggers, func(t Trigger) string { return string(t.Outcome) }) {
		groups := lists.GroupBy(sameOutcome, func(t Trigger) string {
			return fmt.Sprint(t.criterion, slices.ContainsFunc(t.Generated, func(g Generated) bool { return g.LeftOut != "" }))
		})
		// Reasons that differ in more than their values could each be a group.
		if len(groups) > many/2 {
			groups = append(groups[:few], slices.Concat(groups[few:]...))
			p.groups(groups[:few])
			p.row(outcomeColors[sameOutcome[0].Outcome], string(sameOutcome[0].Outcome), "for other reasons, "+p.count(lists.Map(groups[few], Trigger.title)))
			continue
		}
		p.groups(groups)
	}
}

func (p *page) groups(groups [][]Trigger) {
	for _, alike := range groups {
		p.trigger(alike[0])
		if len(alike) > 1 {
			p.row("", "", "likewise "+p.count(lists.Map(alike[1:], Trigger.title)))
		}
	}
}

func (t Trigger) title() string {
	if t.Workload != "" {
		return "the Pod of " + t.Workload
	}
	return t.Object
}

func (p *page) trigger(t Trigger) {
	lines := append([]string{t.title()}, lists.Map(t.lines, func(line string) string { return "  " + line })...)
	shown := p.shown(len(t.Generated))
	targets := lists.Map(t.Generated[:shown], func(g Generated) string {
		if g.LeftOut != "" {
			return "  -> " + g.Object + ", left out: " + g.LeftOut
		}
		return "  -> " + g.Object
	})
	if shown < len(t.Generated) {
		targets = append(targets, fmt.Sprintf("     and %d more", len(t.Generated)-shown))
	}
	const room = 100 - labelWidth
	if len(lines) == 1 && len(targets) == 1 && len(lines[0])+len(targets[0]) <= room {
		lines[0], targets = lines[0]+targets[0][1:], nil
	}
	p.row(outcomeColors[t.Outcome], string(t.Outcome), append(lines, targets...)...)
}
