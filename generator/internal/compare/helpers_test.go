package compare_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/compare"
	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/render"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// side is the input of one render.
type side struct {
	documents []string
	config    config.Config
	// unstable has, by kind, a field that a chart makes anew on each build.
	unstable map[string][]any
}

func of(documents ...string) side { return side{documents: documents} }

func (s side) state(t *testing.T) compare.State {
	t.Helper()
	loader := &load.Loader{Base: s.config, Stdin: strings.NewReader(strings.Join(s.documents, "\n---\n"))}
	files, errs := loader.Read([]string{load.Stdin}, object.Item)
	require.Empty(t, append(errs, files.Diagnostics()...))
	in, _ := loader.FromFiles(files, false)
	for _, o := range in.Items {
		if field, found := s.unstable[o.ID.Kind.Name]; found {
			o.Origin.Unstable = [][]any{field}
		}
	}
	result := render.Render(in)
	require.False(t, result.Fails(), result.Report().String())
	return compare.StateOf(result)
}

func changes(t *testing.T, base, head side) []compare.Change {
	t.Helper()
	found, _ := compare.States(base.state(t), head.state(t), false)
	return found
}

// fieldsOf spells each field of the changes as path: before -> after.
func fieldsOf(t *testing.T, changes []compare.Change) (lines []string) {
	t.Helper()
	for _, change := range changes {
		lines = append(lines, lists.Map(change.Fields, func(f compare.Field) string {
			return f.Path + ": " + asJSON(t, f.Before) + " -> " + asJSON(t, f.After)
		})...)
	}
	return lines
}

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	require.NoError(t, err)
	return string(text)
}

func document(apiVersion, kind, metadata, rest string) string {
	return "{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {namespace: shop, " + metadata + "}, " + rest + "}"
}

func configMap(name, data string) string {
	return document("v1", "ConfigMap", "name: "+name, "data: {"+data+"}")
}

func secret(content string) string { return document("v1", "Secret", "name: db", content) }

func widget(spec string) string {
	return document("example.com/v1", "Widget", "name: w", "spec: {"+spec+"}")
}

func job(metadata, container string) string {
	return document("batch/v1", "Job", metadata, "spec: {template: {spec: {containers: [{name: main, "+container+"}]}}}")
}

// policy makes a ConfigMap of each object of a kind.
func policy(kind, name, data string) string {
	return `{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p, annotations: {config.kubernetes.io/local-config: "true"}},
  spec: {rules: [{name: ` + name + `, match: {any: [{resources: {kinds: [` + kind + `]}}]},
  generate: {apiVersion: v1, kind: ConfigMap, name: made, namespace: shop, data: {` + data + `}}}]}}`
}
