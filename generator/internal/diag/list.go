package diag

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// List is diagnostics in no set order. Fold sorts them before they show.
type List []*Diagnostic

// Add appends a diagnostic and returns it, so that its cure can follow.
func (l *List) Add(d *Diagnostic) *Diagnostic {
	*l = append(*l, d)
	return d
}

// Fails reports whether one of the diagnostics fails the run.
func (l List) Fails() bool { return slices.ContainsFunc(l, (*Diagnostic).Fails) }

// WithoutNotes returns the errors and the warnings.
func (l List) WithoutNotes() List {
	return slices.DeleteFunc(slices.Clone(l), func(d *Diagnostic) bool { return d.Severity == Info })
}

// Configure applies the config's keys allow and strict.
func (l List) Configure(allow []string, strict bool) List {
	return lists.Map(l, func(d *Diagnostic) *Diagnostic {
		configured := *d
		configured.Allowed = d.Allowed || (d.Code != "" && slices.Contains(allow, string(d.Code)))
		if strict && d.Severity == Warning && !configured.Allowed {
			configured.Severity = Error
		}
		return &configured
	})
}

// Fold returns what is not allowed, sorted, with repeats as one diagnostic each.
func (l List) Fold() List {
	groups := map[foldKey]List{}
	for _, d := range l {
		if !d.Allowed {
			key := foldKey{slices.Index([]Severity{Error, Warning, Info}, d.Severity), d.Place.File, cmp.Or(d.Place.Line, d.Place.Object.Line), d.Place.Object.String(), d.Place.Field, d.Rule, d.format}
			groups[key] = append(groups[key], d)
		}
	}
	var folded List
	for _, key := range slices.SortedFunc(maps.Keys(groups), foldKey.compare) {
		for _, repeats := range splitRepeats(groups[key]) {
			first := *repeats[0]
			first.Repeats = len(repeats) - 1
			folded = append(folded, &first)
		}
	}
	return folded
}

// foldKey is the same for one message of one rule, whatever the trigger.
type foldKey struct {
	severity                    int
	file                        string
	line                        int
	object, field, rule, format string
}

func (k foldKey) compare(other foldKey) int {
	return cmp.Or(cmp.Compare(k.severity, other.severity), cmp.Compare(k.file, other.file), cmp.Compare(k.line, other.line),
		cmp.Compare(k.object, other.object), cmp.Compare(k.field, other.field), cmp.Compare(k.rule, other.rule), cmp.Compare(k.format, other.format))
}

// splitRepeats groups the diagnostics of one key by their text. If a rule has
// many texts there, they differ by the trigger's own names, and are one group.
func splitRepeats(alike []*Diagnostic) [][]*Diagnostic {
	const mostPerRule = 3
	slices.SortFunc(alike, func(a, b *Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Cure, b.Cure), cmp.Compare(a.Trigger, b.Trigger))
	})
	groups := lists.GroupBy(alike, (*Diagnostic).Error)
	if len(groups) > mostPerRule && alike[0].Trigger != "" {
		return [][]*Diagnostic{alike}
	}
	return groups
}

// Redact passes through hide every text that a rule may have computed.
func (l List) Redact(hide func(string) string) List {
	return lists.Map(l, func(d *Diagnostic) *Diagnostic {
		redacted := *d
		place := &redacted.Place
		for _, text := range []*string{&redacted.Cause, &redacted.Cure, &redacted.Trigger, &place.File, &place.Object.Namespace, &place.Object.Name} {
			*text = hide(*text)
		}
		return &redacted
	})
}
