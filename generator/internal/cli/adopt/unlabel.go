package adopt

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// unlabelArguments has kubectl label remove all that either family writes, but
// clone-source: no dump shows for certain that no policy clones an object.
func unlabelArguments() string {
	arguments := []string{managedByLabel + "-"}
	for name := range strings.FieldsSeq(`policy-name policy-namespace rule-name
		trigger-name trigger-group trigger-version trigger-kind trigger-namespace trigger-uid
		source-group source-version source-kind source-namespace source-uid`) {
		arguments = append(arguments, kyvernoPrefix+name+"-")
	}
	return " \\\n    " + continued(arguments)
}

func (r *Report) writeUnlabel(s *script, all []handOver) {
	s.comment("   The label clone-source stays: another policy may clone the object, and its copies follow only a labelled source.")
	if slices.ContainsFunc(all, func(h handOver) bool { return !h.classic() }) {
		s.comment("   The labels of a GeneratingPolicy do not tell it from a namespaced one of the same name, so its objects go by name.")
		s.comment("   Any that are missing from the render, or newer than the dump, keep their labels.")
	}
	for _, h := range all {
		if h.classic() {
			r.unlabelBySelector(s, h)
		} else {
			r.unlabelByName(s, h)
		}
	}
}

// unlabelBySelector also finds what is newer than the dump.
func (r *Report) unlabelBySelector(s *script, h handOver) {
	// A name that is no label value is on no object, and would spoil the selector.
	rules := slices.DeleteFunc(slices.Clone(h.handedOver), func(name string) bool { return len(validation.IsValidLabelValue(name)) > 0 })
	if len(h.kinds) == 0 || len(rules) == 0 {
		return
	}
	// Policies of other kinds and namespaces may have the same name.
	selector, scope := quote(fmt.Sprintf("%s=%s,%s in (%s),%s=", policyLabel, h.ID.Name, ruleLabel, strings.Join(rules, ","), namespaceLabel)), " -A"
	if h.ID.Namespace != "" {
		selector, scope = selector+h.namespace(), ""
	}
	s.lines(h.inEachNamespace(h.kubectl() + " label " + r.resources(h.kinds) + scope + " \\\n    -l " + selector + unlabelArguments()))
}

// unlabelByName gives the namespaces that hold the same names one command.
func (r *Report) unlabelByName(s *script, h handOver) {
	var ids []object.ID
	for _, p := range h.alike {
		for _, id := range p.kept {
			if shown := r.redactor.Message(id.String()); shown != id.String() {
				s.comment("   Unlabel %s by hand: its name holds a value of a Secret.", word(shown))
			} else {
				ids = append(ids, id)
			}
		}
	}
	names := func(ids []object.ID) string {
		return continued(lists.Map(ids, func(id object.ID) string { return quote(r.resource(id.Kind) + "/" + id.Name) }))
	}
	byNamespace := lists.GroupBy(ids, func(id object.ID) string { return id.Namespace })
	for _, same := range lists.GroupBy(byNamespace, func(ids []object.ID) string { return fmt.Sprint(ids[0].Namespace == "", names(ids)) }) {
		in := namespaces(lists.Map(same, func(ids []object.ID) string { return ids[0].Namespace }))
		s.lines(in.inEachNamespace(in.kubectl() + " label " + names(same[0]) + unlabelArguments()))
	}
}
