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
					result, err := generator.Render(objects, generator.Config{}, nil)
					assert.Equal(t, name == "fails", err != nil)
					for _, o := range result.Objects {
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
	result, err := generator.Render(parse(t, strings.Split(app, "---")...), generator.Config{Strict: true}, nil)
	assert.Empty(t, result.Objects)
	var d generator.Diagnostic
	require.ErrorAs(t, err, &d)
	assert.Equal(t, []generator.Diagnostic{d}, result.Diagnostics)
	assert.Equal(t, []any{generator.SeverityError, "ttl", "migrate-"}, []any{d.Severity, d.Code, d.Object.Name})
	assert.EqualError(t, err, "Job/shop/migrate-: spec.ttlSecondsAfterFinished: "+d.Cause+"; "+d.Cure+" [ttl]")
}

func TestBadArgumentsAreErrors(t *testing.T) {
	for want, objects := range map[string][]*yaml.RNode{
		"index 0 is no map": {yaml.NewScalarRNode("text")},
		"index 1 is no map": {yaml.MustParse(namespace), nil},
		"has no apiVersion": parse(t, "{kind: Job, metadata: {generateName: m-}}"),
		"pass its items":    parse(t, "{apiVersion: v1, kind: List, items: []}"),
	} {
		_, err := generator.Render(objects, generator.Config{}, nil)
		require.ErrorContains(t, err, want)
	}
	_, err := generator.Render(nil, generator.Config{Allow: []string{"tll"}}, nil)
	require.ErrorContains(t, err, `did you mean "ttl"?`)
}

func TestFilesComeOnlyFromTheFS(t *testing.T) {
	onDisk := filepath.Join(t.TempDir(), "policy.yaml")
	require.NoError(t, os.WriteFile(onDisk, []byte(policy), 0o600))
	t.Chdir(filepath.Dir(onDisk))
	_, err := generator.Filter{Config: generator.Config{Policies: []string{"policy.yaml"}}, FS: os.DirFS(".")}.Filter(nil)
	require.NoError(t, err)
	for _, path := range []string{"policy.yaml", onDisk, "../" + filepath.Base(filepath.Dir(onDisk)), "-", ""} {
		config := generator.Config{Policies: []string{path}}
		_, err := generator.Filter{Config: config}.Filter(nil)
		require.Error(t, err, path)
		_, err = generator.Filter{Config: config, FS: fstest.MapFS{}}.Filter(nil)
		require.Error(t, err, path)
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

func TestAFilterTreatsAFolderAsTheCommandDoes(t *testing.T) {
	const head, foot = "# Copyright\n\n", "\n# The end\n"
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, fstest.MapFS{
		"pregen.yaml":   {Data: []byte("{apiVersion: pregen.dev/v1alpha1, kind: Pregen, metadata: {name: p}, spec: {context: [dump], jobs: {salt: two}}}")},
		"dump/all.yaml": {Data: []byte(namespace)},
		"policy.yaml":   {Data: []byte(policy)},
		"job.yaml":      {Data: []byte(head + "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: m-\n" + foot)},
	}))
	files := &kio.LocalPackageReadWriter{PackagePath: folder}
	require.NoError(t, kio.Pipeline{Inputs: []kio.Reader{files}, Filters: []kio.Filter{generator.Filter{FS: os.DirFS(folder)}}, Outputs: []kio.Writer{files}}.Execute())

	salted, err := generator.Render(parse(t, "{apiVersion: batch/v1, kind: Job, metadata: {name: m-}}"), generator.Config{Jobs: generator.JobsConfig{Salt: "two"}}, nil)
	require.NoError(t, err)
	job, err := os.ReadFile(filepath.Join(folder, "job.yaml"))
	require.NoError(t, err)
	assert.Equal(t, head+"apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: "+salted.Objects[0].GetName()+"\n  annotations:\n    pregen.dev/generate-name: m-\n"+foot, string(job))
	assert.NoDirExists(t, filepath.Join(folder, "generated"), "the dump triggers nothing")
}
