//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

const transformer = "transformers: [pregen.yaml]\n"

// overlay returns a base with the given files, and over it an overlay that runs pregen.
func overlay(t *testing.T, base files, fields string) *workspace {
	t.Helper()
	w := newWorkspace(t, files{
		"base/kustomization.yaml":    "resources: [" + strings.Join(base.paths(), ", ") + "]\n",
		"base/pregen.yaml":           kustomizeFunction(execFunction, "{}"),
		"overlay/kustomization.yaml": "resources: [../base]\n" + transformer + fields,
		"overlay/pregen.yaml":        kustomizeFunction(execFunction, "{}"),
	})
	w.in("base").write(base)
	return w
}

func (w *workspace) addToBase(fields string) {
	w.t.Helper()
	w.write(files{"base/kustomization.yaml": w.read("base/kustomization.yaml") + fields})
}

func (w *workspace) builtOverlay() objects {
	w.t.Helper()
	return parse(w.t, w.kustomizeBuild("overlay"))
}

func TestKustomizeOverlayTextJoinsThePrefix(t *testing.T) {
	for fields, prefix := range map[string]string{
		"namePrefix: prod-":                  "prod-migrate-",
		"nameSuffix: -v2":                    "migrate-v2-",
		"namePrefix: prod-\nnameSuffix: -v2": "prod-migrate-v2-",
	} {
		t.Run(prefix, func(t *testing.T) {
			source := storyFiles(t, "generate-name")
			want := renderStream(t, strings.ReplaceAll(source["job.yaml"], "migrate-", prefix)).only(t, "Job")
			assert.Regexp(t, hashed(prefix), want.GetName())

			w := overlay(t, source, fields)
			assert.Equal(t, want, w.builtOverlay().only(t, "Job"))
			w.addToBase(transformer)
			assert.Equal(t, want, w.builtOverlay().only(t, "Job"), "with pregen in the base too")
		})
	}
}

func TestKustomizeOverlayImageRenamesAJobThatTheBaseNamed(t *testing.T) {
	source := storyFiles(t, "generate-name")
	w := overlay(t, source, "images: [{name: example.com/migrate, newTag: v2}]")
	w.addToBase(transformer)

	want := renderStream(t, strings.Replace(source["job.yaml"], "migrate:v1", "migrate:v2", 1)).only(t, "Job")
	assert.Equal(t, want, w.builtOverlay().only(t, "Job"))
}

// kustomize suffixes generated ConfigMaps and Secrets, and edits the template to match, after pregen has run.
func TestKustomizeGeneratorContentRenamesTheJobThatReadsIt(t *testing.T) {
	const job = `apiVersion: batch/v1
kind: Job
metadata:
  name: load-
spec:
  template:
    spec:
      containers:
      - name: load
        image: example.com/load:v1
        envFrom:
        - configMapRef: {name: settings}
        - secretRef: {name: login}
`
	for name, fields := range map[string]string{"plain": "", "renamed": "namePrefix: prod-\nnameSuffix: -v2\nnamespace: demo\n"} {
		t.Run(name, func(t *testing.T) {
			w := overlay(t, files{"job.yaml": job}, fields)
			w.addToBase(`configMapGenerator:
- {name: settings, literals: [BATCH=100]}
- {name: unread, literals: [COLOR=red]}
secretGenerator:
- {name: login, literals: [USER=first]}
`)
			built := w.builtOverlay()
			last := built.only(t, "Job")
			assert.Contains(t, built.ids(), "ConfigMap/"+last.GetNamespace()+"/"+containerField(last, "envFrom", 0, "configMapRef", "name").(string))
			assert.Equal(t, built.only(t, "Secret").GetName(), containerField(last, "envFrom", 1, "secretRef", "name"))

			w.edit("base/kustomization.yaml", "COLOR=red", "COLOR=blue")
			assert.Equal(t, last, w.builtOverlay().only(t, "Job"))

			for before, after := range map[string]string{"BATCH=100": "BATCH=250", "USER=first": "USER=second"} {
				w.edit("base/kustomization.yaml", before, after)
				next := w.builtOverlay().only(t, "Job")
				assert.NotEqual(t, field(last, "spec"), field(next, "spec"), after)
				assert.NotEqual(t, last.GetName(), next.GetName(), after)
				last = next
			}
		})
	}
}

func TestKustomizeOverlayDoesNotRepeatTheOutputOfItsBase(t *testing.T) {
	source := storyFiles(t, "fan-out")
	w := overlay(t, source, "")
	w.addToBase(transformer)
	source["red.yaml"] = strings.ReplaceAll(source["blue.yaml"], "blue", "red")
	w.write(files{"overlay/red.yaml": source["red.yaml"]})
	w.edit("overlay/kustomization.yaml", "../base", "../base, red.yaml")

	assert.Equal(t, renderStream(t, source.stream()).byID(t), w.builtOverlay().byID(t))
}

func TestKustomizeCloneFindsAPrefixedSource(t *testing.T) {
	w := overlay(t, storyFiles(t, "pull-secret"), "namePrefix: prod-")
	assert.Equal(t, []string{"Secret/demo-blue/registry", "Secret/demo-green/registry"}, w.builtOverlay().generated().ids())
}

// namelessJob is a Job that kustomize itself refuses to load.
func namelessJob(t *testing.T) string {
	t.Helper()
	job := strings.Replace(storyFiles(t, "generate-name")["job.yaml"], "  name: migrate-\n", "", 1)
	assert.Empty(t, parse(t, job).only(t, "Job").GetName())
	return job
}

func TestKustomizeGeneratorReadsANamelessJob(t *testing.T) {
	w := newWorkspace(t, files{
		"kustomization.yaml": "generators: [pregen.yaml]\n",
		"pregen.yaml":        kustomizeFunction(execFunction, "{sources: [jobs]}"),
		"jobs/migrate.yaml":  namelessJob(t),
	})
	assert.Equal(t, renderStream(t, namelessJob(t)), parse(t, w.kustomizeBuild(".")))
}

func TestKustomizeShowsWhyPregenFailed(t *testing.T) {
	w := storyKustomization(t, "fan-out", execFunction)
	w.edit("policy.yaml", "labels.team}}", "labels.squad}}")

	r := w.try("kustomize", "build", "--enable-alpha-plugins", "--enable-exec")
	assert.Equal(t, 1, r.code)
	assert.Empty(t, r.stdout)
	assert.Contains(t, r.stderr, "tenants")
	assert.Contains(t, r.stderr, "squad")
}
