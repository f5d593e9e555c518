package adopt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// handOvers returns what gets steps.
func (r *Report) handOvers() []handOver {
	withSteps := slices.DeleteFunc(slices.Clone(r.policies.all), func(p *policy) bool { return len(p.handedOver) == 0 || p.whyNoSteps() != "" })
	groups := lists.GroupBy(withSteps, func(p *policy) string {
		return fmt.Sprintf("%s %q %q %q %v %s", p.ID.Kind, p.ID.Name, p.handedOver, p.ruleNames(),
			[]bool{p.whole, p.stopsGenerating(), p.autogen, p.keepsAutogenOff}, r.resources(p.kinds))
	})
	return lists.Map(groups, func(alike []*policy) handOver {
		return handOver{alike[0], alike, lists.Map(alike, func(p *policy) string { return p.ID.Namespace })}
	})
}

// writeSteps goes step by step, not policy by policy, so that two commits serve for all.
func (r *Report) writeSteps(s *script) {
	all := r.handOvers()
	if len(all) == 0 {
		s.heading(diag.Bold, "There is nothing to hand over, so there are no steps.")
		return
	}
	if r.Differs() {
		s.heading(diag.Red, "WARNING: the render and the cluster differ. Settle or accept each difference above before you take any step.")
		s.comment("After step 4, no label may be left by which to find a missing object.")
	}
	s.heading(diag.Bold, "Steps to hand over")
	for _, h := range all {
		s.comment("  %s", h.describe())
	}
	s.comment("pregen has run none of them. Keep their order: in most others, Kyverno deletes the objects.")
	needs := ""
	if slices.ContainsFunc(all, handOver.classic) {
		needs = ", need jq,"
	}
	s.comment("They act on the current context of kubectl%s and take Kyverno to be in the namespace kyverno.", needs)
	s.comment("Where git applies a policy, it would undo steps 1 and 3, so they become two commits. Never join the two, and")
	s.comment("apply no commit that removes the policy, marks it local-config or sets dropPolicies before step 1 is live.")

	s.heading(diag.Bold, "1. Turn synchronize off, and change nothing else.")
	s.comment("   From git: commit only that, and wait until it is applied.")
	for _, h := range all {
		s.lines(h.inEachNamespace(h.stopSynchronizing()))
	}

	s.heading(diag.Bold, "2. Let Kyverno finish its work.")
	patterns := lists.Map(all, func(h handOver) string { return "-e " + quote(h.ID.Name) })
	slices.Sort(patterns)
	s.lines("while sleep 5; kubectl -n kyverno get updaterequests -o jsonpath='{.items[*].spec.policy}' |",
		"  grep -qwF "+continued(slices.Compact(patterns))+"; do :; done")

	s.heading(diag.Bold, "3. Take the rules out of the cluster. Each command refuses while they synchronize: if one does, stop.")
	s.comment("   From git: a second commit with the rendered objects in place of the rules, applied as in step 5. Then step 4.")
	for _, h := range all {
		h.writeAutogen(s)
		s.lines(h.inEachNamespace(h.remove()))
	}
	writeRestart(s, all)

	s.heading(diag.Bold, "4. Remove the labels of Kyverno. No applier does, and a rule that stays could delete what carries them.")
	r.writeUnlabel(s, all)

	s.heading(diag.Bold, "5. Apply the render without those rules, or they take the objects back.")
	s.comment("   pregen render --drop-policies leaves them out. In a kpt package, pregen prepare --handed-over marks policies")
	s.comment("   that only generate as local-config, and other rules are yours to delete. Then apply with one of:")
	s.comment("     kubectl apply -f FILE")
	s.comment("     kubectl apply --server-side --force-conflicts -f FILE")
	s.comment("     kpt live apply DIR --inventory-policy adopt")
}

func writeRestart(s *script, all []handOver) {
	var namespaced []*policy
	for _, h := range all {
		if h.ID.Kind == object.NamespacedGeneratingPolicy {
			namespaced = append(namespaced, h.alike...)
		}
	}
	const controller = "deployment/kyverno-background-controller"
	if slices.ContainsFunc(namespaced, func(p *policy) bool { return p.rules[0].Rule.Synchronize }) {
		s.comment("   A NamespacedGeneratingPolicy synchronized, so restart the background controller, from git too.")
		s.lines("kubectl -n kyverno rollout restart "+controller+" &&", "  kubectl -n kyverno rollout status "+controller)
	} else if len(namespaced) > 0 {
		// The input may be the first of the two commits.
		s.comment("   If a NamespacedGeneratingPolicy synchronized until step 1, restart %s now.", controller)
	}
}

func (h handOver) describe() string {
	text := policyName(h.ID, len(h.alike))
	if !h.whole {
		text += ", only " + diag.Count(len(h.handedOver), "rule") + ": " + strings.Join(lists.Map(h.handedOver, word), " ")
	}
	live := 0
	for _, p := range h.alike {
		live += p.live
	}
	text += ", with " + diag.Count(live, "object") + " in the dump"
	if at := h.Object.Origin; len(h.alike) == 1 && at.File != "" {
		text += ", from " + word(at.File)
	}
	return text
}
