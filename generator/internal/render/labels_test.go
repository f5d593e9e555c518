package render_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatReliesOnKyvernosLabels(t *testing.T) {
	const policyName, managedBy = "generate.kyverno.io/policy-name", "app.kubernetes.io/managed-by"
	other := func(fields string) string {
		return "{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: other}, spec: {rules: [{name: v, validate: {message: m}, " + fields + "}]}}"
	}
	selecting := func(selector string) string {
		return "{apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: n}, spec: {podSelector: {" + selector + "}}}"
	}
	for document, relies := range map[string]bool{
		selecting("matchLabels: {" + policyName + ": p}"):                                       true,
		selecting("matchLabels: {" + policyName + ": stays-in-the-cluster}"):                    false,
		selecting("matchExpressions: [{key: " + policyName + ", operator: Exists}]"):            true,
		selecting("matchExpressions: [{key: " + policyName + ", operator: In, values: [x]}]"):   false,
		selecting("matchLabels: {generate.kyverno.io/rule-name: r}"):                            true,
		selecting("matchLabels: {" + managedBy + ": kyverno}"):                                  true,
		selecting("matchLabels: {" + managedBy + ": Helm, app.kubernetes.io/part-of: kyverno}"): false,

		other("exclude: {any: [{resources: {selector: {matchLabels: {" + policyName + ": '*'}}}}]}"):                                       true,
		other(`preconditions: {all: [{key: '{{request.object.metadata.labels."` + managedBy + `"}}', operator: Equals, value: kyverno}]}`): true,
		other("mutate: {patchStrategicMerge: {metadata: {labels: {(" + policyName + "): p}}}}"):                                            true,

		job("name: clean", "command: [kubectl, delete, cm, -l, '"+managedBy+"=kyverno']"):                                                                true,
		configMap("name: c, labels: {"+policyName+": p}", ""):                                                                                            false,
		clusterPolicy("sets", rule("r", onNamespaces, "apiVersion: v1, kind: ConfigMap, name: x, data: {metadata: {labels: {"+managedBy+": kyverno}}}")): false,
	} {
		policy := clusterPolicy("p", rule("r", onNamespaces, aConfigMap))
		assert.Equal(t, relies, strings.Contains(succeed(t, defaults, policy, namespace("a"), document).log, "[kyverno-labels]"), document)
		if relies {
			assert.Empty(t, succeed(t, defaults, document).log, "nothing is generated here")
		}
	}
}
