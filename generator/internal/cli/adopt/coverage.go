package adopt

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/pregen-dev/pregen/generator/internal/cli/adopt/targets"
	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// everyKind is the argument of kubectl get for all that a cluster can list.
const everyKind = `"$(kubectl api-resources --verbs=list -o name | paste -sd, -)"`

func (r *Report) dumpsEveryKind() bool {
	return len(r.policies.kinds) == 0 || len(r.policies.computed) > 0
}

func (r *Report) dumpCommand() string {
	kinds := everyKind
	if !r.dumpsEveryKind() {
		kinds = r.resources(r.policies.kinds)
	}
	return "kubectl get " + kinds + " -A -l " + policyLabel + " -o yaml"
}

// dumpCure says how to make a dump, and why it takes every kind if a rule is the reason.
func (r *Report) dumpCure() string {
	cure := "make the dump with: " + r.dumpCommand()
	if len(r.policies.computed) > 0 {
		return "as the text of " + r.policies.computed[0].policy.ID.String() + " does not tell its kinds, " + cure
	}
	return cure
}

// absentKinds returns the kinds that the rules generate, and of which the dump has no object.
func (r *Report) absentKinds() sets.Set[object.Kind] {
	absent := r.policies.kinds.Clone()
	for dumped := range r.dumpedKinds {
		maps.DeleteFunc(absent, func(kind object.Kind, _ sets.Empty) bool { return targets.Means(kind, dumped, r.rendered.kinds) })
	}
	return absent
}

// coverageWarnings says where the dump may lack a kind, whose objects could not show as missing.
func (r *Report) coverageWarnings(dumpName string) (warnings diag.List) {
	cure := "what the dump leaves out cannot show as missing: allow this once you have made it with: " + r.dumpCommand()
	if absent := r.absentKinds(); len(absent) > 0 {
		warnings.Add(diag.InFile(dumpName, 0).Warnf(diag.PartialDump, "holds no object of these kinds: %s", strings.Join(r.resourceNames(absent), ", ")).Curef("%s", cure))
	}
	for _, c := range r.policies.computed {
		warnings.Add(object.Allow(c.policy.Object.Place(c.field).Warnf(diag.PartialDump, "computes a kind, which the dump may lack").Curef("%s", cure), c.policy.Object))
	}
	return warnings
}

// coverageNotes says the same in the report, which may be read without the warnings.
func (r *Report) coverageNotes() (notes []string) {
	if absent := r.absentKinds(); len(absent) > 0 {
		notes = append(notes, "The dump has no "+r.resources(absent)+". If it left them out, missing ones cannot show.")
	}
	notes = append(notes, foldRemarks(lists.Map(r.policies.computed, func(c computedKind) finding {
		return finding{c.policy.ID, "computes a kind in " + word(c.field) + ", so its text does not tell what to dump"}
	}))...)
	switch {
	case len(notes) == 0:
		return nil
	case r.dumpsEveryKind():
		// In quotes, it is harmless in a comment.
		return append(notes, "A dump of every kind is:", "  sh -c "+quote(r.dumpCommand()))
	}
	return append(notes, "A full dump is:", "  "+r.dumpCommand())
}

// resources spells kinds as one argument of kubectl.
func (r *Report) resources(kinds sets.Set[object.Kind]) string {
	return quote(strings.Join(r.resourceNames(kinds), ","))
}

// resourceNames names each kind once, though a rule may spell it otherwise than its objects do.
func (r *Report) resourceNames(kinds sets.Set[object.Kind]) []string {
	all := slices.SortedFunc(maps.Keys(kinds), object.Kind.Compare)
	return lists.Map(slices.DeleteFunc(slices.Clone(all), func(kind object.Kind) bool {
		return slices.ContainsFunc(all, func(other object.Kind) bool { return other != kind && targets.Means(kind, other, r.rendered.kinds) })
	}), r.resource)
}

// resource guesses no plural: kubectl also takes the kind itself.
func (r *Report) resource(kind object.Kind) string {
	if kinds := r.rendered.kinds; kinds.Scope(kind) != cluster.Unknown {
		if plural := (object.Kind{Group: kind.Group, Name: kinds.Plural(kind)}); targets.IsValid(plural) {
			return plural.String()
		}
	}
	return strings.ToLower(kind.String())
}
