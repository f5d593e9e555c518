package adopt_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const onPods = `{name: check, match: {any: [{resources: {kinds: [Pod]}}]}, validate: {pattern: {metadata: {labels: {team: "?*"}}}}}`

func TestAutogen(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs programs")
	}
	const annotation = "pod-policies.kyverno.io/autogen-controllers"
	for name, c := range map[string]struct {
		annotations                          string
		rules                                []string
		renderWarns, adoptWarns, stepsKeepIt bool
	}{
		"a rule on Pods stays":     {"", []string{onPods}, true, true, true},
		"git has the annotation":   {annotation + ": none", []string{onPods}, false, false, true},
		"it names controllers":     {annotation + ": Deployment", []string{onPods}, true, true, true},
		"autogen is allowed":       {"pregen.dev/allow: autogen", []string{onPods}, false, false, false},
		"the policy is not output": {`config.kubernetes.io/local-config: "true"`, []string{onPods}, false, true, true},
		"a generate rule stays":    {"pregen.dev/skip: two", []string{onPods, perNamespace("two")}, false, false, false},
		"no rule is on Pods":       {"", []string{validating}, false, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			input := []string{namespace("a"), classic("name: p, annotations: {"+c.annotations+"}", append(c.rules, perNamespace("one"))...)}
			warns := func(want bool, got outcome) {
				assert.Zero(t, got.code, got.stderr)
				assert.Equal(t, want, strings.Count(got.stderr, "[autogen]") == 1 && strings.Contains(got.stderr, annotation+": none"), got.stderr)
			}
			warns(false, pregen(strings.Join(input, "\n---\n")))
			warns(c.renderWarns, pregen(strings.Join(input, "\n---\n"), "--drop-policies"))

			got := adopt(t, input, []string{live("a", "one", "p/one")})
			warns(c.adoptWarns, got)
			calls, stderr := newMockCluster(t, map[string]string{".json": storedPolicy(ruleCheck, ruleOne)}).run(got.stdout)
			assert.Empty(t, stderr)
			assert.Equal(t, c.stepsKeepIt, slices.Index(calls, "<annotate><clusterpolicy.kyverno.io><p><--overwrite><"+annotation+"=none>") == 1, calls)
			assert.Equal(t, c.stepsKeepIt || name == "autogen is allowed", strings.Contains(got.stdout, "gets autogen"))
		})
	}
}
