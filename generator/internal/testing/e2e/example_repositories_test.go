//go:build e2e

package e2e

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestExampleRepositoriesEqualTheRealBuilds(t *testing.T) {
	for _, cluster := range []string{"staging", "prod"} {
		t.Run("flux/"+cluster, func(t *testing.T) {
			w := copyOfExample(t, "flux-repository")
			own, piped := w.renderedApps(cluster), map[string]objects{}
			var committed, generated objects
			for _, app := range []struct{ name, file, path string }{
				{"flux-system", "flux-system/gotk-sync.yaml", "clusters/" + cluster},
				{"platform", "apps.yaml", "platform"},
				{"blog", "apps.yaml", "apps/blog"},
				{"shop", "apps.yaml", "apps/shop/" + cluster},
				{"generated", "generated.yaml", "generated/" + cluster},
			} {
				built := w.run("flux", "build", "kustomization", app.name, "--dry-run",
					"--kustomization-file", path.Join("clusters", cluster, app.file), "--path", app.path)
				if app.name == "generated" {
					committed = withoutFluxLabels(parse(t, built))
					continue
				}
				piped[app.name] = withoutFluxLabels(w.filtered(built, "--policies", "platform/policy.yaml"))
				generated = append(generated, piped[app.name].generated()...)
			}
			assertSameApps(t, piped, own, "smoke-test-web-")
			assert.Equal(t, generated.byID(t), committed.byID(t), "what Flux applies from generated/")
		})

		t.Run("argocd/"+cluster, func(t *testing.T) {
			w := copyOfExample(t, "argocd-repository")
			own := w.renderedApps(cluster, "--drop-policies")
			w.run("pregen", "prepare", ".")

			piped := map[string]objects{"root": parse(t, w.read("bootstrap/"+cluster+".yaml"))}
			type app struct{ name, path, flags string }
			apps := []app{{"cluster", "clusters/" + cluster, ""}, {"platform", "platform", "--drop-policies --allow no-trigger"}}
			// As the ApplicationSet does, with its destination and CreateNamespace=true.
			folders, err := filepath.Glob(w.path("apps/*/" + cluster))
			require.NoError(t, err)
			for _, folder := range folders {
				name := filepath.Base(filepath.Dir(folder))
				apps = append(apps, app{name, path.Join("apps", name, cluster), "--policies platform --assume-namespaces " + name})
			}
			for _, app := range apps {
				built := w.in(app.path).kustomizeAnyFolder(app.name)
				if all := w.filtered(built, strings.Fields(app.flags)...); len(all) > 0 {
					piped[app.name] = all
				}
			}
			assertSameApps(t, piped, own, "migrate-")
		})
	}
}

// renderedApps returns pregen's own build of a cluster, without the apps that have no objects.
func (w *workspace) renderedApps(cluster string, flags ...string) map[string]objects {
	w.t.Helper()
	out := newWorkspace(w.t, nil)
	w.run("pregen", append([]string{"render", ".", "--strict", "--cluster", cluster, "--out", out.dir}, flags...)...)
	entries, err := os.ReadDir(out.path(cluster))
	require.NoError(w.t, err)
	apps := map[string]objects{}
	for _, entry := range entries {
		if !entry.IsDir() {
			continue
		}
		if held := out.in(path.Join(cluster, entry.Name())).objects(); len(held) > 0 {
			apps[entry.Name()] = held
		}
	}
	return apps
}

// filtered pipes a build through pregen. A rule from --policies is marked as such, and one from another app is not, so that mark goes.
func (w *workspace) filtered(built string, flags ...string) objects {
	w.t.Helper()
	rendered := w.pipe(built, "pregen", append(flags, "--strict")...)
	return parse(w.t, strings.ReplaceAll(rendered, "pregen.dev/rule: policies:", "pregen.dev/rule: "))
}

// kustomizeAnyFolder gives a plain folder a kustomization first. One with a Deployment gets the namespace, as from an Application's destination.
func (w *workspace) kustomizeAnyFolder(namespace string) string {
	w.t.Helper()
	if !slices.Contains(w.snapshot().paths(), "kustomization.yaml") {
		args := []string{"create", "--autodetect"}
		if len(w.objects().ofKind("Deployment")) > 0 {
			args = append(args, "--namespace", namespace)
		}
		w.run("kustomize", args...)
	}
	return w.run("kustomize", "build", ".")
}

// withoutFluxLabels removes the labels that Flux adds as it applies, which pregen's output leaves to it.
func withoutFluxLabels(all objects) objects {
	for _, o := range all {
		for _, key := range []string{"name", "namespace"} {
			unstructured.RemoveNestedField(o.Object, "metadata", "labels", "kustomize.toolkit.fluxcd.io/"+key)
		}
		if len(o.GetLabels()) == 0 {
			o.SetLabels(nil)
		}
	}
	return all
}

func assertSameApps(t *testing.T, piped, own map[string]objects, jobPrefix string) {
	t.Helper()
	name := own["shop"].only(t, "Job").GetName()
	assert.Regexp(t, hashed(jobPrefix), name)
	assert.Equal(t, piped["shop"].only(t, "Job").GetName(), name)
	assert.Len(t, own, len(piped))
	for app, all := range piped {
		assert.Equal(t, all.byID(t), own[app].byID(t), app)
	}
}
