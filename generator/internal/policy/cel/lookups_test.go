package cel_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

const sources = `---
{apiVersion: v1, kind: ConfigMap, metadata: {name: flags, namespace: shop, labels: {share: "yes"}}, data: {d: "4", b: "2", c: "3", a: "1"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: ca, namespace: shop}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: zones, namespace: base, labels: {share: "yes"}}}
---
{apiVersion: example.com/v1, kind: Widget, metadata: {name: knob, namespace: shop}}
---
{apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: maps}, spec: {kubernetesResource: {version: v1, resource: configmaps}, projections: [{name: names, jmesPath: "[].metadata.name"}]}}
---
{apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: apps}, spec: {kubernetesResource: {group: apps, version: v1, resource: deployments}, projections: [{name: large, jmesPath: "[?spec.replicas > to_number('2')].metadata.name"}]}}
---
{apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: remote}, spec: {apiCall: {service: {url: "https://example.com"}}}}
---
{apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: gone}, spec: {apiCall: {urlPath: /api/v1/namespaces/gone}}}
`

// evaluate applies a policy that generates an expression's value. variables are pairs of a name and an expression.
func evaluate(t *testing.T, spell func(...string) string, text string, variables ...string) policy.Outcome {
	t.Helper()
	spec := []string{anything, template("cel", "value: (( variables.result ))"), "variables:"}
	for pair := range slices.Chunk(append(variables, "result", text), 2) {
		spec = append(spec, fmt.Sprintf("- {name: %s, expression: %q}", pair[0], pair[1]))
	}
	return compile(t, sources, spell(spec...)).apply(t, web)
}

func requireValues(t *testing.T, spell func(...string) string, rows [][2]string) {
	t.Helper()
	for _, row := range rows {
		t.Run(row[0], func(t *testing.T) {
			outcome := evaluate(t, spell, row[0])
			require.Len(t, outcome.Targets, 1, outcome.Diagnostics)
			encoded, err := json.Marshal(outcome.Targets[0].Value["value"])
			require.NoError(t, err)
			require.JSONEq(t, row[1], string(encoded))
		})
	}
}

func requireError(t *testing.T, text string, variables ...string) *diag.Diagnostic {
	t.Helper()
	outcome := evaluate(t, clusterPolicy, text, variables...)
	require.Equal(t, policy.Failed, outcome.Status, text)
	require.Len(t, outcome.Diagnostics, 1, text)
	return outcome.Diagnostics[0]
}

func TestBindings(t *testing.T) {
	requireValues(t, clusterPolicy, [][2]string{
		{`[request.operation, request.namespace, request.name, request.dryRun]`, `["CREATE", "shop", "web", false]`},
		{`[request.kind, request.resource.resource]`, `[{"group": "apps", "version": "v1", "kind": "Deployment"}, "deployments"]`},
		{`namespaceObject.metadata.labels`, `{"team": "red", "kubernetes.io/metadata.name": "shop"}`},
	})
}

func TestLookUps(t *testing.T) {
	requireValues(t, clusterPolicy, [][2]string{
		{`resource.get("v1", "configmaps", "shop", "flags").data.a`, `"1"`},
		{`resource.Get(resource.ToGVR("v1", "Namespace"), "", "shop").metadata.name`, `"shop"`},
		{`resource.Get("example.com/v2", "widgets", "shop", "knob").kind`, `"Widget"`},
		{`resource.List("v1", "configmaps", "").items.map(c, c.metadata.name)`, `["zones", "ca", "flags"]`},
		{`resource.list("v1", "configmaps", "shop", {"share": "yes"}).items.map(c, c.metadata.name)`, `["flags"]`},
		{`resource.List(dyn(resource.toGVR("v1", "ConfigMap")), dyn(""), dyn({"share": "yes"})).items.size()`, `2`},
		{`resource.List("example.com/v1", "gadgets", "").items`, `[]`},
		{`[globalContext.Get("maps").size(), globalContext.get("maps", "names")]`, `[3, ["zones", "ca", "flags"]]`},
		{`resource.Get("v1", "configmaps", "shop", "flags").data.map(k, k)`, `["a", "b", "c", "d"]`},
		{`globalContext.Get("maps")[2].data.map(k, k)`, `["a", "b", "c", "d"]`},
		{`[globalContext.Get("apps")[1].spec.replicas + 1, globalContext.Get("apps", "large")]`, `[4, ["web"]]`},
		{`globalContext.Get("unknown") == null`, `true`},
		{`[resource.Get("v1", "namespaces", "shop", "shop") == null, resource.Get("v1", "configmaps", "", "ca") == null]`, `[true, true]`},
		{
			`cel.bind(c, resource.Get("v1", "configmaps", "shop", "none"),
			  [c == null, null != c, has(c.data), c.?data.orValue("x"), type(c) == null_type, c in [null], json.marshal(c)])`,
			`[true, false, false, "x", true, true, "null"]`,
		},
	})
	requireValues(t, namespacedPolicy, [][2]string{
		{`resource.Get("v1", "configmaps", "flags").data.a`, `"1"`},
		{`[resource.Get("v1", "configmaps", "zones") == null, resource.Get("v1", "namespaces", "shop") == null]`, `[true, true]`},
		{`resource.List(resource.ToGVR("v1", "ConfigMap")).items.map(c, c.metadata.name)`, `["ca", "flags"]`},
		{`resource.List("v1", "configmaps", {"share": "yes"}).items.size()`, `1`},
	})
}

func TestLookUpErrors(t *testing.T) {
	const none = `resource.Get("v1", "secrets", "base", "none")`
	const missing = "Secret/base/none is not in the input; " + missingCure
	for text, wanted := range map[string]string{
		`generator.Apply("a", [` + none + `])`:         missing,
		`generator.Apply("a", [{"b": ` + none + `}])`:  missing,
		none + `.data.key`:                             missing,
		none + `["data"]`:                              missing,
		`size(` + none + `)`:                           missing,
		none + `.all(k, true)`:                         missing,
		`globalContext.Get("none")[0]`:                 "GlobalContextEntry/none is not in the input; " + missingCure,
		`globalContext.Get("gone")`:                    missingCure,
		`globalContext.Get("maps", "name")`:            `did you mean "names"?`,
		`resource.Get("v1", "secret", "a", "b").data`:  `the core group has no resource "secret"; did you mean "secrets"?`,
		`resource.List("v1", "namespaces", "shop")`:    `a Namespace is cluster-scoped`,
		`resource.Get("v1", "secrets", "", "db").data`: "a Secret lies in a namespace, so resource.Get finds none without one; name it",
	} {
		err := requireError(t, text)
		assert.ErrorContains(t, err, wanted, text)
		assert.Equal(t, strings.HasSuffix(wanted, missingCure), err.Topic == diag.MissingSource, text)

		outcome := compile(t, sources, clusterPolicy(anything, conditions("[dyn("+text+")] == []"), makeNothing)).apply(t, web)
		assert.Equal(t, policy.Declined, outcome.Status, "only this trigger is affected: %s", text)
	}
}

func TestAnEntryThatCallsAServiceNeedsACluster(t *testing.T) {
	err := requireError(t, `globalContext.Get("remote") == 1 || true`)
	assert.Equal(t, "at 1:18: GlobalContextEntry/remote: only a cluster can answer a call to a service", err.Cause)
	assert.Equal(t, diag.ClusterOnly, err.Topic)
}

func TestTheMissingObjectThatMattersIsNamed(t *testing.T) {
	err := requireError(t, `[variables.needed == null, variables.optional == null, variables.needed.data]`,
		"needed", `resource.Get("v1", "configmaps", "shop", "needed")`, "optional", `resource.Get("v1", "configmaps", "shop", "optional")`)
	assert.Contains(t, err.Cause, "ConfigMap/shop/needed is not in the input")
}

func TestErrorsHoldNoSecret(t *testing.T) {
	const password = `string(base64.decode(resource.Get("v1", "secrets", "base", "db").data.password))`
	for text, kept := range map[string]string{
		`{"a": 1}[variables.p]`:                                  "no such key: (hidden",
		`[variables.p, object.spec.paused]`:                      "no such key: paused",
		`url(variables.p)`:                                       "url(): (hidden",
		`timestamp(variables.p)`:                                 "timestamp(): ",
		`ip(variables.p)`:                                        "ip(): (hidden",
		`"a".matches(variables.p + "(")`:                         "matches(): (hidden",
		`yaml.parse("*" + variables.p)`:                          "yaml.parse(): (hidden",
		`[1][variables.p.size()]`:                                "index out of bounds;",
		`[?dyn(variables.p)]`:                                    "(hidden",
		`int(variables.p)`:                                       "type conversion error",
		`resource.Get("v1", "secrets", "shop", variables.p).a`:   "Secret/shop/(hidden",
		`resource.Get("v1", variables.p, "shop", "a").a`:         "no resource",
		`resource.Get("a/v1", variables.p, variables.p, "a").a`:  "is not in the input",
		`[variables.p, resource.Get("v1", "secrets", "b", "c")]`: "Secret/b/c is not in the input",
		`globalContext.Get(variables.p).a`:                       "GlobalContextEntry/(hidden",
		`globalContext.Get("maps", variables.p)`:                 "(hidden",
	} {
		message := requireError(t, text, "p", password).Error()
		assert.NotContains(t, message, "hunter2")
		assert.Contains(t, message, kept, text)
	}
}
