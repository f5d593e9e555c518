package cel_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/policy"
)

func TestCompileErrors(t *testing.T) {
	const rule = "spec.matchConstraints.resourceRules[0]."
	for name, row := range map[string]struct {
		policy string
		wanted []string
	}{
		"no spec":  {clusterPolicy(), []string{"spec.matchConstraints.resourceRules: the policy matches nothing", "spec.generate: the policy generates nothing"}},
		"misspelt": {clusterPolicy(anything, "generates: []"), []string{`spec.generates: unknown key "generates"; did you mean "generate"?`}},
		"types":    {clusterPolicy(anything, "generate: {}", "evaluation: {synchronize: true}"), []string{"spec.evaluation.synchronize: is a boolean; write a map", "spec.generate: is a map; write a list"}},
		"version":  {strings.Replace(clusterPolicy(anything, makeNothing), "/v1", "/v1beta2", 1), []string{`apiVersion: unknown value "v1beta2"; did you mean "v1beta1"?`}},
		"skip list": {
			document("GeneratingPolicy", "{name: p, annotations: {pregen.dev/skip: first}}", []string{anything, makeNothing}),
			[]string{`metadata.annotations.pregen.dev/skip: a GeneratingPolicy has no rules to list; write "true"`},
		},
		"resource rule": {
			clusterPolicy(constraints(`apiGroups: [], resources: [Pod, "config*"], operations: [create], scope: cluster`, ""), makeNothing),
			[]string{
				rule + "apiGroups: the rule lists no apiGroups", rule + `resources[0]: "Pod" matches nothing`, rule + `resources[1]: "config*" matches nothing`,
				rule + `operations[0]: unknown value "create"; did you mean "CREATE"?`, rule + `scope: unknown value "cluster"`,
			},
		},
		"selectors": {
			clusterPolicy(constraints("", `objectSelector: {matchLabels: {a: "*"}, matchExpressions: [{key: a, operator: Exist}, {key: a, operator: In}]}`), makeNothing),
			[]string{
				"spec.matchConstraints.objectSelector.matchLabels.a: ",
				`spec.matchConstraints.objectSelector.matchExpressions[0].operator: unknown value "Exist"; did you mean "Exists"?`,
				"spec.matchConstraints.objectSelector.matchExpressions[1]: ",
			},
		},
		"conditions": {
			clusterPolicy(anything, conditions(`variables.a`, `1`), `variables: [{name: a, expression: "true"}]`, makeNothing),
			[]string{`spec.matchConditions[0].expression: at 1:10: unknown variable "a"`, "spec.matchConditions[1].expression: the condition has type int"},
		},
		"variables": {
			clusterPolicy(anything, `variables: [{name: a, expression: variables.b}, {name: b, expression: "1"}, {name: b, expression: "2"}, {expression: "3"}]`, makeNothing),
			[]string{`spec.variables[0].expression: at 1:10: unknown variable "b"`, `spec.variables[2].name: an earlier variable is also called "b"`, "spec.variables[3].name: the variable has no name"},
		},
		"entries": {
			clusterPolicy(anything, `generate: [{}, {expression: "true", template: {value: "a: b"}}, {expression: "[{}]"}, {template: {interpolate: CEL}}]`),
			[]string{
				"spec.generate[0].expression: the entry has neither", "spec.generate[1]: the entry has both",
				"spec.generate[2].expression: the expression has type list(map(dyn, dyn)), not bool",
				`spec.generate[3].template.interpolate: unknown value "CEL"; did you mean "cel"?`, "spec.generate[3].template.value: the template has no value",
			},
		},
		"namespace argument": {
			namespacedPolicy(anything, generate(`generator.Apply("shop", [])`)),
			[]string{"spec.generate[0].expression: at 1:16: found no matching overload for 'generator.Apply' applied to '(string, list(dyn))'; this kind of policy calls generator.Apply([objects])"},
		},
		"fields without effect": {
			clusterPolicy(anything, makeNothing, "useServerSideApply: true", "webhookConfiguration: {timeoutSeconds: 5}", "auditAnnotations: [{key: a, valueExpression: b}]"), nil,
		},
	} {
		t.Run(name, func(t *testing.T) { requireDiagnostics(t, compile(t, row.policy).Info().Diagnostics, row.wanted...) })
	}
}

func TestInfo(t *testing.T) {
	info := compile(t, clusterPolicy(constraints("resources: [pods, secrets]", ""), makeNothing)).Info()
	assert.Equal(t, []string{"pods", "secrets"}, info.WaitsFor)
	assert.False(t, info.Chains || info.Synchronize || info.Orphans)

	info = compile(t, clusterPolicy(anything, generate(`random() != ""`),
		"evaluation: {skipBackgroundRequests: false, synchronize: {enabled: true}, orphanDownstreamOnPolicyDelete: {enabled: true}}"),
		exception("x", namesP, "expiresAt: 2030-01-01T00:00:00Z")).Info()
	assert.True(t, info.Chains && info.Synchronize && info.Orphans)
	assert.Equal(t, []policy.ClusterUse{
		{Text: "needs the clock for spec.expiresAt of PolicyException/base/x"},
		{Text: "calls random() in spec.generate[0].expression", Field: "spec.generate[0].expression"},
	}, info.ClusterUses)
}

func TestNeverFires(t *testing.T) {
	for spec, wanted := range map[string]string{
		anything: "",
		constraints("operations: [UPDATE, DELETE]", ""):                                             "it fires only on DELETE and UPDATE",
		constraints("resources: [pods/exec]", ""):                                                   "it fires only on subresources: pods/exec",
		constraints("resources: [pods/exec, pods]", ""):                                             "",
		anything + "\nevaluation: {admission: {enabled: false}}":                                    "it has both admission and generateExisting turned off",
		anything + "\nevaluation: {admission: {enabled: false}, generateExisting: {enabled: true}}": "",
	} {
		assert.Equal(t, wanted, compile(t, clusterPolicy(spec, makeNothing)).Info().NeverFires, spec)
	}
}
