package cli_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	k8syaml "k8s.io/apimachinery/pkg/util/yaml"
)

var awkwardTexts = []string{
	"no", "On", "y", "~", "null", "", "0440", "0o17", "0x1F", "1e3", "1_000", "12:30:45", ".inf", "2024-01-02", "<<", "=",
	"a: b", "- a", "[a", "{a: b}", "a #b", "#a", "*a", "&a b", "!!binary a", "? a", "|", ">-", "%a", "@a", "'", `"`, `\n`, "---", "...",
	"a\n---\napiVersion: v1\nkind: Secret\n", "a\nkind: Secret", "\na", " a\nb", "a \n\n", "\ta\n", "a\r\nb", " a ", "../../a",
	"\x1b[2J", "\x00", "a\u0085b", "a\u2028b", "\u00a0a", "\ufeffa", "grüße 日本 🙂",
}

func namespaceWithNote(t *testing.T, notes map[string]string) string {
	t.Helper()
	text, err := json.Marshal(map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": "shop", "annotations": notes}})
	require.NoError(t, err)
	return string(text)
}

// dataForKubectl reads a file's one ConfigMap with kubectl's own decoder.
func dataForKubectl(t *testing.T, text string) map[string]any {
	t.Helper()
	decoder := k8syaml.NewYAMLToJSONDecoder(strings.NewReader(text))
	var configMap, second struct {
		Kind string
		Data map[string]any
	}
	require.NoError(t, decoder.Decode(&configMap))
	require.EqualError(t, decoder.Decode(&second), "EOF")
	require.Equal(t, "ConfigMap", configMap.Kind)
	return configMap.Data
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	notes, want := map[string]string{}, map[string]any{}
	var variables, placeholders string
	for i, text := range awkwardTexts {
		key := fmt.Sprint("note", i)
		notes[key], want[key] = text, text
		variables += fmt.Sprintf(`%s: "{{request.object.metadata.annotations.%[1]s}}", `, key)
		placeholders += fmt.Sprintf("          %s: (( object.metadata.annotations.%[1]s ))\n", key)
	}
	byCEL, _, _ := strings.Cut(generatingPolicy("namespaces", "1"), "  - expression:")
	for name, policy := range map[string]string{
		"variables": clusterPolicy("Namespace", "generate: {apiVersion: v1, kind: ConfigMap, namespace: shop, name: c, data: {data: {"+variables+"}}}"),
		"a CEL template": byCEL + `  - template:
      interpolate: cel
      value: |
        apiVersion: v1
        kind: ConfigMap
        metadata: {name: c, namespace: shop}
        data:
` + placeholders,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := folderWith(t, map[string]string{"namespace.json": namespaceWithNote(t, notes), "policy.yaml": policy})

			diff := pregenIn(t, dir, "render", "--check", ".")
			assert.Contains(t, diff.stdout, "+  note0: \"no\"\n")
			assert.NotRegexp(t, `[\x00\x1b\r\x{85}\x{2028}]`, diff.stdout+diff.stderr)

			written := pregenIn(t, dir, "render", "--write", ".")
			require.Zero(t, written.code, written.stderr)
			assert.Equal(t, want, dataForKubectl(t, filesIn(t, dir)["generated/shop/configmap_c.yaml"]))
			assert.Zero(t, pregenIn(t, dir, "render", "--check", ".").code)
		})
	}
}

const noteVariable = `"{{request.object.metadata.annotations.note}}"`

func TestRefusedNames(t *testing.T) {
	t.Parallel()
	for field, target := range map[string]string{
		"name":      "namespace: shop, name: " + noteVariable,
		"namespace": "name: c, namespace: " + noteVariable,
	} {
		for _, text := range []string{"..", "../../outside", "/outside", "a\nkind: Secret", "a\x1b[2J", strings.Repeat("a", 254)} {
			t.Run(fmt.Sprintf("%s %.20q", field, text), func(t *testing.T) {
				t.Parallel()
				files := map[string]string{
					"deep/app/namespace.json": namespaceWithNote(t, map[string]string{"note": text}),
					"deep/app/policy.yaml":    clusterPolicy("Namespace", "generate: {apiVersion: v1, kind: ConfigMap, data: {data: {a: b}}, "+target+"}"),
				}
				dir := folderWith(t, files)
				got := pregenIn(t, dir, "render", "--write", "deep/app")
				assert.Equal(t, 1, got.code)
				assert.Regexp(t, `\Aerror: [[:print:]]*the API server would refuse the `+field+` [[:print:]]*\n\z`, got.messages())
				assert.Equal(t, files, filesIn(t, dir))
			})
		}
	}
}

// The server takes nearly any text as a Role's name.
func TestNameCannotMoveFile(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, map[string]string{
		"namespace.json": namespaceWithNote(t, map[string]string{"note": "..\\..\\A: b\n\x1b"}),
		"policy.yaml":    clusterPolicy("Namespace", "generate: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, data: {rules: []}, namespace: shop, name: "+noteVariable+"}"),
	})
	got := pregenIn(t, dir, "render", "--write", ".")
	require.Zero(t, got.code, got.stderr)
	assert.Equal(t, []string{"generated/shop/role_.._.._a__b__.yaml", "namespace.json", "policy.yaml"}, slices.Sorted(maps.Keys(filesIn(t, dir))))

	explained := pregenIn(t, dir, "explain", ".")
	assert.Contains(t, explained.stdout, `A: b\n\x1b`)
	assert.NotContains(t, explained.stdout, "\x1b")
}
