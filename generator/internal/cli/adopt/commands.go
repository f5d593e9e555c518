package adopt

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// handOver is a policy that gets steps. alike has it and those of other
// namespaces that the same commands serve.
type handOver struct {
	*policy
	alike []*policy
}

func (h handOver) classic() bool { return h.ID.Kind.IsClassicPolicy() }

// namespace is the shell's word for the policy's namespace.
func (h handOver) namespace() string {
	if len(h.alike) > 1 {
		return `"$ns"`
	}
	return quote(h.ID.Namespace)
}

func (h handOver) inEachNamespace(command string) string {
	if len(h.alike) == 1 {
		return command
	}
	namespaces := lists.Map(h.alike, func(p *policy) string { return quote(p.ID.Namespace) })
	return "for ns in " + continued(namespaces) + "; do\n  " + strings.ReplaceAll(command, "\n", "\n  ") + "\ndone"
}

func (h handOver) kubectl() string {
	if h.ID.Namespace == "" {
		return "kubectl"
	}
	return "kubectl -n " + h.namespace()
}

// call names the kind with its group: other projects have a ClusterPolicy and a Policy too.
func (h handOver) call(verb string) string {
	return fmt.Sprintf("%s %s %s %s", h.kubectl(), verb, strings.ToLower(h.ID.Kind.String()), quote(h.ID.Name))
}

// ruleFilter is jq's test for the rules to hand over. Going by name spares those that only the cluster has.
func (h handOver) ruleFilter() string {
	return ".name|IN(" + strings.Join(lists.Map(h.handedOver, func(name string) string {
		text, _ := json.Marshal(name) // A string always encodes.
		return string(text)
	}), ",") + ")"
}

func (h handOver) query(filter string) string {
	return h.call("get") + " -o json |\n  jq " + quote(filter) + " |\n  "
}

func (h handOver) stopSynchronizing() string {
	if !h.classic() {
		return h.call("patch") + ` --type merge -p '{"spec":{"evaluation":{"synchronize":{"enabled":false}}}}'`
	}
	return h.query("(.spec.rules[]|select("+h.ruleFilter()+")|select(.generate).generate.synchronize)=false") + h.kubectl() + " replace -f -"
}

// remove looks before it acts. Pasted commands run on after one has failed, git
// may have undone step 1, and removing a rule that synchronizes deletes its objects.
func (h handOver) remove() string {
	deleteOrStop := func(question string) string {
		return " && " + h.call("delete") + " ||\n  echo " + quote("STOP: "+h.ID.Kind.Name+" "+h.ID.Name+" was not deleted. "+question) + " >&2"
	}
	switch {
	case !h.classic():
		return h.call("get") + " -o jsonpath='{.spec.evaluation.synchronize.enabled}' |\n  grep -qx false" + deleteOrStop("Does it still synchronize?")
	case h.whole:
		return h.query("all(.spec.rules[]; ("+h.ruleFilter()+") and .generate and (.generate.synchronize|not))") + "grep -qx true" +
			deleteOrStop("Does it still synchronize, or have rules that the input lacks?")
	}
	rules := ".spec.rules[]|select(" + h.ruleFilter() + ")"
	return h.query(fmt.Sprintf(`if any(%s; .generate.synchronize) then error("STOP: a rule still synchronizes") else del(%[1]s) end`, rules)) +
		h.kubectl() + " replace -f -"
}

// unlabelArguments has kubectl label remove all that either family writes.
func unlabelArguments() string {
	arguments := []string{managedByLabel + "-"}
	for name := range strings.FieldsSeq(`policy-name policy-namespace rule-name clone-source
		trigger-name trigger-group trigger-version trigger-kind trigger-namespace trigger-uid
		source-group source-version source-kind source-namespace source-uid`) {
		arguments = append(arguments, kyvernoPrefix+name+"-")
	}
	return " \\\n    " + continued(arguments)
}

// unlabel goes by selector where it can, which also finds what is newer than the dump.
func (r *Report) unlabel(h handOver) []string {
	if r.policies.sharesLabels(h.policy) {
		return r.unlabelByName(h)
	}
	// A name that is no label value is on no object, and would spoil the selector.
	rules := slices.DeleteFunc(slices.Clone(h.handedOver), func(name string) bool { return len(validation.IsValidLabelValue(name)) > 0 })
	if len(h.kinds) == 0 || len(rules) == 0 {
		return nil
	}
	// Policies of other kinds and namespaces may have the same name.
	selector := quote(policyLabel + "=" + h.ID.Name + ",!" + ruleLabel)
	if h.classic() {
		selector = quote(fmt.Sprintf("%s=%s,%s in (%s),%s=", policyLabel, h.ID.Name, ruleLabel, strings.Join(rules, ","), namespaceLabel))
	}
	scope := ""
	if h.ID.Namespace == "" {
		scope = " -A"
	} else if h.classic() {
		selector += h.namespace()
	}
	return []string{h.inEachNamespace(h.kubectl() + " label " + r.resources(h.kinds) + scope + " \\\n    -l " + selector + unlabelArguments())}
}

func (r *Report) unlabelByName(h handOver) (commands []string) {
	for _, p := range h.alike {
		for _, ids := range lists.GroupBy(p.kept, func(id object.ID) string { return id.Namespace }) {
			kubectl := "kubectl"
			if ids[0].Namespace != "" {
				kubectl += " -n " + quote(ids[0].Namespace)
			}
			names := lists.Map(ids, func(id object.ID) string { return quote(r.resource(id.Kind) + "/" + id.Name) })
			commands = append(commands, kubectl+" label "+continued(names)+unlabelArguments())
		}
	}
	return commands
}
