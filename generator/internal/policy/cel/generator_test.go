package cel_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

func TestApply(t *testing.T) {
	for expression, wanted := range map[string]string{
		`generator.Apply("a", [{"kind": "K", "metadata": {"name": "n", "namespace": "b"}, "spec": [1, 0.5, b"hi", null]}])`: `{kind: K, metadata: {name: n, namespace: a}, spec: [1, 0.5, aGk=, null]}`,
		`generator.apply("", [{"kind": "K", "metadata": {"generateName": "n-", "namespace": "b"}}]) && false`:               `{kind: K, metadata: {generateName: n-}}`,
		`{"b": 1, "a": 1}.all(n, generator.Apply(n, [{"kind": "K"}]))`:                                                      "{kind: K, metadata: {namespace: a}}\n---\n{kind: K, metadata: {namespace: b}}",
		`generator.Apply("a", [{"items": [{"kind": "K"}]}, {"items": []}])`:                                                 `{kind: K, metadata: {namespace: a}}`,
		`generator.Apply("a", [{"status": {}, "metadata": {"ownerReferences": []}}])`:                                       `{status: {}, metadata: {namespace: a, ownerReferences: []}}`,
		`generator.Apply("a", [{"metadata": {"namespace": "b", "ownerReferences": []}}])`:                                   `{metadata: {namespace: a}}`,
		`generator.Apply("base", [resource.List("v1", "secrets", "base")])`:                                                 ``,
		`generator.Apply("a", [resource.Get("rbac.authorization.k8s.io/v1", "clusterroles", "", "view")])`:                  ``,
	} {
		t.Run(expression, func(t *testing.T) {
			requireTargets(t, compile(t, clusterPolicy(anything, generate(expression))).apply(t, web), wanted)
		})
	}
}

func TestCopiesKeepTheirUIDAndLeaveTheSourceAlone(t *testing.T) {
	w := compile(t, clusterPolicy(anything, generate(`generator.Apply("shop", [resource.List("v1", "secrets", "")])`)))
	targets := w.apply(t, web).Targets
	require.Len(t, targets, 2)
	for _, target := range targets {
		source := w.cluster.ByUID(object.String(target.Value, "metadata", "uid"))
		require.NotNil(t, source)
		assert.Equal(t, object.With(source.Value(), "shop", "metadata", "namespace"), target.Value)
		assert.Equal(t, "base", object.String(source.Value(), "metadata", "namespace"))
		assert.Equal(t, "spec.generate[0].expression", target.Field)
	}
}

func TestTheFirstErrorStopsThePolicy(t *testing.T) {
	outcome := compile(t, clusterPolicy(anything, `variables: [{name: source, expression: 'resource.Get("v1", "secrets", "base", "none")'}]`,
		`generate: [{expression: 'generator.Apply("a", [{}])'}, {expression: 'generator.Apply("a", [variables.source])'}, {expression: 1 / 0 == 1}]`)).apply(t, web)
	assert.Equal(t, policy.Failed, outcome.Status)
	assert.Empty(t, outcome.Targets)
	assert.Equal(t, []string{"spec.generate[1].expression: at 1:16: Secret/base/none is not in the input; " + missingCure}, lines(outcome.Diagnostics))
}

func TestANamespacedPolicyIsConfined(t *testing.T) {
	const inShop = `{kind: K, metadata: {namespace: shop}}`
	for _, entry := range []string{generate(`generator.Apply([{"kind": "K", "metadata": {"namespace": "base"}}])`), template("none", "kind: K"), template("none", inShop)} {
		requireTargets(t, compile(t, namespacedPolicy(anything, entry)).apply(t, web), inShop)
	}
	for entry, wanted := range map[string]string{
		generate(`generator.Apply([{"apiVersion": "v1", "kind": "Namespace"}])`): "a namespaced policy cannot generate a Namespace",
		template("none", "metadata: {namespace: base}"):                          `generates only into its own namespace, "shop"`,
	} {
		outcome := compile(t, namespacedPolicy(anything, entry)).apply(t, web)
		assert.Equal(t, policy.Failed, outcome.Status)
		assert.Contains(t, messages(outcome.Diagnostics), wanted)
	}
}

func TestALiteralSecretStaysOutOfMessages(t *testing.T) {
	outcome := compile(t, clusterPolicy(anything, generate(`generator.Apply("a", [{"kind": "Secret", "stringData": {"host": url("hunter2").getHost()}}])`))).apply(t, web)
	assert.Contains(t, messages(outcome.Diagnostics), "url(): (hidden")
	assert.NotContains(t, messages(outcome.Diagnostics), "hunter2")
}

func TestARuleIsSafeForConcurrentUse(t *testing.T) {
	w := compile(t, clusterPolicy(anything, conditions(`object.kind + 1 == 1 || true`), `variables: [{name: name, expression: object.metadata.name}]`,
		generate(`["a"].all(n, generator.Apply(n, [{"metadata": {"name": variables.name}, "data": {"a": "b"}}]))`)))
	outcomes := parallel.Map(make([]int, 64), func(int) policy.Outcome { return w.Apply(&policy.Request{Trigger: w.triggers[0], Cluster: w.cluster}) })
	for _, outcome := range outcomes {
		requireTargets(t, outcome, `{metadata: {name: shop, namespace: a}, data: {a: b}}`)
	}
}

const configMap = `generator.Apply(variables.ns, [{"apiVersion": dyn("v1"), "kind": dyn("ConfigMap"), "metadata": dyn({"name": "settings"}), "data": dyn({"team": string(variables.ns), "size": "1"})}])`

func BenchmarkApply(b *testing.B) {
	for name, entry := range map[string]string{
		"expression": generate(configMap),
		"template":   template("cel", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n  namespace: (( variables.ns ))\ndata:\n  team: (( variables.ns ))"),
	} {
		b.Run(name, func(b *testing.B) {
			w := compile(b, clusterPolicy(anything, `variables: [{name: ns, expression: object.metadata.name}]`, entry))
			for b.Loop() {
				if outcome := w.Apply(&policy.Request{Trigger: w.triggers[0], Cluster: w.cluster}); len(outcome.Targets) != 1 {
					b.Fatal(outcome.Diagnostics)
				}
			}
		})
	}
}

func BenchmarkCompile(b *testing.B) {
	text := clusterPolicy(anything, `variables: [{name: ns, expression: object.metadata.name}]`, generate(configMap))
	for b.Loop() {
		compile(b, text)
	}
}
