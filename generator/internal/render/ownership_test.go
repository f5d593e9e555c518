package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// annotated adds annotations to a one-line document.
func annotated(document, annotations string) string {
	if strings.Contains(document, "annotations: {") {
		return strings.Replace(document, "annotations: {", "annotations: {"+annotations+", ", 1)
	}
	return strings.Replace(document, "metadata: {", "metadata: {annotations: {"+annotations+"}, ", 1)
}

func at(path, document string) string {
	return annotated(document, "internal.config.kubernetes.io/path: "+path)
}

func list(functionConfig string, items ...string) string {
	return fmt.Sprintf("{kind: ResourceList, functionConfig: %s, items: [%s]}", functionConfig, strings.Join(items, ", "))
}

// earlier is what rule r of policy p once made for Namespace a.
func earlier(name, rule string) string {
	return configMap("name: "+name+", namespace: a, labels: {pregen.dev/generated: 'true'}, annotations: {pregen.dev/rule: '"+rule+"', pregen.dev/trigger: Namespace/a}", "k: old")
}

func TestPruning(t *testing.T) {
	const selected, built = "internal.config.k8s.io/kpt-resource-id: '1'", "kustomize.config.k8s.io/id: x"
	policy, trigger := clusterPolicy("p", rule("r", "kinds: [Namespace], names: [b]", aConfigMap)), namespace("a")
	stale := earlier("stale", "ClusterPolicy/p/r")
	inOutput := at("generated/a/x.yaml", stale)
	for name, c := range map[string]struct {
		input   string
		removed bool
		log     string
	}{
		"whole package":                     {list("", inOutput), true, "info: generated/a/x.yaml: ConfigMap/a/stale: rule \"ClusterPolicy/p/r\", for Namespace/a: removed"},
		"whole package, outside outputDir":  {list("", at("generated-not/x.yaml", stale)), false, "[stale-output]"},
		"whole package, another outputDir":  {list(configMap("name: c", "outputDir: ./out/"), at("out/x.yaml", stale)), true, ""},
		"a policy as config":                {list(clusterPolicy("other"), inOutput, at("a.yaml", trigger)), false, ""},
		"its own policy as config":          {list(policy, inOutput, at("a.yaml", trigger)), true, ""},
		"from policies, which are not here": {list("", at("generated/x.yaml", earlier("stale", "policies:ClusterPolicy/p/r"))), false, ""},
		"kustomize":                         {list("", annotated(inOutput, built), policy, trigger), false, ""},
		"subpackage, by its Kptfile":        {list("", at("generated/a/Kptfile", "{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: k}}"), inOutput), false, ""},
		"subpackage, by its package path": {list("", annotated(inOutput, "internal.config.kubernetes.io/package-path: /p/sub"),
			annotated(at("p.yaml", policy), "internal.config.kubernetes.io/package-path: /p")), false, ""},
		"selectors":                     {list("", annotated(inOutput, selected), at("p.yaml", policy)), false, ""},
		"newer kpt's selectors":         {list("", annotated(inOutput, "internal.config.kubernetes.io/kpt-resource-id: '1'")), false, ""},
		"selectors, owner in the input": {list("", annotated(inOutput, selected), at("p.yaml", policy), at("a.yaml", trigger)), true, ""},
		"stream without its trigger":    {stale + "\n---\n" + policy, false, ""},
		"stream without its rule":       {stale + "\n---\n" + trigger, false, ""},
		"stream with both":              {stale + "\n---\n" + policy + "\n---\n" + trigger, true, ""},
		"skipped trigger":               {list("", inOutput, at("a.yaml", annotated(trigger, "pregen.dev/skip: 'true'"))), false, ""},
		"skipped policy":                {list("", inOutput, at("p.yaml", annotated(policy, "pregen.dev/skip: 'true'"))), false, ""},
		"skipped rule":                  {list("", inOutput, at("p.yaml", annotated(policy, "pregen.dev/skip: r"))), false, ""},
	} {
		t.Run(name, func(t *testing.T) {
			r := try(t, defaults, c.input)
			require.False(t, r.failed, r.log)
			assert.Equal(t, c.removed, len(r.generated()) == 0)
			assert.Contains(t, r.log, c.log)
		})
	}
}

func TestAChainIsPrunedOnlyFromItsRoot(t *testing.T) {
	policy := func(names string) string {
		return clusterPolicy("p", rule("first", "kinds: [Namespace], names: ["+names+"]", aConfigMap), rule("second", "kinds: [ConfigMap]", "apiVersion: v1, kind: Secret, name: s", chained))
	}
	_, output, _ := strings.Cut(succeed(t, defaults, policy("a"), namespace("a")).text, "{name: a}\n---\n")
	assert.Len(t, succeed(t, defaults, policy("a"), output).generated(), 2)
	assert.Empty(t, succeed(t, defaults, policy("b"), namespace("a"), output).generated())
}

func TestAnotherRunsOutputIsNotMadeAgain(t *testing.T) {
	renamed := func(document, name string) string {
		return annotated(document, "kustomize.config.k8s.io/id: x, internal.config.kubernetes.io/previousNames: "+name)
	}
	r := try(t, defaults, list("", renamed(clusterPolicy("prod-p", rule("r", onNamespaces, aConfigMap)), "p"),
		namespace("a"), namespace("b"), renamed(earlier("prod-made", "ClusterPolicy/p/r"), "made")))
	assert.Equal(t, []string{"ConfigMap/a/prod-made", "ConfigMap/b/made"}, r.generated())
}

func TestPlaces(t *testing.T) {
	policy := at("p.yaml", clusterPolicy("p", rule("r", onNamespaces, aConfigMap), rule("job", onNamespaces, aJob),
		rule("x", onNamespaces, "apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: 'Sys:x'"),
		rule("y", onNamespaces, "apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, name: 'sys x'"),
		rule("ns", onNamespaces, "apiVersion: v1, kind: Namespace, name: z")))
	places := func(items ...string) (places []string) {
		r := try(t, defaults, list("", append(items, policy, at("a.yaml", namespace("a")))...))
		require.False(t, r.failed, r.log)
		for _, o := range r.objects {
			if o.Generated() {
				places = append(places, fmt.Sprint(o.Origin.Path, "#", o.Origin.Index))
			}
		}
		return places
	}
	assert.Equal(t, []string{
		"generated/_cluster/namespace_z.yaml#0", "generated/_cluster/clusterrole_sys_x.yaml#0", "generated/_cluster/clusterrole_sys_x.yaml#1",
		"generated/a/configmap_made.yaml#0", "generated/a/job_seed-.yaml#0",
	}, places())

	moved := places(at("mine.yaml", earlier("made", "ClusterPolicy/renamed/r")))
	assert.Contains(t, moved, "mine.yaml#0")
	assert.Len(t, moved, 5)

	// As after a function that sets namespaces.
	assert.Equal(t, moved, places(at("mine.yaml", strings.Replace(earlier("made", "ClusterPolicy/p/r"), "namespace: a", "namespace: set", 1))))
}

func TestPartOfAPackage(t *testing.T) {
	selected := func(document string) string {
		return annotated(at("a.yaml", document), "internal.config.k8s.io/kpt-resource-id: '1'")
	}
	input := list("", selected(clusterPolicy("p", rule("r", onNamespaces, aConfigMap))), selected(namespace("a")), selected(job("name: m-", "image: i")))
	log := fail(t, defaults, input)
	assert.Regexp(t, `error: .*ConfigMap/a/made is new.*\[partial-new\]`, log)
	assert.Regexp(t, `warning: .*\[partial-naming\]`, log)
	assert.Len(t, try(t, config.Config{Allow: []string{"partial-new"}}, input).generated(), 1)
}

func TestRefusedInPlace(t *testing.T) {
	assert.Contains(t, fail(t, config.Config{DropPolicies: true}, list("", at("a.yaml", namespace("a")))), "dropPolicies: is refused in place")
}

func TestMergeComments(t *testing.T) {
	r := try(t, defaults, list("", at("a.yaml", job("name: one, generateName: m-, namespace: shop", "image: a")), at("a.yaml", job("name: two, generateName: m-, namespace: shop", "image: b"))))
	assert.Equal(t, []string{"shop/m-", "shop/m-2"}, []string{r.objects[0].MergeComment(), r.objects[1].MergeComment()})
	assert.Empty(t, succeed(t, defaults, job("name: m-", "image: i")).objects[0].MergeComment())
}

func TestASkippedJobKeepsItsName(t *testing.T) {
	first := succeed(t, defaults, job("name: m-", "image: one"), workload("Deployment", "name: web", "args: [job/m]"))
	frozen := strings.NewReplacer("image: one", "image: two", object.PrefixAnnotation, "pregen.dev/skip: 'true', "+object.PrefixAnnotation).Replace(first.text)
	assert.Equal(t, frozen, succeed(t, defaults, frozen).text)
}

func TestJobsThatShareOnlyAPrefixAreDifferentJobs(t *testing.T) {
	policy := clusterPolicy("p", rule("r", "kinds: [Deployment]",
		"apiVersion: batch/v1, kind: Job, data: {metadata: {generateName: smoke-}, spec: {template: {spec: {containers: [{image: '{{request.object.metadata.name}}'}]}}}}"))
	first := succeed(t, defaults, policy, workload("Deployment", "name: web", ""), workload("Deployment", "name: api", ""), job("name: smoke-", "image: mine"))
	require.Len(t, first.generated(), 2)
	skipped := succeed(t, defaults, strings.Replace(first.text, "{name: web}", "{name: web, annotations: {pregen.dev/skip: 'true'}}", 1))
	assert.Equal(t, first.generated(), skipped.generated())
}

func TestASkippedGeneratedJobIsLeftAlone(t *testing.T) {
	first := succeed(t, defaults, clusterPolicy("p", rule("r", onNamespaces, aJob)), namespace("a"))
	frozen := strings.NewReplacer("image: seed}", "image: other}", "    pregen.dev/rule", "    pregen.dev/skip: 'true'\n    pregen.dev/rule").Replace(first.text)
	second := succeed(t, defaults, frozen)
	assert.Equal(t, frozen, second.text)
	assert.Empty(t, second.log)
}

func TestDisagreeingWithAnotherRun(t *testing.T) {
	logWith := func(generate string) string {
		return try(t, defaults, list("", clusterPolicy("p", rule("r", onNamespaces, generate)), namespace("a"),
			annotated(earlier("made", "ClusterPolicy/base/r"), "kustomize.config.k8s.io/id: x"))).log
	}
	assert.Regexp(t, `differs at data.k; .*ClusterPolicy/base/r made it .*\[other-run\]`, logWith(aConfigMap))
	assert.Empty(t, logWith(strings.Replace(aConfigMap, "k: v", "k: old", 1)))
}
