package classic

import (
	"testing"

	gojmespath "github.com/kyverno/go-jmespath"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

const requester = `{name: user, variable: {jmesPath: request.userInfo.username}}`

// Kyverno searches all the variables at once, where a rule here builds only those that it reads.
func TestExpressionsOnVariablesAgreeWithKyvernosInterpreter(t *testing.T) {
	for _, expression := range []string{
		"request.name == 'lab' && [] || 'none'",
		"request.name == 'web' && [] || 'none'",
		"request.object.spec.ports || []",
		"not_null(request.object.spec.ports, [])",
		"request.object.spec.replicas != []",
		"[request.name, [], [*], [0], [-1], [1:], [?a], [].a, @[], [][]]",
		"@ | [] || request.name",
		"request.operation == 'UPDATE' && request.userInfo.username || 'nobody'",
		"[request.name || serviceAccountName, request.namespace]",
		"request.name || request.roles | length(@)",
		"to_array(request.name || user)",
		"request.name || keys(@)",
		"request | name || userInfo",
		"request.name || to_uper(request.name)",
		"request.name || length()",
		"request.name || &a",
		"request.object.spec.ports[].nope(@)",
		"request.object.spec.ports[?nope(@)]",
	} {
		t.Run(expression, func(t *testing.T) {
			w := load(t, shop, withValue(requester, "{{ "+expression+" }}"))
			want, err := gojmespath.Search(expression, map[string]any{"user": "kim", "serviceAccountName": "", "request": map[string]any{
				"name": "web", "namespace": "shop", "operation": "CREATE", "object": w.named(t, "web").Floats(), "userInfo": map[string]any{"username": "kim"},
			}})
			require.NoError(t, err)
			outcome := w.apply(t, "web")
			require.Len(t, outcome.Targets, 1, lines(outcome.Diagnostics))
			assert.Equal(t, plain(t, want), plain(t, object.Get(outcome.Targets[0].Value, "v")))
		})
	}
}

func TestABranchThatIsTakenStillFails(t *testing.T) {
	for expression, want := range map[string]string{
		"request.name && request.userInfo.username || 'x'": "reads request.userInfo",
		"request.nope || user || 'x'":                      "reads request.userInfo",
		"(request.nope || user)[]":                         "reads request.userInfo",
		"request.nope || keys(@)":                          "reads @ as a whole",
		"request.nope || *":                                "reads @ as a whole",
		"request.nope || to_uper('x')":                     `did you mean "to_upper"`,
		"map(&(a || to_uper('x')), [request.name])[]":      `did you mean "to_upper"`,
	} {
		t.Run(expression, func(t *testing.T) {
			context := requester + `, {name: x, variable: {default: d, jmesPath: "` + expression + `"}}`
			outcome := load(t, shop, withValue(context, "{{ x }}")).apply(t, "web")
			assert.Equal(t, policy.Failed, outcome.Status)
			assertDiagnostics(t, outcome.Diagnostics, "error *"+want)
		})
	}
}
