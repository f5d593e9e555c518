package adopt

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/render/assess"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// namespaces are those in which one command runs: at least one, and "" for the cluster's scope.
type namespaces []string

// namespace is the shell's word for the present one.
func (n namespaces) namespace() string {
	if len(n) > 1 {
		return `"$ns"`
	}
	return quote(n[0])
}

func (n namespaces) inEachNamespace(command string) string {
	if len(n) == 1 {
		return command
	}
	return "for ns in " + continued(lists.Map(n, quote)) + "; do\n  " + strings.ReplaceAll(command, "\n", "\n  ") + "\ndone"
}

func (n namespaces) kubectl() string {
	if n[0] == "" {
		return "kubectl"
	}
	return "kubectl -n " + n.namespace()
}

// handOver is a policy that gets steps. alike has it and those of other
// namespaces that the same commands serve.
type handOver struct {
	*policy
	alike []*policy
	namespaces
}

func (h handOver) classic() bool { return h.ID.Kind.IsClassicPolicy() }

// call names the kind with its group: other projects have a ClusterPolicy and a Policy too.
func (h handOver) call(verb string) string {
	return fmt.Sprintf("%s %s %s %s", h.kubectl(), verb, strings.ToLower(h.ID.Kind.String()), quote(h.ID.Name))
}

// named is jq's test for a rule of one of these names.
func named(names []string) string {
	return ".name|IN(" + strings.Join(lists.Map(names, func(name string) string {
		text, _ := json.Marshal(name) // A string always encodes.
		return string(text)
	}), ",") + ")"
}

// program spells a jq program as one argument, each line beneath the command.
func program(lines []string) string {
	return shellescape.Quote("\n    " + strings.Join(lists.Map(lines, diag.Printable), "\n    "))
}

// patchRules edits the rules to hand over. Going by name spares those that only
// the cluster has, and the test fails the patch if a rule has moved since it was
// read. The last goes first, so that a removal shifts none that is still to come.
//
// A replace would not do: it leaves a resourceVersion in the last-applied
// annotation, on which the next kubectl apply fails.
func (h handOver) patchRules(guards []string, operations string) string {
	lines := slices.Concat(guards, []string{
		`[.spec.rules|to_entries|reverse[]|"/spec/rules/\(.key)" as $at|.value|select(` + named(h.handedOver) + `)|`,
		`{op:"test",path:"\($at)/name",value:.name},`,
		operations + "]",
	})
	return h.call("patch") + ` --type json -p "$(` + "\n  " + h.call("get") + " -o json | jq -c " + program(lines) + `)"`
}

func (h handOver) stopSynchronizing() string {
	if !h.classic() {
		return h.call("patch") + ` --type merge -p '{"spec":{"evaluation":{"synchronize":{"enabled":false}}}}'`
	}
	return h.patchRules(nil, `(select(.generate)|{op:"add",path:"\($at)/generate/synchronize",value:false})`)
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
		return h.call("get") + " -o json |\n  jq " + quote("all(.spec.rules[]; ("+named(h.handedOver)+") and .generate and (.generate.synchronize|not))") +
			" |\n  grep -qx true" + deleteOrStop("Does it still synchronize, or have rules that the input lacks?")
	}
	return h.removeRules()
}

func (h handOver) removeRules() string {
	guards := []string{`if any(.spec.rules[]; (` + named(h.handedOver) + `) and .generate.synchronize) then error("STOP: a rule still synchronizes") else . end|`}
	if h.stopsGenerating() && !h.keepsAutogenOff {
		// Only of the input's rules is it known whether they turn autogen on.
		guards = append(guards, `if any(.spec.rules[]; (`+named(h.ruleNames())+`) or .generate|not) then error("STOP: it has rules that the input lacks") else . end|`)
	}
	command := h.patchRules(guards, `{op:"test",path:"\($at)/generate/synchronize",value:.generate.synchronize},{op:"remove",path:$at}`)
	if h.keepsAutogenOff {
		return h.call("annotate") + " --overwrite " + assess.AutogenAnnotation + "=none &&\n" + command
	}
	return command
}
