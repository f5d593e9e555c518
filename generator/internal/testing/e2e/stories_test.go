//go:build e2e

package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A story is a folder in testdata. The names of its namespaces start with "demo", and each sorts before the
// files with objects in it, as kubectl needs.
type story struct {
	name string
	want []string // a pattern for the id of each Job and each generated object, sorted
}

var stories = []story{
	{"fan-out", []string{
		"ConfigMap/demo-blue/ca", "ConfigMap/demo-blue/team", "ConfigMap/demo-green/ca", "ConfigMap/demo-green/team",
		"NetworkPolicy/demo-blue/deny-ingress", "NetworkPolicy/demo-green/deny-ingress",
	}},
	{"generate-name", []string{"Job/demo/migrate-" + anyHash}},
	{"job-per-rollout", []string{"Job/demo/warm-cache-[0-9]{10}-" + anyHash}},
	{"leftovers", []string{"ConfigMap/demo/backup-report", "ConfigMap/demo/digest-report"}},
	{"stable-output", []string{"Deployment/demo/agent"}},
	{"pull-secret", []string{"Secret/demo-blue/registry", "Secret/demo-green/registry"}},
}

func (s story) check(t *testing.T, all objects, namespace string) {
	t.Helper()
	made := all.where(func(o object) bool { return o.GetKind() == "Job" || isGenerated(o) })
	assert.Regexp(t, "^"+strings.ReplaceAll(strings.Join(s.want, " "), "demo", namespace)+"$", strings.Join(made.ids(), " "))
}

func storyFiles(t *testing.T, name string) files {
	t.Helper()
	content := files{}
	folder := os.DirFS(filepath.Join("testdata", name))
	names, err := fs.Glob(folder, "*.yaml")
	require.NoError(t, err)
	require.NotEmpty(t, names, "testdata/%s", name)
	for _, name := range names {
		text, err := fs.ReadFile(folder, name)
		require.NoError(t, err)
		content[name] = string(text)
	}
	return content
}

// storyPackage returns a story as a kpt package that runs pregen.
func storyPackage(t *testing.T, name string) *workspace {
	t.Helper()
	w := newWorkspace(t, storyFiles(t, name))
	w.write(files{"Kptfile": kptfile("app", execPregen)})
	return w
}

// storyKustomization returns a story as a kustomization that has the function as its transformer.
func storyKustomization(t *testing.T, name, function string) *workspace {
	t.Helper()
	content := storyFiles(t, name)
	content["kustomization.yaml"] = "resources: [" + strings.Join(content.paths(), ", ") + "]\ntransformers: [pregen.yaml]\n"
	content["pregen.yaml"] = kustomizeFunction(function, "{}")
	return newWorkspace(t, content)
}

func (f files) stream() string {
	var documents []string
	for _, name := range f.paths() {
		documents = append(documents, f[name])
	}
	return strings.Join(documents, "---\n")
}

// renderStream is the result that the other hosts are compared with.
func renderStream(t *testing.T, stream string) objects {
	t.Helper()
	return parse(t, newWorkspace(t, nil).pipe(stream, "pregen"))
}

// applied returns what an applier sends to the cluster.
func (all objects) applied() objects {
	return all.where(func(o object) bool { return o.GetAnnotations()["config.kubernetes.io/local-config"] != "true" })
}

func TestStoriesGiveTheSameObjectsUnderEveryHost(t *testing.T) {
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			stream := renderStream(t, storyFiles(t, s.name).stream())
			s.check(t, stream, "demo")

			t.Run("kpt", func(t *testing.T) {
				w := storyPackage(t, s.name)
				w.kptRender()
				assert.Equal(t, stream.byID(t), w.objects().applied().byID(t))
			})
			t.Run("kustomize", func(t *testing.T) {
				built := storyKustomization(t, s.name, execFunction).kustomizeBuild(".")
				assert.Equal(t, stream.byID(t), parse(t, built).byID(t))
			})
		})
	}
}

func TestRenderWriteAgreesWithKpt(t *testing.T) {
	byPath := func(w *workspace) map[string]objects {
		all := map[string]objects{}
		for name, text := range w.snapshot() {
			all[name] = parse(w.t, text)
		}
		return all
	}
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			byKpt, byPregen := storyPackage(t, s.name), storyPackage(t, s.name)
			assert.Equal(t, 1, byPregen.try("pregen", "render", "--check", ".").code)

			byKpt.kptRender()
			byPregen.run("pregen", "render", "--write", ".")
			assert.Equal(t, byPath(byKpt), byPath(byPregen))

			// A team may use both, so neither may undo the other's work.
			byKpt.run("pregen", "render", "--check", ".")
			written := byPregen.snapshot()
			byPregen.kptRender()
			assert.Equal(t, written, byPregen.snapshot())
		})
	}
}
