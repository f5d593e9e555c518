package classic

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

func TestData(t *testing.T) {
	for name, tc := range map[string]struct{ generate, want string }{
		"bare": {out, `{apiVersion: v1, kind: ConfigMap, metadata: {name: out, namespace: shop}}`},
		"the identity wins, except for the kind": {
			out + `, data: {apiVersion: v9, kind: Secret, metadata: {name: x, namespace: z, finalizers: [f]}}`,
			`{apiVersion: v1, kind: Secret, metadata: {name: out, namespace: shop, finalizers: [f]}}`,
		},
		"no namespace removes that of data": {
			`apiVersion: v1, kind: Namespace, name: "{{ request.object.spec.replicas }}", data: {metadata: {namespace: z}}`,
			`{apiVersion: v1, kind: Namespace, metadata: {name: "3"}}`,
		},
		"generateName in place of a name": {
			`apiVersion: batch/v1, kind: Job, namespace: shop, data: {metadata: {generateName: seed-}}`,
			`{apiVersion: batch/v1, kind: Job, metadata: {generateName: seed-, namespace: shop}}`,
		},
		"data from one variable": {
			out + `, data: "{{ {data: request.object.metadata.labels} }}"`,
			`{apiVersion: v1, kind: ConfigMap, metadata: {name: out, namespace: shop}, data: {app: web, key: color}}`,
		},
		"references reach the identity": {
			out + `, clone: {}, cloneList: {}, data: {data: {a: "$(../../../name) $(HOME) ${X}"}}`,
			`{apiVersion: v1, kind: ConfigMap, metadata: {name: out, namespace: shop}, data: {a: "out $(HOME) ${X}"}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := load(t, shop, clusterPolicy(onDeployments, "generate: {"+tc.generate+"}")).apply(t, "web")
			require.Len(t, outcome.Targets, 1, lines(outcome.Diagnostics))
			assert.Equal(t, parse(t, tc.want), plain(t, outcome.Targets[0].Value))
		})
	}
}

func TestCloneKeepsItsSourceWhole(t *testing.T) {
	w := load(t, shop, clusterPolicy(onDeployments, `generate: {`+out+`, clone: {namespace: base, name: ca}}`))
	outcome, source := w.apply(t, "web"), w.named(t, "ca")
	want := object.With(object.With(source.Value(), "out", "metadata", "name"), "shop", "metadata", "namespace")
	assert.Equal(t, []policy.Target{{Value: want, Field: "spec.rules[0].generate.clone"}}, outcome.Targets)
	assert.Equal(t, source.ID, object.IDOf(source.Value()))
}

const each = `apiVersion: v1, kind: ConfigMap, namespace: shop, `

func TestWhatIsGenerated(t *testing.T) {
	for name, tc := range map[string]struct {
		generate string
		want     []string
	}{
		"clone onto itself":    {out + `, clone: {namespace: shop, name: out}`, nil},
		"cluster-scoped clone": {`apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: c, clone: {name: admin}`, []string{"ClusterRole/c"}},
		"cloneList in order": {
			`namespace: shop, cloneList: {namespace: base, kinds: [Secret, v1/ConfigMap, rbac.authorization.k8s.io/v1/Role, Role, Widget]}`,
			[]string{"Secret/shop/login", "ConfigMap/shop/ca", "ConfigMap/shop/private", "Role/shop/viewer", "Role/shop/viewer"},
		},
		"cloneList with a computed selector": {
			`namespace: shop, cloneList: {namespace: base, kinds: [v1/ConfigMap], selector: {matchLabels: {share: "{{ request.name }}"}}}`,
			[]string{"ConfigMap/shop/ca"},
		},
		"cloneList with an expression": {
			`namespace: shop, cloneList: {namespace: base, kinds: [v1/ConfigMap], selector: {matchExpressions: [{key: share, operator: DoesNotExist}]}}`,
			[]string{"ConfigMap/shop/private"},
		},
		"cloneList into its own namespace": {`namespace: base, cloneList: {namespace: base, kinds: [v1/Secret]}`, nil},
		"cloneList of cluster-scoped":      {`cloneList: {kinds: [ClusterRole]}`, nil},
		"foreach counts null items": {
			`foreach: [{list: "['a', request.oldObject, 'c']", ` + each + `name: "{{ element }}{{ elementIndex }}{{ element0 }}{{ add(elementIndex0, length('x')) }}"}]`,
			[]string{"ConfigMap/shop/a0a1", "ConfigMap/shop/c2c3"},
		},
		"foreach over one value, then over null": {
			`foreach: [{list: request.name, ` + each + `name: "{{ element }}"}, {list: request.oldObject, ` + out + `}]`,
			[]string{"ConfigMap/shop/web"},
		},
		"foreach with a context and preconditions per item": {
			`foreach: [{list: "['ca', 'gone', 'private']", ` + each + `name: "{{ cm.metadata.name }}", clone: {namespace: base, name: "{{ element }}"},
			  context: [{name: cm, configMap: {namespace: base, name: "{{ element }}"}}],
			  preconditions: {all: [{key: "{{ element }}", operator: NotEquals, value: gone}]}}]`,
			[]string{"ConfigMap/shop/ca", "ConfigMap/shop/private"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := load(t, shop, clusterPolicy(onDeployments, "generate: {"+tc.generate+"}")).apply(t, "web")
			assert.Empty(t, lines(outcome.Diagnostics))
			assert.Equal(t, policy.Applied, outcome.Status)
			assert.Equal(t, tc.want, targetIDs(outcome))
			assert.Equal(t, tc.want == nil, len(outcome.Reasons) > 0)
		})
	}
}

func TestGenerateErrors(t *testing.T) {
	for generate, want := range map[string][]string{
		out + `, clone: {namespace: base, name: gone}`:  {"clone: the clone source ConfigMap/base/gone is not in the input; " + missingCure},
		out + `, clone: {name: ca}`:                     {"clone.namespace: is empty"},
		`namespace: shop, cloneList: {kinds: [Secret]}`: {"cloneList.namespace: is empty"},
		each + `name: "{{ ['a'] }}"`:                    {"name: comes out as a list"},
		each + `name: "{{ request.oldObject }}"`:        {"name: comes out empty"},
		each + `name: "{{ request.object.nope }}"`:      {`name: request.object.nope: the key "nope" is missing`},
		out + `, data: "{{ request.name }}"`:            {"data: comes out as a string"},
		out + `, data: {metadata: [a]}`:                 {"data.metadata: comes out as a list"},
		`foreach: [{list: request.nope, ` + out + `}]`:  {`foreach[0].list: request.nope: the key "nope"`},
		`namespace: shop, cloneList: {namespace: base, kinds: [Secret], selector: {matchLabels: {a: "{{ '*' }}"}}}`: {
			"cloneList.selector: comes out as no valid label selector",
		},
		`foreach: [{list: "['x', 'ca', 'z']", ` + out + `, clone: {namespace: base, name: "{{ element }}"}}]`: {
			"foreach[0].clone: *base/x is not", "foreach[0].clone: *base/z is not",
		},
	} {
		t.Run(want[0], func(t *testing.T) {
			outcome := load(t, shop, clusterPolicy(onDeployments, "generate: {"+generate+"}")).apply(t, "web")
			assert.Equal(t, policy.Failed, outcome.Status)
			assert.Empty(t, outcome.Targets)
			for i := range want {
				want[i] = "error spec.rules[0].generate." + want[i]
			}
			assertDiagnostics(t, outcome.Diagnostics, want...)
		})
	}
}

func TestAnElementWhoseConditionFailsIsPassedOver(t *testing.T) {
	outcome := load(t, shop, clusterPolicy(onDeployments, `generate: {foreach: [{list: "[{a: 'x'}, {b: 'x'}]", `+out+`,
	  preconditions: {all: [{key: "{{ element.b }}", operator: Equals, value: x}]}}]}`)).apply(t, "web")
	assert.Equal(t, []string{"ConfigMap/shop/out"}, targetIDs(outcome))
	assertDiagnostics(t, outcome.Diagnostics, "warning condition-error spec.rules[0].generate.foreach[0].preconditions.all[0].key")
}

func TestPolicyIsConfined(t *testing.T) {
	uses := `generate: {` + out + `, data: {data: "{{ x }}"}}`
	for rule, want := range map[string]string{
		`generate: {apiVersion: v1, kind: ConfigMap, name: a, namespace: "{{ request.namespace }}"}`: "",
		`context: [{name: x, apiCall: {urlPath: /api/v1/namespaces/shop/configmaps}}], ` + uses:      "",
		`context: [{name: x, apiCall: {urlPath: /api/v1/namespaces/shop}}], ` + uses:                 "",
		`generate: {apiVersion: v1, kind: ConfigMap, name: a, namespace: base}`:                      "generate.namespace",
		`generate: {apiVersion: v1, kind: Namespace, name: a}`:                                       "generate.kind",
		`generate: {` + out + `, data: {kind: Namespace}}`:                                           "generate.data.kind",
		`generate: {` + out + `, clone: {namespace: base, name: ca}}`:                                "generate.clone.namespace",
		`generate: {namespace: shop, cloneList: {namespace: base, kinds: [Secret]}}`:                 "generate.cloneList.namespace",
		`context: [{name: x, configMap: {namespace: base, name: ca}}], ` + uses:                      "context[0].configMap.namespace",
		`context: [{name: x, apiCall: {urlPath: /api/v1/secrets, default: a}}], ` + uses:             "context[0].apiCall.urlPath",
	} {
		t.Run(rule, func(t *testing.T) {
			outcome := load(t, shop, inNamespace("shop", clusterPolicy(onDeployments, rule))).apply(t, "web")
			if want == "" {
				assert.Len(t, outcome.Targets, 1, lines(outcome.Diagnostics))
			} else {
				assertDiagnostics(t, outcome.Diagnostics, "error spec.rules[0]."+want+": *a Policy is confined")
			}
		})
	}
	w := load(t, shop, inNamespace("shop", clusterPolicy(`match: {resources: {kinds: ["*"]}}`, makesOut)))
	for trigger, want := range map[string]policy.Status{"settings": policy.Applied, "ca": policy.Unmatched, "shop": policy.Unmatched} {
		assert.Equal(t, want, w.apply(t, trigger).Status, trigger)
	}
}
