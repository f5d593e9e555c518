//go:build e2e

package e2e

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const (
	kyvernoLabel = "generate.kyverno.io/"
	policyKinds  = "clusterpolicies.kyverno.io,policies.kyverno.io,generatingpolicies,namespacedgeneratingpolicies"
)

// A handOver is a cluster with Kyverno's kinds, but no Kyverno: the tests create what it would have.
type handOver struct{ *workspace }

// newHandOver starts a cluster of its own, as the printed commands span all namespaces.
func newHandOver(t *testing.T) handOver {
	t.Helper()
	plane, err := startControlPlane(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(plane.stop)
	h := handOver{newWorkspace(t, nil)}
	h.env = []string{"KUBECONFIG=" + plane.kubeconfig()}
	require.NoError(t, os.CopyFS(h.dir, os.DirFS("testdata/hand-over")))

	var definitions strings.Builder
	for _, d := range [][4]string{
		{"kyverno.io", "ClusterPolicy", "clusterpolicies", "Cluster"},
		{"kyverno.io", "Policy", "policies", "Namespaced"},
		{"kyverno.io", "UpdateRequest", "updaterequests", "Namespaced"},
		{"policies.kyverno.io", "GeneratingPolicy", "generatingpolicies", "Cluster"},
		{"policies.kyverno.io", "NamespacedGeneratingPolicy", "namespacedgeneratingpolicies", "Namespaced"},
	} {
		fmt.Fprintf(&definitions, `---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[3]s.%[1]s}
spec:
  group: %[1]s
  names: {kind: %[2]s, plural: %[3]s}
  scope: %[4]s
  versions:
  - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}}
`, d[0], d[1], d[2], d[3])
	}
	h.pipe(definitions.String(), "kubectl", "create", "--filename=-")
	h.pipe(definitions.String(), "kubectl", "wait", "--for=condition=Established", "--timeout="+patience.String(), "--filename=-")
	return h
}

// generate creates a ConfigMap or a Secret with Kyverno's labels. A GeneratingPolicy has no rule.
func (h handOver) generate(id, policy, rule string, labels ...string) result {
	labels = append(labels, "policy-name: "+policy, "trigger-kind: Namespace", "trigger-uid: u", `trigger-group: ""`, "trigger-version: v1", `trigger-namespace: ""`)
	if namespace, name, found := strings.Cut(rule, "/"); found {
		labels = append(labels, fmt.Sprintf("policy-namespace: %q", namespace), "rule-name: "+name)
	} else {
		labels = append(labels, "trigger-name: t")
	}
	parts := strings.Split(id, "/")
	return h.tryPipe(fmt.Sprintf("apiVersion: v1\nkind: %s\nmetadata: {namespace: %s, name: %s, labels: {app.kubernetes.io/managed-by: kyverno, %s}}",
		parts[0], parts[1], parts[2], kyvernoLabel+strings.Join(labels, ", "+kyvernoLabel)), "kubectl", "create", "--filename=-")
}

func (h handOver) get(kinds string) map[string]object {
	h.t.Helper()
	list, err := parse(h.t, h.run("kubectl", "get", kinds, "-A", "-o", "yaml"))[0].ToList()
	require.NoError(h.t, err)
	byID := map[string]object{}
	for _, o := range list.Items {
		byID[id(&o)] = &o
	}
	return byID
}

// adopt makes the dump with the command that adopt prints, and compares with it.
func (h handOver) adopt(paths ...string) result {
	h.t.Helper()
	asked := h.try("pregen", append([]string{"adopt", "--live", os.DevNull}, paths...)...)
	command := regexp.MustCompile(`kubectl get .* -o yaml`).FindString(asked.stderr)
	require.NotEmpty(h.t, command, asked.stderr)
	h.write(files{"live.yaml": h.run("sh", "-c", command)})
	return h.try("pregen", append([]string{"adopt", "--live", "live.yaml"}, paths...)...)
}

// rules lists each classic policy's rules, and has "" for a policy of the other family.
func (h handOver) rules() map[string]string {
	h.t.Helper()
	rules := map[string]string{}
	for id, policy := range h.get(policyKinds) {
		rules[id] = ""
		for i := 0; field(policy, "spec", "rules", i) != nil; i++ {
			rules[id] = strings.TrimSpace(fmt.Sprint(rules[id], " ", field(policy, "spec", "rules", i, "name")))
		}
	}
	return rules
}

// step returns the commands of one printed step.
func step(steps string, n int) string {
	_, rest, _ := strings.Cut(steps, fmt.Sprintf("\n# %d.", n))
	commands, _, _ := strings.Cut(rest, fmt.Sprintf("\n# %d.", n+1))
	return "#" + commands
}

func TestHandOver(t *testing.T) {
	h := newHandOver(t)
	h.run("kubectl", "apply", "--filename=git", "--filename=only-in-cluster.yaml")
	const source = `clone-source: ""`
	// want has the labels that an object is left with, or nil if it is not to be touched.
	want := map[string]map[string]string{}
	for _, o := range []struct {
		id, policy, rule string
		more             []string
		left             map[string]string
	}{
		{"ConfigMap/red/limits", "mixed", "/limits", nil, map[string]string{}},
		{"ConfigMap/blue/limits", "mixed", "/limits", nil, map[string]string{}},
		{"ConfigMap/red/trust", "mixed", "/trust", []string{source}, map[string]string{kyvernoLabel + "clone-source": ""}},
		{"ConfigMap/blue/trust-copy", "copier", "/copy", []string{source, "source-uid: s"}, nil},
		{"Secret/red/pull", "tenant", "/copies", []string{"source-uid: s", "source-kind: Secret"}, map[string]string{}},
		{"ConfigMap/red/local", "tenant", "red/local", nil, map[string]string{}},
		{"ConfigMap/red/audit", "tenant", "red/audit", nil, nil},
		{"ConfigMap/blue/local", "tenant", "blue/local", nil, nil},
		{"ConfigMap/red/gateway", "tenant", "", nil, map[string]string{}},
		{"ConfigMap/blue/gateway", "tenant", "", nil, map[string]string{}},
		{"ConfigMap/red/namesake", "tenant", "", nil, nil},
	} {
		require.Empty(t, h.generate(o.id, o.policy, o.rule, o.more...).stderr)
		want[o.id] = o.left
	}
	const long = "a-generating-policy-whose-name-is-longer-than-the-value-of-a-label-may-ever-be"
	assert.Contains(t, h.generate("ConfigMap/red/long", long, "").stderr, "no more than 63", "Kyverno can create none of its objects")
	before, rulesBefore := h.get("configmaps,secrets"), h.rules()

	got := h.adopt("git")
	require.Contains(t, got.stderr, "6 the same, 2 missing from the render, 1 extra, 0 changed", got.stdout)
	assert.Contains(t, got.stdout, "Secret/red/pull: made by policy tenant rule copies", "no Secret is in git, yet the dump has them")
	assert.Contains(t, got.stderr, "[autogen]")

	// A dump of every kind shows the same.
	computed := h.adopt("git", "computed.yaml")
	assert.Contains(t, computed.stderr, "kubectl api-resources")
	assert.Contains(t, computed.stderr, "6 the same, 2 missing from the render, 1 extra, 0 changed", computed.stdout)
	assert.NotContains(t, computed.stdout, "UpdateRequest")

	// Step 3 alone removes nothing.
	assert.Equal(t, 5, strings.Count(h.try("sh", "-c", step(got.stdout, 3)).stderr, "STOP"))
	assert.Equal(t, rulesBefore, h.rules())

	// A patch fails if the rules have moved since it read them.
	const stale = `jq() { command jq '.spec.rules|=reverse' | command jq "$@"; }` + "\n"
	policy := h.get("policies.kyverno.io")["Policy/red/tenant"]
	assert.NotEmpty(t, h.try("sh", "-c", stale+step(got.stdout, 1)).stderr)
	assert.Equal(t, policy, h.get("policies.kyverno.io")["Policy/red/tenant"])

	// Kyverno finishes its work only after step 2 has seen it.
	const finishing = `sleep() { if [ -e seen ]; then kubectl -n kyverno delete updaterequests --all; fi; touch seen; }` + "\n"
	steps := h.try("sh", "-ec", finishing+got.stdout)
	require.Equal(t, result{stdout: steps.stdout}, steps)
	assert.Empty(t, h.get("updaterequests"), "step 2 waited")

	wantRules := map[string]string{
		"ClusterPolicy//mixed": "team", "ClusterPolicy//copier": "copy", "Policy/red/tenant": "audit", "Policy/blue/tenant": "local",
		"NamespacedGeneratingPolicy/red/tenant": "",
	}
	assert.Equal(t, wantRules, h.rules())
	after := h.get("configmaps,secrets")
	for id, labels := range want {
		if labels == nil {
			assert.Equal(t, before[id], after[id], id)
		} else {
			assert.True(t, maps.Equal(labels, after[id].GetLabels()), "%s has %v", id, after[id].GetLabels())
		}
	}

	render := h.run("pregen", "render", "--drop-policies", "git")
	h.pipe(render, "kubectl", "apply", "--filename=-")
	h.pipe(render, "kubectl", "apply", "--server-side", "--force-conflicts", "--filename=-")
	assert.Equal(t, wantRules, h.rules())
	policies, after := h.get(policyKinds), h.get("configmaps,secrets")
	assert.Equal(t, "none", policies["ClusterPolicy//mixed"].GetAnnotations()["pod-policies.kyverno.io/autogen-controllers"])
	assert.Equal(t, true, field(policies["Policy/red/tenant"], "spec", "rules", 0, "generate", "synchronize"))
	assert.Contains(t, after["ConfigMap/red/trust"].GetLabels(), kyvernoLabel+"clone-source")
	assert.Contains(t, after, "ConfigMap/red/long")
	for id := range want {
		require.Contains(t, after, id)
		assert.Equal(t, before[id].GetUID(), after[id].GetUID(), id)
	}
}
