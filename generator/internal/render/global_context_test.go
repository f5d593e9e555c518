package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestANamespacedPolicyHasNoGlobalContext(t *testing.T) {
	const (
		entry     = "{apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: all}, spec: {kubernetesResource: {version: v1, resource: namespaces}}}"
		reference = "context: [{name: g, globalReference: {name: all}}]"
		target    = "apiVersion: v1, kind: ConfigMap, namespace: shop, name: "
	)
	classic := func(keys string) string {
		return "{apiVersion: kyverno.io/v1, kind: Policy, metadata: {name: p, namespace: shop}, spec: {rules: [{name: r, match: {resources: {kinds: [Deployment]}}, " + keys + "}]}}"
	}
	inLoop := func(name string) string {
		return classic("generate: {foreach: [{list: '[request.name]', " + reference + ", " + target + name + "}]}")
	}
	inCEL := func(keys string) string {
		return `{apiVersion: policies.kyverno.io/v1, kind: NamespacedGeneratingPolicy, metadata: {name: p, namespace: shop}, spec: {
			matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments]}]}, ` + keys + "}}"
	}
	excepted := func(condition string) string {
		return inCEL(`generate: [{expression: "true"}]`) + "\n---\n" + `{apiVersion: policies.kyverno.io/v1, kind: PolicyException, metadata: {name: x, namespace: shop},
			spec: {policyRefs: [{name: p, kind: NamespacedGeneratingPolicy}], matchConditions: [{name: c, expression: "` + condition + `"}]}}`
	}
	skipped := strings.Replace(classic(reference+", generate: {"+target+"made}"), "name: p,", "name: p, annotations: {pregen.dev/skip: r},", 1)
	for name, c := range map[string]struct{ policy, field string }{
		"a rule's context, unread":  {classic(reference + ", generate: {" + target + "made}"), "spec.rules[0].context[0].globalReference"},
		"a skipped rule":            {skipped, ""},
		"a loop's context, read":    {inLoop("'n{{ length(g) }}'"), "foreach[0].context[0].globalReference"},
		"a loop's context, unread":  {inLoop("made"), ""},
		"a variable, unread":        {inCEL(`variables: [{name: g, expression: "globalContext.get('all')"}], generate: [{expression: "true"}]`), "spec.variables[0].expression"},
		"a template":                {inCEL(`generate: [{template: {interpolate: cel, value: "a: (( globalContext.Get('all') ))"}}]`), "spec.generate[0].template"},
		"an exception that asks":    {excepted("globalContext.Get('all') != null"), "spec.matchConditions[0]"},
		"an exception that doesn't": {excepted("false && globalContext.Get('all') != null"), ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := try(t, defaults, namespace("shop"), workload("Deployment", "name: web, namespace: shop", "image: web"), entry, c.policy)
			if assert.Equal(t, c.field != "", r.failed, r.log); r.failed {
				assert.Contains(t, r.log, c.field)
				assert.Contains(t, r.log, "a namespaced policy has no global context")
			}
		})
	}
}
