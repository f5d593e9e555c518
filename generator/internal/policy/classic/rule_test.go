package classic

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/policy"
)

const (
	passes = `{key: "{{ request.name }}", operator: Equals, value: "w*"}`
	fails  = `{key: "{{ request.object.spec.replicas }}", operator: GreaterThan, value: 5}`
	errs   = `{key: "{{ request.object.nope }}", operator: Equals, value: a}`
	asks   = `{key: "{{ serviceAccountName }}", operator: Equals, value: a}`
)

func TestPreconditions(t *testing.T) {
	for _, tc := range []struct {
		preconditions, reason string
		warns                 bool
	}{
		{"{}", "", false},
		{"[" + passes + "]", "", false},
		{"{any: [" + fails + ", " + passes + ", " + errs + "], all: []}", "", false},
		{"[" + passes + ", " + fails + ", " + errs + "]", "[1] is false: 3 GreaterThan 5", false},
		{"{any: [" + fails + "], all: [" + passes + "]}", ".any[0] is false: 3 GreaterThan 5", false},
		{"{any: []}", ".any is empty", false},
		{"{any: [" + fails + "], all: [" + errs + "]}", ".all[0].key: a condition cannot be evaluated", true},
	} {
		t.Run(tc.preconditions, func(t *testing.T) {
			outcome := load(t, shop, clusterPolicy(onDeployments, makesOut, "preconditions: "+tc.preconditions)).apply(t, "web")
			if tc.reason == "" {
				assert.Len(t, outcome.Targets, 1)
				return
			}
			assert.Equal(t, policy.Declined, outcome.Status)
			assert.Contains(t, reasons(outcome), "preconditions"+tc.reason)
			if tc.warns {
				assertDiagnostics(t, outcome.Diagnostics, "warning condition-error")
			} else {
				assert.Empty(t, outcome.Diagnostics)
			}
		})
	}
}

func TestExclude(t *testing.T) {
	w := load(t, shop, clusterPolicy(`match: {resources: {kinds: [Namespace]}}, exclude: {any: [{resources: {names: [base]}}]}`, makesOut))
	assert.Equal(t, policy.Applied, w.apply(t, "shop").Status)
	excluded := w.apply(t, "base")
	assert.Equal(t, policy.Unmatched, excluded.Status)
	assert.Equal(t, `it is excluded: exclude.any[0] is {"resources":{"names":["base"]}}`, reasons(excluded))
}

func TestMatchConditions(t *testing.T) {
	for name, want := range map[string]policy.Status{"web": policy.Applied, "other": policy.Declined} {
		settings := `webhookConfiguration: {matchConditions: [{name: c, expression: "object.metadata.name == '` + name + `'"}]},`
		assert.Equal(t, want, load(t, shop, policyOf(settings, "name: r, "+onDeployments+", "+makesOut)).apply(t, "web").Status)
	}
}

func TestApplyRulesOne(t *testing.T) {
	both := onDeployments + ", " + makesOut
	for name, tc := range map[string]struct {
		first, skip string
		want        policy.Status
		diagnostics []string
	}{
		"matches":             {both, "", policy.Declined, nil},
		"does not match":      {`match: {resources: {kinds: [Job]}}, ` + makesOut, "", policy.Applied, nil},
		"is no generate rule": {onDeployments + ", validate: {deny: {}}", "", policy.Applied, nil},
		"declines":            {both + ", preconditions: [" + fails + "]", "", policy.Applied, nil},
		"errs":                {both + ", preconditions: [" + errs + "]", "", policy.Declined, nil},
		"is skipped":          {onDeployments + ", generate: {nam: a}", "first", policy.Declined, nil},
		"cannot be judged":    {both + ", preconditions: [" + asks + "]", "first", policy.Applied, []string{"warning condition-error spec.applyRules"}},
		"is broken":           {both + ", preconditions: [{key: a}]", "first", policy.Applied, []string{"warning condition-error spec.applyRules"}},
	} {
		t.Run(name, func(t *testing.T) {
			document := policyOf("applyRules: One,", "name: first, "+tc.first, "name: second, "+both)
			outcome := load(t, shop, annotated("pregen.dev/skip: '"+tc.skip+"'", document)).apply(t, "web")
			assert.Equal(t, tc.want, outcome.Status)
			assertDiagnostics(t, outcome.Diagnostics, tc.diagnostics...)
		})
	}
	t.Run("does not see a generated trigger", func(t *testing.T) {
		w := load(t, shop, policyOf("applyRules: One,", "name: first, "+both, "name: second, skipBackgroundRequests: false, "+both))
		w.named(t, "web").Generated = true
		assert.Equal(t, policy.Applied, w.apply(t, "web").Status)
	})
}

func exceptionOf(policyName, ruleNames, rest string) string {
	return `{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: e, namespace: base},
	  spec: {exceptions: [{policyName: ` + policyName + `, ruleNames: ` + ruleNames + `}], ` + rest + `}}`
}

func TestExceptions(t *testing.T) {
	p := clusterPolicy(onDeployments, makesOut)
	renamed := annotated("internal.config.kubernetes.io/previousNames: old, internal.config.kubernetes.io/previousNamespaces: default", p)
	for name, tc := range map[string]struct {
		policy, exception string
		want              policy.Status
	}{
		"glob":                   {p, exceptionOf("p", `["?"]`, onDeployments), policy.Declined},
		"another rule":           {p, exceptionOf("p", "[other]", "nonsense: 1"), policy.Applied},
		"another policy":         {p, exceptionOf(`"*"`, "[r]", onDeployments), policy.Applied},
		"another trigger":        {p, exceptionOf("p", "[r]", "match: {all: [{resources: {names: [db]}}]}"), policy.Applied},
		"earlier name":           {renamed, exceptionOf("old", "[r]", onDeployments), policy.Declined},
		"Policy":                 {inNamespace("shop", p), exceptionOf("shop/p", "[r]", onDeployments), policy.Declined},
		"Policy by name alone":   {inNamespace("shop", p), exceptionOf("p", "[r]", onDeployments), policy.Applied},
		"conditions that hold":   {p, exceptionOf("p", "[r]", onDeployments+", conditions: {any: ["+passes+"]}"), policy.Declined},
		"conditions that do not": {p, exceptionOf("p", "[r]", onDeployments+", conditions: {all: ["+fails+"]}"), policy.Applied},
		"conditions that err":    {p, exceptionOf("p", "[r]", onDeployments+", conditions: {all: ["+errs+"]}"), policy.Applied},
		"conditions on the user": {p, exceptionOf("p", "[r]", onDeployments+", conditions: {all: ["+asks+"]}"), policy.Failed},
	} {
		t.Run(name, func(t *testing.T) {
			assert.Equal(t, tc.want, load(t, shop, tc.policy, tc.exception).apply(t, "web").Status)
		})
	}
	assertDiagnostics(t, load(t, p, exceptionOf("p", "[r]", "mtach: {}")).diagnostics, `error spec.mtach: *did you mean "match"`)
}

func TestAnExceptionDoesNotSeeTheRulesContext(t *testing.T) {
	p := clusterPolicy(onDeployments, "context: [{name: tier, variable: {value: gold}}]", makesOut)
	reading := func(expression string) policy.Outcome {
		conditions := `, conditions: {all: [{key: "{{ ` + expression + ` }}", operator: Equals, value: "*"}]}`
		return load(t, shop, p, exceptionOf("p", "[r]", onDeployments+conditions)).apply(t, "web")
	}
	outcome := reading("tier")
	assert.Equal(t, policy.Applied, outcome.Status)
	assertDiagnostics(t, outcome.Diagnostics, "warning condition-error *nothing is excepted")
	assert.Equal(t, policy.Declined, reading("tier || 'none'").Status)
}

func TestALoopDoesNotSeeAnothersContext(t *testing.T) {
	const named = `list: request.name, apiVersion: v1, kind: ConfigMap, namespace: shop, name: "{{ tier || 'none' }}"`
	p := clusterPolicy(onDeployments, `generate: {foreach: [{`+named+`, context: [{name: tier, variable: {value: gold}}]}, {`+named+`}]}`)
	assert.Equal(t, []string{"ConfigMap/shop/gold", "ConfigMap/shop/none"}, targetIDs(load(t, shop, p).apply(t, "web")))
}

func BenchmarkApply(b *testing.B) {
	documents := []string{clusterPolicy(`match: {any: [{resources: {kinds: [Namespace], names: ["team-*"]}}]}`, `generate: {apiVersion: v1,
	  kind: ConfigMap, name: a, namespace: "{{ request.object.metadata.name }}", data: {data: {OWNER: "{{ request.object.metadata.labels.owner }}", SLOT: "1"}}}`)}
	for i := range 100 {
		documents = append(documents, fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: team-%d, labels: {owner: a}}}", i))
	}
	w := load(b, strings.Join(documents, "\n---\n"))
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		if outcome := w.rules[0].Apply(&policy.Request{Trigger: w.resources[1+i%100], Cluster: w.cluster}); len(outcome.Targets) != 1 {
			b.Fatal(outcome)
		}
	}
}
