package generator_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// awkward has what reading or editing changes in a node: a folded scalar, an anchor and a comment.
const awkward = `apiVersion: batch/v1
kind: Job
metadata: &shared
  name: m- # the prefix
spec:
  template:
    metadata: *shared
    text: >
      one
        indented
      two
`

func parse(t *testing.T, documents ...string) []*yaml.RNode {
	t.Helper()
	return lists.Map(documents, yaml.MustParse)
}

// dump spells every field of every node.
func dump(t *testing.T, objects []*yaml.RNode) string {
	t.Helper()
	text, err := json.Marshal(lists.Map(objects, (*yaml.RNode).YNode))
	require.NoError(t, err)
	return string(text)
}

func TestRenderChangesNoInput(t *testing.T) {
	for name, documents := range map[string][]string{"passes": {awkward, policy}, "fails": {awkward, awkward}} {
		t.Run(name, func(t *testing.T) {
			objects := parse(t, documents...)
			before := dump(t, objects)
			var renders sync.WaitGroup
			for range 2 {
				renders.Go(func() {
					rendered, _, err := generator.Render(objects, generator.Config{}, nil)
					assert.Equal(t, name == "fails", err != nil)
					for _, o := range rendered {
						assert.NoError(t, o.SetName("edited-by-the-caller"))
					}
				})
			}
			renders.Wait()
			assert.Equal(t, before, dump(t, objects))
		})
	}
}

func TestAnErrorWrapsItsDiagnostics(t *testing.T) {
	rendered, diagnostics, err := generator.Render(parse(t, strings.Split(app, "---")...), generator.Config{Strict: true}, nil)
	assert.Empty(t, rendered)
	var d generator.Diagnostic
	require.ErrorAs(t, err, &d)
	assert.Equal(t, []generator.Diagnostic{d}, diagnostics)
	assert.Equal(t, []any{generator.SeverityError, "ttl", "migrate-"}, []any{d.Severity, d.Code, d.Object.Name})
	assert.EqualError(t, err, "Job/shop/migrate-: spec.ttlSecondsAfterFinished: "+d.Cause+"; "+d.Cure+" [ttl]")
}

func TestBadArgumentsAreErrors(t *testing.T) {
	for want, objects := range map[string][]*yaml.RNode{
		"is no map": {yaml.NewScalarRNode("text")},
		"is nil":    {nil},
	} {
		_, _, err := generator.Render(objects, generator.Config{}, nil)
		require.ErrorContains(t, err, want)
	}
	_, _, err := generator.Render(nil, generator.Config{Allow: []string{"tll"}}, nil)
	require.ErrorContains(t, err, `did you mean "ttl"?`)
}

func TestFilesComeOnlyFromTheFS(t *testing.T) {
	onDisk := filepath.Join(t.TempDir(), "policy.yaml")
	require.NoError(t, os.WriteFile(onDisk, []byte(policy), 0o600))
	t.Chdir(filepath.Dir(onDisk))
	for _, path := range []string{"policy.yaml", onDisk, "../" + filepath.Base(filepath.Dir(onDisk)), "-"} {
		config := generator.Config{Policies: []string{path}}
		_, err := generator.Filter{Config: config}.Filter(nil)
		require.ErrorContains(t, err, "cannot be read", path)
		_, err = generator.Filter{Config: config, FS: fstest.MapFS{}}.Filter(nil)
		require.ErrorContains(t, err, "cannot be read", path)
	}
}

func TestAFilterRendersAFolderInPlace(t *testing.T) {
	folder := t.TempDir()
	render := func(namespace string) []string {
		text := policy + "---\n{apiVersion: v1, kind: Namespace, metadata: {name: " + namespace + "}}\n"
		require.NoError(t, os.WriteFile(filepath.Join(folder, "all.yaml"), []byte(text), 0o600))
		files := &kio.LocalPackageReadWriter{PackagePath: folder}
		require.NoError(t, kio.Pipeline{Inputs: []kio.Reader{files}, Filters: []kio.Filter{generator.Filter{}}, Outputs: []kio.Writer{files}}.Execute())
		generated, err := filepath.Glob(filepath.Join(folder, "generated", "*", "*"))
		require.NoError(t, err)
		return generated
	}
	for _, namespace := range []string{"shop", "blog"} {
		assert.Equal(t, []string{filepath.Join(folder, "generated", namespace, "serviceaccount_deployer.yaml")}, render(namespace))
	}
}
