package diff_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/cli/diff"
	"github.com/pregen-dev/pregen/generator/internal/cli/inplace"
	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

func TestNoDiffHoldsASecret(t *testing.T) {
	const head = "apiVersion: v1\nmetadata:\n  name: a\n"
	known := []*object.Object{object.New(map[string]any{"apiVersion": "v1", "kind": "Secret", "stringData": map[string]any{"k": "new-sesame"}}, object.Origin{})}
	computed := object.New(map[string]any{"metadata": map[string]any{
		"labels": map[string]any{"pregen.dev/generated": "true"}, "annotations": map[string]any{"pregen.dev/rule": "r"},
	}}, object.Origin{})
	redactor := redact.New(cluster.NewKinds(nil, ""), known, map[*object.Object]redact.Taint{computed: redact.ReadSecret})
	for _, text := range []string{
		head + "kind: Secret\nstringData:\n  k: |\n    old-sesame\n    sesame\n",
		head + "kind: Secret\nstringData: {k: old-sesame}\n",
		head + "kind: Secret\nstringData: k:old-sesame\n",
		head + "  labels: {pregen.dev/generated: 'true'}\n  annotations: {pregen.dev/rule: r}\nkind: ConfigMap\ndata:\n  url: [db://user:old-sesame@host]\n",
		head + "kind: ConfigMap\nage: old\n# was new-sesame\nnew-sesame: 1\n",
		"apiVersion: kyverno.io/v1\nkind: Policy\nspec:\n  generate:\n    kind: Secret\n    data: {stringData: {k: sesame}}\n  age: old\n",
	} {
		diff := diff.Diff([]inplace.Change{{Name: "a.yaml", Before: []byte(text), After: []byte(strings.Replace(text, "old", "new", 1))}}, redactor, false)
		assert.Contains(t, diff, "(hidden")
		assert.NotContains(t, diff, "sesame")
	}
}

func TestDiff(t *testing.T) {
	changes := []inplace.Change{{Name: "a\x1b.yaml", Before: []byte("a: 1\r\n"), After: []byte("a: 2\r\n")}, {Name: "b.yaml", Before: []byte("b: 1\n")}}
	redactor := redact.New(cluster.NewKinds(nil, ""), nil, nil)
	assert.Equal(t, "--- a\\x1b.yaml\n+++ a\\x1b.yaml\n@@ -1 +1 @@\n-a: 1\r\n+a: 2\r\n--- b.yaml\n+++ /dev/null\n@@ -1 +0,0 @@\n-b: 1\n", diff.Diff(changes, redactor, false))
	assert.Contains(t, diff.Diff(changes, redactor, true), "\x1b[31m-b: 1\x1b[0m\n")
}
