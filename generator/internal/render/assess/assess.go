// Package assess decides, from a rule's text and from what it did in a run, how
// much of its work a render takes over from the cluster. dropPolicies, explain,
// prepare and adopt all go by this one Assessment.
package assess

import (
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/render/expand"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// Limit is something that keeps a rule's work, or a part of it, from the render.
type Limit uint8

// The limits, the gravest first.
const (
	None Limit = iota
	// Skipped: the skip annotation leaves the rule to the cluster.
	Skipped
	// Error: the policy is wrong, or the rule fails for a trigger.
	Error
	// NeverFires: no CREATE fires the rule.
	NeverFires
	// ClusterOnly: the rule uses what only a cluster has, such as the time.
	ClusterOnly
	// MissingSource: the rule needs an object that the input lacks.
	MissingSource
	// HiddenTriggers: some of its triggers may lie in an app that is not built.
	HiddenTriggers
	// NoTrigger: no trigger in the input matches the rule.
	NoTrigger
)

// LimitOf returns the limit that a diagnostic about a rule shows.
func LimitOf(d *diag.Diagnostic) Limit {
	switch {
	case d.Topic == diag.ClusterOnly:
		return ClusterOnly
	case d.Topic == diag.MissingSource:
		return MissingSource
	case d.Severity == diag.Error && d.Code == "":
		return Error
	}
	return None
}

// Verdict says how much of a rule's work the render takes over.
type Verdict string

// The verdicts.
const (
	Renders  Verdict = "renders here"
	Partly   Verdict = "partly"
	MustStay Verdict = "must stay in the cluster"
)

// WhySkipped is the Why of a rule that is skipped.
const WhySkipped = "it is skipped"

// Assessment is all that is known of a rule.
type Assessment struct {
	*expand.RuleResult
	Verdict Verdict
	// Stays is the limit for which the rule must go on running in the cluster,
	// and Why says it in words. With None, the rule may be dropped and handed
	// over. By allowing a limit's warning, users say that it need not stay for it.
	Stays Limit
	Why   string
	// Unbuilt has the apps in which more of its triggers may lie.
	Unbuilt []Unbuilt
}

// Run assesses each rule of a run.
func Run(policies expand.Policies, expansion *expand.Expansion, unbuilt []Unbuilt, c *config.Config) []*Assessment {
	return assessAll(expansion.Rules, policies.Diagnostics, unbuilt, true, c)
}

// Text assesses rules that have not run, as far as their text tells.
func Text(policies expand.Policies, c *config.Config) []*Assessment {
	results := lists.Map(policies.Rules, func(rule policy.Rule) *expand.RuleResult { return &expand.RuleResult{Rule: rule.Info()} })
	return assessAll(results, policies.Diagnostics, nil, false, c)
}

func assessAll(results []*expand.RuleResult, aboutPolicies diag.List, unbuilt []Unbuilt, ran bool, c *config.Config) []*Assessment {
	byPolicy := map[diag.Place]diag.List{}
	for _, d := range aboutPolicies {
		byPolicy[d.Place.WholeObject()] = append(byPolicy[d.Place.WholeObject()], d)
	}
	return lists.Map(results, func(r *expand.RuleResult) *Assessment {
		return assess(&Assessment{RuleResult: r, Unbuilt: hiding(unbuilt, r.Rule)}, slices.Concat(byPolicy[r.Rule.Policy.Object.Place("").WholeObject()], r.Rule.Diagnostics, r.Diagnostics), ran, c)
	})
}

func assess(a *Assessment, diagnostics diag.List, ran bool, c *config.Config) *Assessment {
	r := a.RuleResult
	rule, owner := r.Rule, r.Rule.Policy.Object
	limiting := slices.DeleteFunc(diagnostics, func(d *diag.Diagnostic) bool { return LimitOf(d) == None })
	unallowed := slices.DeleteFunc(slices.Clone(limiting), func(d *diag.Diagnostic) bool { return d.Allowed || c.Allows(d.Code, owner) })
	// An annotation on a platform's policy says nothing of the other builds.
	needsTrigger := isFromPolicies(rule) || !c.Allows(diag.NoTrigger, owner)

	switch {
	case rule.Skipped:
		a.Stays, a.Why = Skipped, WhySkipped
	case r.Fails || unallowed.Fails():
		a.Stays, a.Why = Error, "it has an error"
	case rule.NeverFires != "":
		a.Stays, a.Why = NeverFires, "it cannot fire in a render"
	case ran && r.Matched == 0 && needsTrigger && len(a.Unbuilt) == 0:
		a.Stays, a.Why = NoTrigger, "no trigger in the input matches it"
	case len(rule.ClusterUses) > 0 && !c.Allows(diag.ClusterUse, owner):
		a.Stays, a.Why = ClusterOnly, "it "+rule.ClusterUses[0].Text
	case r.Matched > 0 && !r.Generates && len(unallowed) > 0:
		// In a cluster, which has what is missing here, it may well generate.
		a.Stays = LimitOf(unallowed[0])
		a.Why = "it makes nothing here, and reads what " + map[Limit]string{ClusterOnly: "only a cluster has", MissingSource: "the input lacks"}[a.Stays]
	}

	// Allowing an app to be unbuilt says nothing of one rule, so only its policy can say that it has no triggers there.
	if a.Stays == None && len(a.Unbuilt) > 0 && !owner.Allows(diag.HiddenTriggers) {
		a.Stays, a.Why = HiddenTriggers, "its triggers may lie in an app that is not built"
	}

	switch {
	case a.Stays != None && a.Stays != HiddenTriggers && !r.Generates:
		a.Verdict = MustStay
	case a.Stays != None || len(limiting)+len(rule.ClusterUses) > 0:
		a.Verdict = Partly
	default:
		a.Verdict = Renders
	}
	return a
}

func isFromPolicies(rule *policy.Info) bool {
	return rule.Policy.Object.Origin.Role == object.FromPolicies
}
