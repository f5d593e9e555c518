package adopt_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/testing/shared"
)

func TestFindings(t *testing.T) {
	type list = []string
	const jobSpec = "spec: {template: {spec: {restartPolicy: Never, containers: [{name: c, image: i}]}}}"
	a, base := namespace("a"), classic("name: base", perNamespace("one"))
	one := live("a", "one", "base/one")
	clock := strings.Replace(perNamespace("one"), "data: {}", `data: {data: {at: "{{time_now_utc()}}"}}`, 1)
	job := classic("name: base", generating("job", "Namespace", "apiVersion: batch/v1, kind: Job, name: seed, namespace: a, data: {"+jobSpec+"}"))
	noNamespace := list{document("v1", "ServiceAccount", "name: app", ""), cel("name: side", "cfg", true)}
	for _, c := range []struct {
		name               string
		input, dump, flags list
		// counts are the objects that are the same, missing, extra and changed.
		counts     [4]int
		has, lacks list
	}{
		{name: "an authored object wins",
			input: list{a, base, document("v1", "ConfigMap", "name: one, namespace: a", "data: {k: v}")}, dump: list{one},
			counts: [4]int{0, 0, 0, 1}, has: list{"ConfigMap/a/one: data.k is only in the render, compared with the one in '<stdin>'"}},
		{name: "an authored object that nothing applies",
			input: list{a, base, document("v1", "ConfigMap", `name: one, namespace: a, annotations: {config.kubernetes.io/local-config: "true"}`, "")},
			dump:  list{one}, counts: [4]int{0, 1, 0, 0}},
		{name: "a missing object is written by hand",
			input: list{a, base, document("v1", "ConfigMap", "name: one, namespace: b", "")}, dump: list{one, live("b", "one", "base/one")},
			counts: [4]int{2, 0, 0, 0}},
		{name: "or pasted with Kyverno's labels",
			input: list{a, base, one}, dump: list{one}, counts: [4]int{0, 0, 0, 1}, has: list{"which applying would put back"}},
		{name: "rules that stay",
			input: list{a, classic("name: base, annotations: {pregen.dev/skip: two}", perNamespace("one"), perNamespace("two"),
				strings.Replace(perNamespace("three"), "kinds:", "operations: [DELETE], kinds:", 1))},
			dump:   list{one, live("a", "two", "base/two"), live("a", "three", "base/three")},
			counts: [4]int{1, 0, 0, 0}, has: list{"rule two, which stays with Kyverno: it is skipped", "rule three, which stays", "only 1 rule: one"},
			lacks: list{"kubectl delete", `"one",`}},
		{name: "a policy that is skipped",
			input: list{a, classic(`name: base, annotations: {pregen.dev/skip: "true"}`, perNamespace("one"))}, dump: list{one},
			has: list{"ClusterPolicy/base stays with Kyverno", "no steps"}, lacks: list{"kubectl"}},
		{name: "a rule with no trigger", input: list{base}, dump: list{one},
			counts: [4]int{0, 1, 0, 0}, has: list{"no trigger in the input matches it"}, lacks: list{"kubectl"}},
		{name: "which is allowed", input: list{base}, dump: list{one}, flags: list{"--allow", "no-trigger"},
			counts: [4]int{0, 1, 0, 0}, has: list{"kubectl delete", "kubectl label configmaps -A"}},
		{name: "a rule that asks for the time behind a false precondition",
			input: list{a, classic("name: base", strings.Replace(clock, "generate:", "preconditions: {all: [{key: a, operator: Equals, value: b}]}, generate:", 1))},
			dump:  list{one}, counts: [4]int{0, 1, 0, 0}, has: list{"stays with Kyverno: it calls 'time_now_utc()' in spec.rules[0]"}, lacks: list{"kubectl"}},
		{name: "one that stays, and generates here too",
			input: list{a, classic("name: base", strings.Replace(perNamespace("one"), "generate:", "context: [{name: now, variable: {jmesPath: time_now_utc()}}], generate:", 1))},
			dump:  list{one}, counts: [4]int{0, 0, 0, 1}, has: list{"which gets no steps and could revert or delete it"}, lacks: list{"kubectl"}},
		{name: "a rule that the input lacks", input: list{a, base}, dump: list{one, live("a", "old", "base/old")},
			counts: [4]int{1, 1, 0, 0}, has: list{"a rule that the input lacks"}, lacks: list{"kubectl delete"}},
		{name: "a rule takes the place of an earlier one",
			input: list{a, strings.Replace(classic("name: base, annotations: {pregen.dev/skip: two}", perNamespace("one"), perNamespace("two")), "spec: {", "spec: {applyRules: One, ", 1)},
			dump:  list{one}, counts: [4]int{1, 0, 0, 0}, has: list{"may start to fire"}},
		{name: "another policy owns it", input: list{a, base}, dump: list{live("a", "one", "former/one")},
			counts: [4]int{0, 0, 0, 1}, has: list{"it belongs to policy former rule one"}},
		{name: "policies of the same name",
			input:  list{account("a"), classic("name: p, namespace: a", perAccount("one", "a"))},
			dump:   list{live("a", "one", "a/p/one"), live("b", "one", "b/p/one"), live("c", "one", "c/p/one"), live("a", "x", "p/one"), live("a", "y", "p")},
			counts: [4]int{1, 0, 0, 0},
			has:    list{"  Policy/p in 2 namespaces is not in the input", "ClusterPolicy/p is not in", "GeneratingPolicy/p is not in"}, lacks: list{"-n b", " -A"}},
		{name: "a clone's source", input: list{a, base},
			dump:   list{one, document("v1", "Secret", `name: source, namespace: a, labels: {generate.kyverno.io/clone-source: ""}`, "")},
			counts: [4]int{1, 0, 0, 0}, lacks: list{"Secret", "secrets"}},
		{name: "an object that is not Kyverno's would be overwritten", input: list{a, namespace("b"), base},
			dump: list{one, document("v1", "ConfigMap", "name: one, namespace: b", "data: {mine: x}")}, counts: [4]int{1, 0, 0, 1}},
		{name: "a controller has copied the labels", input: list{a, base},
			dump: list{one, document("v1", "Secret", "name: child, namespace: a, ownerReferences: [{apiVersion: v1, kind: ConfigMap, name: one, controller: true}], "+by("base/one"), ""),
				document("v1", "Secret", "name: owned, namespace: a, ownerReferences: [{apiVersion: v1, kind: Pod, name: p, controller: true}], "+by("base/one"), "")},
			counts: [4]int{1, 1, 0, 0}, has: list{"Secret/a/owned"}},
		{name: "an object is being deleted", input: list{a, base},
			dump: list{strings.Replace(one, "labels:", `deletionTimestamp: "2020-01-01T00:00:00Z", labels:`, 1)}, counts: [4]int{0, 0, 0, 1}},
		{name: "no namespace", input: noNamespace, dump: list{live("a", "cfg", "side")}, counts: [4]int{0, 1, 1, 0}, has: list{"Say where they land with -n"}},
		{name: "a namespace by flag", input: noNamespace, dump: list{live("a", "cfg", "side")}, flags: list{"-n", "a"}, counts: [4]int{1, 0, 0, 0}},
		{name: "a Policy with no namespace",
			input: list{noNamespace[0], strings.Replace(classic("name: p", perAccount("one", "default")), "ClusterPolicy", "Policy", 1)},
			dump:  list{live("a", "one", "a/p/one")}, counts: [4]int{0, 0, 1, 0}, has: list{"gets no steps"}, lacks: list{"-n default"}},
		{name: "a custom kind of cluster scope",
			input:  list{a, classic("name: base", generating("w", "Namespace", "apiVersion: example.org/v1, kind: Octopus, name: w, data: {spec: {a: 1}}"))},
			dump:   list{document("example.org/v1", "Octopus", "name: w, "+by("base/w"), "spec: {a: 1, arms: 8}")},
			counts: [4]int{1, 0, 0, 0}, has: list{"Octopus/w: spec.arms is only in the cluster and may be a default", "kubectl label octopus.example.org -A"}},
		{name: "a Job", input: list{a, job}, dump: list{document("batch/v1", "Job", "name: seed, namespace: a, "+by("base/job"), jobSpec)},
			counts: [4]int{0, 0, 0, 1}, has: list{"Job/a/seed: the render gives it a hashed name, so applying runs it again"}},
		{name: "a Job that the server named", input: list{a, job},
			dump:   list{document("batch/v1", "Job", "name: seed-x7k2p, generateName: seed-, namespace: a, "+by("base/job"), jobSpec)},
			counts: [4]int{0, 0, 0, 1}, has: list{"runs it again"}},
		{name: "a Job that is gone", input: list{a, job}, dump: list{live("a", "x", "other")},
			counts: [4]int{0, 0, 1, 0}, has: list{"applying runs it", "The dump has no jobs.batch", "kubectl get jobs.batch -A"}},
		{name: "a stand-in resourceVersion",
			input: list{a, classic("name: base", generating("v", "Namespace", `apiVersion: v1, kind: ConfigMap, name: "v-{{request.object.metadata.resourceVersion}}", namespace: a, data: {}`))},
			dump:  list{live("a", "v-812", "base/v")}, counts: [4]int{0, 1, 1, 0}, has: list{"ConfigMap/a/v-812", "with a stand-in resourceVersion in its name"}},
		{name: "what comes from a Secret",
			input: list{document("v1", "Secret", "name: s, namespace: a", "stringData: {k: hunter22}"), classic("name: base", generating("leak", "Secret",
				`apiVersion: v1, kind: ConfigMap, name: "of-{{base64_decode(request.object.data.k)}}", namespace: a, data: {data: {k: "{{request.object.data.k}}"}}`))},
			dump:   list{live("a", "of-hunter22", "base/leak", "data: {k: earlier, hunter22: x}")},
			counts: [4]int{0, 0, 0, 1}, has: list{"ConfigMap/a/of-(hidden)", "data.k differs"}, lacks: list{"hunter22", "aHVudGVyMjI", "earlier"}},
		{name: "a policy named like a flag", input: list{a, classic("name: --all", perNamespace("one"))}, dump: list{live("a", "one", "--all/one")},
			counts: [4]int{1, 0, 0, 0}, has: list{"no cluster would take its name"}, lacks: list{"kubectl"}},
		{name: "a namespaced policy that synchronized", input: list{account("a"), cel("name: p, namespace: a", "cfg", true)}, dump: list{live("a", "cfg", "p")},
			counts: [4]int{1, 0, 0, 0}, has: list{"rollout restart"}, lacks: list{"jq"}},
		{name: "one that does not", input: list{account("a"), cel("name: p, namespace: a", "cfg", false)}, dump: list{live("a", "cfg", "p")},
			counts: [4]int{1, 0, 0, 0}, has: list{"synchronized until step 1"}, lacks: list{"rollout restart"}},
		{name: "one of cluster scope", input: list{account("a"), cel("name: p", "cfg", true)}, dump: list{live("a", "cfg", "p")},
			counts: [4]int{1, 0, 0, 0}, lacks: list{"restart"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			got := adopt(t, c.input, c.dump, c.flags...)
			assert.Contains(t, got.stderr, fmt.Sprintf("%d the same, %d missing from the render, %d extra, %d changed", c.counts[0], c.counts[1], c.counts[2], c.counts[3]), got.stdout)
			assert.Equal(t, min(1, c.counts[1]+c.counts[2]+c.counts[3]), got.code)
			for _, text := range c.has {
				assert.Contains(t, got.stdout, text)
			}
			for _, text := range c.lacks {
				assert.NotContains(t, got.stdout+got.stderr, text)
			}
		})
	}
}

func TestManyNamespaces(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs programs")
	}
	const count = 1000
	input := []string{classic("name: base", perNamespace("one"), perNamespace("two"))}
	var dump []string
	for i := range count {
		here, gone := fmt.Sprintf("here-%03d", i), fmt.Sprintf("gone-%03d", i)
		input = append(input, namespace(here))
		dump = append(dump, live(here, "one", "base/one", "data: {k: v}"),
			live(gone, "one", "base/one"), live(gone, "two", "base/two"))
	}
	for i := range 30 {
		dump = append(dump, live("here-000", fmt.Sprintf("odd-%02d", i), "base/one"))
	}

	got := adopt(t, input, dump)
	assert.Contains(t, got.stderr, "2030 missing from the render, 1000 extra, 1000 changed")
	assert.Less(t, strings.Count(got.stdout, "\n"), 170)
	assert.Equal(t, count, strings.Count(got.stdout, " gone-"), "each namespace of a missing object is named")
	assert.Equal(t, 30, strings.Count(got.stdout, "ConfigMap/here-000/odd-"))
	assert.Equal(t, 2, strings.Count(got.stdout, "--all shows"))

	assert.Equal(t, 4030, strings.Count(adopt(t, input, dump, "--all").stdout, "#   ConfigMap/"))
}

func TestRealDumps(t *testing.T) {
	dumps := shared.Path(t, "dumps")
	compare := func(dump string) outcome {
		got := pregen("", "adopt", "--live", dumps+"/"+dump, dumps+"/input.yaml")
		assert.Contains(t, got.stdout, "kubectl delete clusterpolicy.kyverno.io tenant")
		assert.Contains(t, got.stdout, "kubectl delete generatingpolicy.policies.kyverno.io gateway")
		return got
	}
	same := compare("same.yaml")
	assert.Equal(t, 0, same.code)
	assert.Equal(t, "pregen: 8 the same, 0 missing from the render, 0 extra, 0 changed\n", same.stderr)

	drifted := compare("drifted.yaml")
	assert.Equal(t, 1, drifted.code)
	assert.Equal(t, "pregen: 6 the same, 4 missing from the render, 1 extra, 1 changed\n", drifted.stderr)
	rest := drifted.stdout
	for _, text := range []string{
		"# Missing", "ResourceQuota/sandbox/quota", "Secret/sandbox/login", "Secret/sandbox/pull", "Service/sandbox/gateway",
		"# Extra", "Secret/blog/login", "# Changed", "Secret/shop/login: data.password differs", "banner is not in the input", "WARNING",
	} {
		var found bool
		_, rest, found = strings.Cut(rest, text)
		require.True(t, found, "%s is absent or out of order", text)
	}
	assert.Equal(t, 1, strings.Count(drifted.stdout, "banner"))
	assert.NotRegexp(t, "change-me|changed-by|Y2hhbmdl", drifted.stdout)
}
