package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/render"
)

// A cure is an input with «wrong¦right» wherever following the advice changes it.
type cure struct{ advice, input string }

// sides returns the input before and after the cure.
func (c cure) sides() (before, after string) {
	for i, part := range strings.Split(strings.ReplaceAll(c.input, "»", "«"), "«") {
		wrong, right, _ := strings.Cut(part, "¦")
		if i%2 == 0 {
			right = part
		}
		before, after = before+wrong, after+right
	}
	return strings.ReplaceAll(before, "~", "`"), strings.ReplaceAll(after, "~", "`")
}

// follow wants the advice before each cure, and output without a warning after it.
func follow(t *testing.T, cures []cure) {
	t.Helper()
	const longestCause = 66
	web := workload("Deployment", "name: web, namespace: shop, labels: {a-b: c}, annotations: {text: '{{ .Name }}'}", "image: web")
	for _, c := range cures {
		t.Run(c.advice, func(t *testing.T) {
			before, after := c.sides()
			advised := false
			report := render.Render(loaded(t, defaults, namespace("shop"), web, before)).Report()
			for _, d := range report {
				advised = advised || strings.Contains(d.Cure, c.advice)
				if d.Severity == diag.Warning && d.Code != diag.NoTrigger {
					assert.LessOrEqual(t, len(d.Cause), longestCause, d.Cause)
				}
			}
			require.True(t, advised, report.String())
			cured := try(t, defaults, namespace("shop"), web, after)
			assert.False(t, cured.failed, cured.log)
			assert.NotContains(t, cured.log, "warning:")
		})
	}
}

const (
	matchesWeb = "match: {any: [{resources: {kinds: [Deployment]}}]}"
	intoShop   = "apiVersion: v1, kind: ConfigMap, namespace: shop, name: made"
	makesOne   = "generate: {" + intoShop + "}"
	otherDoc   = "\n---\n"
)

func withKeys(keys ...string) string {
	return clusterPolicy("p", "{name: r, "+strings.Join(keys, ", ")+"}")
}

func withText(context, text string) string {
	return withKeys(matchesWeb, "context: ["+context+"]", `generate: {`+intoShop+`, data: {data: {v: "`+text+`"}}}`)
}

func withEntry(source string) string { return withText("{name: x, "+source+"}", "-{{ x }}") }

func withPath(path string) string { return withEntry(`apiCall: {urlPath: "` + path + `"}`) }

func withSettings(settings, policy string) string {
	return strings.Replace(policy, "spec: {", "spec: {"+settings+" ", 1)
}

func thenSkipped(value, policy string) string {
	return strings.Replace(policy, "annotations: {", "annotations: {«¦pregen.dev/skip: '"+value+"', »", 1)
}

func confined(kind, policy string) string {
	return strings.Replace(policy, "ClusterPolicy, metadata: {", kind+", metadata: {namespace: shop, ", 1)
}

func TestCuresOfExpressions(t *testing.T) {
	follow(t, []cure{
		{`write \{{`, withText("", `«¦\\»{{ .Name }}`)},
		{"write the path from request.object", withText("", "{{ «@¦request.object.kind» }}")},
		{"add a default", withText("", "{{ request.object.nope«¦ || ''» }}")},
		{"needs double quotes", withText("", `{{ request.object.metadata.labels.«a-b¦\"a-b\"» }}`)},
		{"a number needs backticks", withText("", "{{ add(«1¦~1~», ~1~) }}")},
		{"a string goes in single quotes", withText("", "{{ request.nope || «~x~¦'x'» }}")},
		{`did you mean "to_upper"`, withText("", "{{ request.nope || «to_uper¦to_upper»('a') }}")},
		{"correct the call", withText("", "{{ to_upper(«¦'a'») }}")},
		{`put "&" before it`, withText("", "-{{ map(«¦&»a, [request.name]) }}")},
		{"check its arguments", withText("", "{{ to_upper(«~1~¦'a'») }}")},
		{"correct the expression", withEntry("variable: {jmesPath: 'request.«¦name»'}")},
		{"insert it with {{- }}", withText("", "a {{«¦-» request.object.metadata.annotations.text }}")},
		{`write \{{ in its source`, withKeys("match: {resources: {kinds: [Secret]}}", "generate: {"+intoShop+", data: {data: '{{ request.object.metadata.annotations }}'}}") +
			otherDoc + `{apiVersion: v1, kind: Secret, metadata: {name: s, annotations: {text: '«¦\»{{ .Name }}'}}}`},
		{"a default", withEntry("variable: {jmesPath: request.oldObject«¦, default: d»}")},
		{"end its jmesPath with || ''", withEntry(`variable: {value: {a: null}, jmesPath: "a«¦ || ''»"}`)},
		{"end its placeholder with || ''", withEntry(`variable: {value: "{{ request.oldObject«¦ || ''» }}"}`)},
		{"add a default", withKeys(matchesWeb, `generate: {apiVersion: v1, kind: ConfigMap, namespace: shop, name: "{{ request.subResource«¦ || 'name'» }}"}`)},
		{"pick one item", withKeys(matchesWeb, `generate: {apiVersion: v1, kind: ConfigMap, namespace: shop, name: "{{ [request.name]«¦[0]» }}"}`)},
		{"add a default", withKeys(matchesWeb, makesOne, `preconditions: [{key: "{{ request.object.nope«¦ || ''» }}", operator: Equals, value: ""}]`)},
	})
}

func TestCuresOfClassicPolicies(t *testing.T) {
	exception := func(spec string) string {
		return otherDoc + "{apiVersion: kyverno.io/v2, kind: PolicyException, metadata: {name: x}, spec: {exceptions: [{policyName: p, ruleNames: [r]}], " + spec + "}}"
	}
	entry := func(spec string) string {
		return otherDoc + "{apiVersion: kyverno.io/v2, kind: GlobalContextEntry, metadata: {name: g}, spec: {" + spec + "}}"
	}
	const (
		namespaces = "kubernetesResource: {version: v1, resource: namespaces}"
		byUser     = "match: {any: [{resources: {kinds: [Deployment]}, clusterRoles: [admin]}]}"
		undecided  = `preconditions: [{key: "{{ request.userInfo.username }}", operator: Equals, value: kim}]`
	)
	follow(t, []cure{
		{diag.SkipCure, thenSkipped("r", withText("", "{{ time_now() }}"))},
		{diag.SkipCure, thenSkipped("r", withText("", "{{ request.object.status || '' }}"))},
		{diag.SkipCure, thenSkipped("true", withEntry("imageRegistry: {reference: web}"))},
		{diag.SkipCure, thenSkipped("r", withKeys(byUser, makesOne))},
		{diag.SkipCure, thenSkipped("r", withKeys(matchesWeb, makesOne)) + exception(byUser)},
		{"with the annotation pregen.dev/skip", thenSkipped("r", withSettings(`webhookConfiguration: {matchConditions: [{name: c, expression: "!has(object.status)"}]},`, withKeys(matchesWeb, makesOne)))},
		{"add a default", withKeys(matchesWeb, makesOne) + exception(matchesWeb+`, conditions: {all: [{key: "{{ request.nope«¦ || ''» }}", operator: Equals, value: a}]}`)},
		{"let no trigger match both", withSettings("applyRules: One,", strings.Replace(clusterPolicy("p",
			"{name: first, match: {resources: {kinds: [«Deployment¦Secret»]}}, "+undecided+", "+makesOne+"}", "{name: r, "+matchesWeb+", "+makesOne+"}"),
			"annotations: {", "annotations: {pregen.dev/skip: first, ", 1))},
		{"add it, or list it", withKeys("match: {resources: {kinds: [Secret], namespaceSelector: {matchLabels: {a: b}}}}", makesOne) +
			otherDoc + "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: lab}}«¦" + otherDoc + namespace("lab", "labels: {a: b}") + "»"},
		{"add it to the input", withEntry("configMap: {name: c, namespace: shop}") + "«¦" + otherDoc + configMap("name: c, namespace: shop", "") + "»"},
		{"add it to the input", withEntry("globalReference: {name: g}") + "«¦" + entry(namespaces) + "»"},
		{"add kubernetesResource", withEntry("globalReference: {name: g}") + entry("«¦"+namespaces+"»")},
		{"add it to spec.projections", withEntry("globalReference: {name: g.size}") + entry(namespaces+"«¦, projections: [{name: size, jmesPath: 'length(@)'}]»")},
		{"make it a ClusterPolicy", confined("«Policy¦ClusterPolicy»", withEntry("globalReference: {name: g}")) + entry(namespaces)},
		{"use an apiCall", confined("Policy", withEntry("«globalReference: {name: g}¦apiCall: {urlPath: /api/v1/namespaces/shop/pods}»"))},
		{"make it a ClusterPolicy", confined("«Policy¦ClusterPolicy»", withPath("/api/v1/namespaces"))},
		{"write GET or POST", withEntry("apiCall: {urlPath: /api/v1/pods, method: «PUT¦GET»}")},
		{"write % as %25", withPath("/api/v1/namespaces/%«¦25»/pods")},
		{"check the variables in it", withPath("/api/v1/namespaces/{{ request.«subResource¦namespace» }}/pods")},
		{"as kubectl's --selector", withPath("/api/v1/pods?labelSelector=a«:¦=»b")},
		{"write it as field=value", withPath("/api/v1/pods?fieldSelector=metadata.name«¦=web»")},
		{"write it as key=value&key=value", withPath("/api/v1/pods?limit=1«;¦&»labelSelector=a")},
		{"give it one of", withEntry("variable: {value: a}«, configMap: {name: c, namespace: shop}¦»")},
		{"add one", withEntry("variable: {«default¦value»: a}")},
		{"choose another name", withText("{name: «images¦pictures», variable: {value: a}}", "a")},
		{"add kinds", withKeys("match: {resources: {«¦kinds: [Deployment], »names: [web]}}", makesOne)},
		{"add any", withKeys("«match: {}¦"+matchesWeb+"»", makesOne)},
		{"move it into that list", withKeys("match: {resources: {kinds: [Deployment], «name: web, names: [a]¦names: [a, web]»}}", makesOne)},
		{"put every filter under any", withKeys("match: {any: [{resources: {kinds: [Deployment]}}«], all: [¦, »{resources: {kinds: [Secret]}}]}", makesOne)},
		{"test it in a precondition", withKeys(makesOne, `match: {resources: {kinds: [Deployment]«, names: ["{{ request.name }}"]}}¦}}, preconditions: [{key: "{{ request.name }}", operator: Equals, value: web}]»`)},
		{"move it to a rule of its own", withKeys(matchesWeb, makesOne+"«¦}, {name: v, "+matchesWeb+"»", "validate: {message: m}")},
		{"write All or One", withSettings("applyRules: «one¦One»,", withKeys(matchesWeb, makesOne))},
		{"move it under spec.webhookConfiguration", withSettings(`«¦webhookConfiguration: {»matchConditions: [{name: c, expression: "true"}]«¦}»,`, withKeys(matchesWeb, makesOne))},
	})
}

func TestCuresOfGeneratingPolicies(t *testing.T) {
	policy := func(kind, resources, keys string) string {
		return "{apiVersion: policies.kyverno.io/v1, kind: " + kind + ", metadata: {name: p, namespace: shop, annotations: {config.kubernetes.io/local-config: 'true'}}, spec: {" +
			"matchConstraints: {resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [" + resources + "]}]}, " + keys + "}}"
	}
	const nothing = `generate: [{expression: "true"}]`
	with := func(keys string) string { return policy("GeneratingPolicy", "deployments", keys) }
	running := func(expression string) string { return with(`generate: [{expression: "` + expression + `"}]`) }
	namespaced := func(kind, expression string) string {
		return policy(kind, "deployments", `generate: [{expression: "`+expression+`"}]`)
	}
	expiring := otherDoc + "{apiVersion: policies.kyverno.io/v1, kind: PolicyException, metadata: {name: x}, spec: {policyRefs: [{name: p, kind: GeneratingPolicy}], "
	follow(t, []cure{
		{"orValue()", running("object.«nope¦?nope.orValue('')» == ''")},
		{"test for it with has()", with(`matchConditions: [{name: c, expression: "«¦!has(object.nope) || »object.nope"}], ` + nothing)},
		{"make it give true or false", with(`matchConditions: [{name: c, expression: "1«¦ == 1»"}], ` + nothing)},
		{"with a match condition", with(`«¦matchConditions: [{name: c, expression: "false"}], »generate: [{expression: "1 / 0 == 1"}]`)},
		{"with the annotation pregen.dev/skip", thenSkipped("true", running("has(object.status)"))},
		{diag.SkipCure, thenSkipped("true", running("random() == ''"))},
		{`write "true" to skip it`, strings.Replace(with(nothing), "annotations: {", "annotations: {pregen.dev/skip: '«r¦true»', ", 1)},
		{"remove expiresAt", with(nothing) + expiring + "«expiresAt: '2030-01-01T00:00:00Z'¦»}}"},
		{`or write "*"`, policy("GeneratingPolicy", "'«deploy¦»*'", nothing)},
		{"plural in lower case", policy("GeneratingPolicy", "«Deployment¦deployments»", nothing)},
		{"name it", running("resource.Get('apps/v1', 'deployments', '«¦shop»', 'web').kind != ''")},
		{`pass "" as the namespace`, running("resource.Get('v1', 'namespaces', '«shop¦»', 'shop').kind != ''")},
		{"with its group in the apiVersion", running("resource.List('«¦apps/»v1', 'statefulsets', '').items == []")},
		{"use a GeneratingPolicy", namespaced("«Namespaced¦»GeneratingPolicy", "resource.Get('v1', 'namespaces', «¦'', »'shop').kind != ''")},
		{"make it a GeneratingPolicy", namespaced("«Namespaced¦»GeneratingPolicy", "globalContext.Get('g') == null")},
		{"this kind of policy calls", namespaced("NamespacedGeneratingPolicy", "generator.Apply(«'shop', ¦»[])")},
		{"loop with all()", running("['shop'].«map¦all»(n, generator.Apply(n, []))")},
		{"convert the key with string()", running("json.marshal({«1¦string(1)»: 'a'}) != ''")},
		{"or use orValue()", running("json.marshal([object.?nope«¦.orValue('')»]) != ''")},
		{"pass one value for each key", running("listObjToMap([{'k': 'a'}], [«¦{'v': 1}»], 'k', 'v').size() == 1")},
		{"rename one", with(`variables: [{name: a, expression: "1"}, {name: «a¦b», expression: "2"}], ` + nothing)},
	})
}
