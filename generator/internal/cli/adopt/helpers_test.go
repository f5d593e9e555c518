package adopt_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/cli"
)

type outcome struct {
	code           int
	stdout, stderr string
}

func pregen(stdin string, args ...string) outcome {
	var stdout, stderr strings.Builder
	code := cli.Run(args, strings.NewReader(stdin), &stdout, &stderr)
	return outcome{code, stdout.String(), stderr.String()}
}

var (
	quoted       = regexp.MustCompile(`'[^']*'|"'"`)
	shellActsOn  = regexp.MustCompile("[;&|<>$`'\"(){}!\\\\]")
	notPrintable = regexp.MustCompile(`[^\n\x20-\x7e]`)
)

// adopt runs the command, and holds all that it prints to be harmless even
// in a shell that knows no comments.
func adopt(t *testing.T, input, dump []string, flags ...string) outcome {
	t.Helper()
	file := filepath.Join(t.TempDir(), "live.yaml")
	require.NoError(t, os.WriteFile(file, []byte(strings.Join(dump, "\n---\n")), 0o600))
	got := pregen(strings.Join(input, "\n---\n"), append([]string{"adopt", "--live", file, "-"}, flags...)...)
	require.NotEmpty(t, got.stdout, got.stderr)
	assert.NotRegexp(t, notPrintable, got.stdout)
	for line := range strings.Lines(got.stdout) {
		if strings.HasPrefix(line, "#") {
			assert.NotRegexp(t, shellActsOn, quoted.ReplaceAllString(line, ""))
		}
	}
	return got
}

func document(apiVersion, kind, metadata, fields string) string {
	return fmt.Sprintf("apiVersion: %s\nkind: %s\nmetadata: {%s}\n%s", apiVersion, kind, metadata, fields)
}

func namespace(name string) string { return document("v1", "Namespace", "name: "+name, "") }

func account(ns string) string {
	return document("v1", "ServiceAccount", "name: app, namespace: "+ns, "")
}

// classic is a ClusterPolicy or, with a namespace in its metadata, a Policy.
func classic(metadata string, rules ...string) string {
	kind := "ClusterPolicy"
	if strings.Contains(metadata, "namespace:") {
		kind = "Policy"
	}
	return document("kyverno.io/v1", kind, metadata, "spec: {rules: ["+strings.Join(rules, ", ")+"]}")
}

func generating(name, trigger, generate string) string {
	return fmt.Sprintf("{name: %q, match: {any: [{resources: {kinds: [%s]}}]}, generate: {synchronize: true, %s}}", name, trigger, generate)
}

// perNamespace is a rule that gives each Namespace a ConfigMap of the rule's name.
func perNamespace(name string) string {
	return generating(name, "Namespace", `apiVersion: v1, kind: ConfigMap, name: `+name+`, namespace: "{{request.object.metadata.name}}", data: {}`)
}

// perAccount is a rule that makes a ConfigMap of its name for a ServiceAccount.
func perAccount(name, ns string) string {
	return generating(name, "ServiceAccount", `apiVersion: v1, kind: ConfigMap, name: `+name+`, namespace: `+ns+`, data: {}`)
}

const validating = `{name: check, validate: {message: no}}`

// cel is a GeneratingPolicy or a namespaced one. It makes a ConfigMap beside each ServiceAccount.
func cel(metadata, makes string, synchronize bool) string {
	kind := "GeneratingPolicy"
	if strings.Contains(metadata, "namespace:") {
		kind = "NamespacedGeneratingPolicy"
	}
	return document("policies.kyverno.io/v1", kind, metadata, fmt.Sprintf(`spec:
  evaluation: {synchronize: {enabled: %t}}
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [serviceaccounts]}]}
  generate:
  - template:
      interpolate: cel
      value: "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s, namespace: '(( object.metadata.namespace ))'}}"`, synchronize, makes))
}

// by spells Kyverno's labels for "POLICY", "POLICY/RULE" or "NAMESPACE/POLICY/RULE".
func by(origin string) string {
	parts := strings.Split(origin, "/")
	if len(parts) == 1 {
		return fmt.Sprintf("labels: {generate.kyverno.io/policy-name: %q}", origin)
	}
	if len(parts) == 2 {
		parts = append([]string{""}, parts...)
	}
	return fmt.Sprintf("labels: {generate.kyverno.io/policy-namespace: %q, generate.kyverno.io/policy-name: %q, generate.kyverno.io/rule-name: %q}",
		parts[0], parts[1], parts[2])
}

// live is a ConfigMap that Kyverno generated.
func live(ns, name, origin string, fields ...string) string {
	return document("v1", "ConfigMap", fmt.Sprintf("namespace: %q, name: %q, %s", ns, name, by(origin)), strings.Join(fields, "\n"))
}

func emptyFile(t *testing.T) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "empty.yaml")
	require.NoError(t, os.WriteFile(file, nil, 0o600))
	return file
}
