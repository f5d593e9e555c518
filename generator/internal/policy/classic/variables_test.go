package classic

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

// withValue returns a policy that puts a string into the field v of its object.
func withValue(context, text string) string {
	return clusterPolicy(`match: {resources: {kinds: ["*"]}}`, "context: ["+context+"]", `generate: {`+out+`, data: {v: `+strconv.Quote(text)+`}}`)
}

func assertValue(t *testing.T, want string, outcome policy.Outcome) {
	t.Helper()
	require.Len(t, outcome.Targets, 1, lines(outcome.Diagnostics))
	assert.Equal(t, parse(t, want), plain(t, outcome.Targets[0].Value["v"]))
}

func TestBuiltInVariables(t *testing.T) {
	for _, tc := range []struct{ trigger, expression, want string }{
		{"web", "[request.name, request.namespace, request.operation, request.oldObject, request.dryRun]", "[web, shop, CREATE, null, false]"},
		{"web", "[request.kind, request.resource]", "[{group: apps, version: v1, kind: Deployment}, {group: apps, version: v1, resource: deployments}]"},
		{"web", "request.object.spec.replicas > `2`", "true"},
		{"web", "request.object.metadata.labels.app || request.userInfo.username", "web"},
		{"shop", "request.namespace", "shop"},
		{"shop", "request.object.metadata.namespace || 'none'", "none"},
		{"admin", "request.namespace", `""`},
		{"shop", "images || 'none'", "none"},
		{"web", "images.initContainers.setup.reference", "docker.io/busybox:latest"},
		{"web", "images.containers.main", `{registry: "registry.example:5000", path: team/web, name: web, tag: "1.2",
		  reference: "registry.example:5000/team/web:1.2", referenceWithTag: "registry.example:5000/team/web:1.2",
		  jsonPointer: /spec/template/spec/containers/0/image}`},
	} {
		t.Run(tc.expression, func(t *testing.T) {
			assertValue(t, tc.want, load(t, shop, withValue("", "{{ "+tc.expression+" }}")).apply(t, tc.trigger))
		})
	}
}

const (
	settings = `{name: x, configMap: {name: settings, namespace: "{{ request.namespace }}"}}`
	gone     = `{name: x, configMap: {name: gone, namespace: shop}}`
)

func TestContext(t *testing.T) {
	for name, tc := range map[string]struct{ context, text, want string }{
		"value":                   {`{name: x, variable: {value: {a: ["{{ request.name }}"]}}}`, "{{ x }}", "{a: [web]}"},
		"path on a value":         {`{name: x, variable: {value: {a: 1}, jmesPath: a}}`, "{{ x }}", "1"},
		"computed path":           {`{name: x, variable: {value: {web: 2}, jmesPath: "{{ request.name }}"}}`, "{{ x }}", "2"},
		"default for an error":    {`{name: x, variable: {jmesPath: request.nope, default: "{{ request.name }}"}}`, "{{ x }}", "web"},
		"default for null":        {`{name: x, variable: {jmesPath: request.oldObject, default: false}}`, "{{ x }}", "false"},
		"default for an entry":    {gone + `, {name: z, variable: {jmesPath: x.data, default: d}}`, "{{ z }}", "d"},
		"default that is unused":  {`{name: x, variable: {jmesPath: request.name, default: "{{ time_now() }}"}}`, "{{ x }}", "web"},
		"unused entry":            {gone + `, {name: i, imageRegistry: {reference: a}}`, "{{ request.name }}", "web"},
		"only earlier ones":       {`{name: a, variable: {jmesPath: "b || 'unseen'"}}, {name: b, variable: {value: 1}}`, "{{ a }}", "unseen"},
		"a variable replaces":     {`{name: x, variable: {value: a}}, {name: x, variable: {value: "{{ x }}b"}}`, "{{ x }}", "ab"},
		"others merge":            {settings + `, {name: x, configMap: {name: private, namespace: base}}`, "{{ x.data }}", `{color: blue, shape: round, size: "2"}`},
		"nested":                  {settings, "{{ x.data.{{ request.object.metadata.labels.key }} }}", "red"},
		"re-expanded":             {"", "> {{ request.object.metadata.annotations.greeting }}", `"> hi web"`},
		"apiCall":                 {`{name: x, apiCall: {urlPath: "/api/v1/namespaces/{{ request.namespace }}", jmesPath: metadata.labels.tier}}`, "{{ x }}", "gold"},
		"apiCall default":         {`{name: x, apiCall: {urlPath: /api/v1/namespaces/gone, jmesPath: a, default: {a: 1}}}`, "{{ x }}", "{a: 1}"},
		"apiCall that gives null": {`{name: x, apiCall: {urlPath: /api/v1/pods, jmesPath: "items[9]", default: d}}`, "{{ x }}", "null"},
		"global":                  {`{name: x, globalReference: {name: maps, jmesPath: "length(@)"}}`, "{{ x }}", "2"},
		"global projection":       {`{name: x, globalReference: {name: maps.names}}`, "{{ x }}", "[ca, private]"},
	} {
		t.Run(name, func(t *testing.T) {
			assertValue(t, tc.want, load(t, shop, withValue(tc.context, tc.text)).apply(t, "web"))
		})
	}
}

func TestALookUpIsSharedOnlyWhereItCanBe(t *testing.T) {
	constant := withValue(`{name: x, apiCall: {urlPath: /api/v1/namespaces, jmesPath: "length(items)"}}`, "{{ x }}")
	w := load(t, shop, constant)
	assertValue(t, "2", w.apply(t, "web"))
	assertValue(t, "2", w.apply(t, "ca"))
	w.cluster = load(t, constant).cluster
	assertValue(t, "0", w.apply(t, "web"))

	w = load(t, shop, withValue(`{name: x, apiCall: {urlPath: /api/v1/configmaps, jmesPath: "length(items[?metadata.namespace == '{{ request.namespace }}'])"}}`, "{{ x }}"))
	assertValue(t, "1", w.apply(t, "web"))
	assertValue(t, "2", w.apply(t, "ca"))

	w = load(t, shop, withValue(`{name: x, apiCall: {urlPath: /api/v1/secrets, jmesPath: "items[0].data.password"}}`, "{{ time_utc(x) }}"))
	for range 2 {
		assertDiagnostics(t, w.apply(t, "web").Diagnostics, "error *time_utc() fails: (hidden")
	}
}

func TestContextErrors(t *testing.T) {
	for context, want := range map[string]string{
		gone: "configMap: the context's ConfigMap/shop/gone is not in the input; " + missingCure,
		`{name: x, variable: {jmesPath: request.oldObject}}`:                                "variable: the variable comes out as null",
		`{name: x, variable: {value: [], jmesPath: "[0]", default: d}}`:                     "variable: the variable comes out as null",
		`{name: x, variable: {jmesPath: "to_upper(request.oldObject)"}}`:                    "variable.jmesPath: *to_upper() fails",
		`{name: x, apiCall: {urlPath: /api/v1/namespaces/gone}}`:                            `apiCall.urlPath: "/api/v1/namespaces/gone": *` + missingCure,
		`{name: x, apiCall: {urlPath: /api/v1/namespaces/shop, jmesPath: no1, default: d}}`: `apiCall.jmesPath: no1: the key "no1" is missing`,
		`{name: x, globalReference: {name: gone}}`:                                          `globalReference.name: the GlobalContextEntry "gone" is not`,
		`{name: x, globalReference: {name: maps.name}}`:                                     `globalReference.name: *did you mean "names"`,
	} {
		t.Run(want, func(t *testing.T) {
			outcome := load(t, shop, withValue(context, "{{ x || 'd' }}")).apply(t, "web")
			assertDiagnostics(t, outcome.Diagnostics, "error spec.rules[0].context[0]."+want)
		})
	}
}

func TestNothingSwallowsWhatOnlyAClusterHas(t *testing.T) {
	for source, named := range map[string]string{
		`variable: {jmesPath: "time_now() || 'd'", default: d}`:                                 "time_now()",
		`variable: {value: "{{ random('{{ request.name }}') }}"}`:                               "random()",
		`variable: {jmesPath: "time_since('', '2020-01-01T00:00:00Z', '')"}`:                    "time_since()",
		`variable: {jmesPath: request.nope, default: "{{ time_now_utc() }}"}`:                   "time_now_utc()",
		`variable: {jmesPath: "request.nope || request.userInfo.username || 'd'"}`:              "request.userInfo",
		`variable: {jmesPath: "request.nope || request.roles | length(@)"}`:                     "request.roles",
		`variable: {jmesPath: serviceAccountName, default: d}`:                                  "serviceAccountName",
		`variable: {jmesPath: request}`:                                                         "request.userInfo",
		`imageRegistry: {reference: a}`:                                                         "imageRegistry",
		`apiCall: {service: {url: "https://service.invalid"}, default: d}`:                      "service",
		`apiCall: {urlPath: /api/v1/pods, method: POST, default: d}`:                            "POST",
		`apiCall: {urlPath: "/api/v1/namespaces/shop/pods/{{ request.name }}/log", default: d}`: "subresource",
	} {
		t.Run(source, func(t *testing.T) {
			w := load(t, shop, clusterPolicy(onDeployments, makesOut,
				`context: [{name: x, `+source+`}, {name: z, variable: {jmesPath: x, default: d}}]`,
				`preconditions: [{key: "{{ z || 'd' }}", operator: Equals, value: d}]`))
			outcome := w.apply(t, "web")
			assert.Equal(t, policy.Failed, outcome.Status)
			assertDiagnostics(t, outcome.Diagnostics, "error spec.rules[0].context[0].*"+named+"*"+diag.SkipCure)
			assert.Equal(t, diag.ClusterOnly, outcome.Diagnostics[0].Topic)
			uses := w.rules[0].Info().ClusterUses
			require.Len(t, uses, 1)
			assert.Equal(t, outcome.Diagnostics[0].Place.Field, uses[0].Field)
			assert.True(t, object.Glob("*"+named+"* in "+uses[0].Field, uses[0].Text), uses[0].Text)
		})
	}
}

func TestLimits(t *testing.T) {
	doubling := func(entry string, times int) string {
		entries := []string{`{name: x, variable: {value: ` + strings.Repeat("a", 1000) + `}}`}
		for range times {
			entries = append(entries, `{name: x, variable: `+entry+`}`)
		}
		return strings.Join(entries, ", ")
	}
	loop := func(list, data string) string {
		return clusterPolicy(onDeployments, "context: ["+doubling(`{value: "{{ x }}{{ x }}"}`, 7)+"]",
			`generate: {foreach: [{list: "`+list+`", `+out+`, data: {v: "`+data+`"}}]}`)
	}
	for name, tc := range map[string]struct{ policy, want string }{
		"text that holds itself":  {withValue(`{name: x, variable: {value: 'a\{{ x }}'}}`, "-{{ x }}"), "10 levels"},
		"a map that holds itself": {withValue(`{name: x, variable: {jmesPath: "{a: join('', ['{', '{ x }', '}'])}"}}`, "{{ x }}"), "10 levels"},
		"doubling text":           {withValue(doubling(`{value: "{{ x }}{{ x }}"}`, 60), "{{ x }}"), "16 MiB"},
		"doubling maps":           {withValue(doubling(`{value: {a: "{{ x }}", b: "{{ x }}"}}`, 60), "{{ x }}"), "16 MiB"},
		"doubling in a path":      {withValue(doubling(`{jmesPath: "[x, x]", default: d}`, 60), "{{ x }}"), "16 MiB"},
		"many objects":            {loop("split(x, '')", "a"), "100,000"},
		"many large objects":      {loop("split(x, '')", "{{ x }}"), "128 MiB"},
	} {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && tc.want != "10 levels" && name != "doubling text" {
				t.Skip("it takes long to reach the limit")
			}
			assertDiagnostics(t, load(t, shop, tc.policy).apply(t, "web").Diagnostics, "error *limit of "+tc.want)
		})
	}
}

func TestNoMessageHoldsASecret(t *testing.T) {
	const onSecrets = `match: {resources: {kinds: [Secret, Deployment]}}`
	sources := map[string]string{
		"login": `{name: s, variable: {jmesPath: request.object.data.password}}`,
		"web":   `{name: s, apiCall: {urlPath: /api/v1/namespaces/base/secrets/login, jmesPath: data.password}}`,
	}
	uses := func(text string) string { return `generate: {` + out + `, data: {v: "` + text + `"}}` }
	for trigger, source := range sources {
		for _, tc := range []struct{ context, rule string }{
			{"", uses("{{ time_utc(s) }}")},
			{"", uses("{{ request.{{ s }} }}")},
			{"", uses("{{ {{ s }}( }}")},
			{"", uses("{{ {{ s }}(s) }}")},
			{"", uses("hunter2 {{ request.nope }} hunter2")},
			{"", `generate: {` + out + `, clone: {namespace: base, name: "{{ s }}"}}`},
			{"", `generate: {foreach: [{list: "[s]", ` + out + `, clone: {name: a, namespace: "{{ element }}"}}]}`},
			{"", `generate: {namespace: a, cloneList: {namespace: b, kinds: [Secret], selector: {matchLabels: {a: "{{ s }}!"}}}}`},
			{"", makesOut + `, preconditions: [{key: "{{ s }}", operator: NotEquals, value: hunter2}]`},
			{`{name: x, configMap: {name: "{{ s }}", namespace: shop}}`, uses("{{ x }}")},
			{`{name: x, apiCall: {urlPath: "/api/v1/namespaces/{{ s }}"}}`, uses("{{ x }}")},
			{`{name: x, globalReference: {name: "maps.{{ s }}"}}`, uses("{{ x }}")},
			{`{name: x, variable: {value: {a: b}, jmesPath: "{{ s }}"}}`, uses("{{ x }}")},
		} {
			t.Run(trigger+" "+tc.context+tc.rule, func(t *testing.T) {
				outcome := load(t, shop, clusterPolicy(onSecrets, "context: ["+source+", "+tc.context+"]", tc.rule)).apply(t, trigger)
				assert.Positive(t, len(outcome.Reasons)+len(outcome.Diagnostics))
				assert.NotEqual(t, policy.Applied, outcome.Status)
				assert.NotContains(t, fmt.Sprint(reasons(outcome), lines(outcome.Diagnostics)), "hunter2")
			})
		}
	}
	t.Run("but a Secret's name is shown", func(t *testing.T) {
		w := load(t, shop, clusterPolicy(onSecrets, `context: [{name: x, variable: {jmesPath: "to_upper(request.object.metadata.name)"}}]`,
			`generate: {`+out+`, clone: {namespace: base, name: "{{ x }}"}}`))
		assertDiagnostics(t, w.apply(t, "login").Diagnostics, "error *ConfigMap/base/LOGIN is not")
	})
}
