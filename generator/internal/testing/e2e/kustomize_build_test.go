//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/load/build/kustomize"
)

// inProcess builds a folder with pregen's own kustomize, and returns the objects as a stream too.
func (w *workspace) inProcess(folder string, options build.Options) (build.Result, string) {
	w.t.Helper()
	dir, err := filepath.EvalSymlinks(w.dir)
	require.NoError(w.t, err)
	result := kustomize.Build(build.Open(dir, ".", options), folder, kustomize.Options{})
	var stream strings.Builder
	for _, o := range result.Objects {
		text, err := yaml.String(o.Node())
		require.NoError(w.t, err)
		stream.WriteString("---\n" + text)
	}
	return result, stream.String()
}

func kustomizeFixture() files {
	return files{
		"base/kustomization.yaml": "resources: [web.yaml, list.yaml, role.json]\nconfigMapGenerator: [{name: settings, literals: [a=1]}]\n",
		"base/web.yaml": `# A comment.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: &labels {app: web}
  annotations: {}
spec:
  selector: {matchLabels: *labels}
  template:
    metadata: {labels: {<<: *labels, tier: front}}
    spec:
      containers:
      - name: web
        image: web:1
        args: ["$(SERVICE)"]
        scalars: [no, 010, 1e3, 2020-01-01, ~, 12345678901]
        envFrom: [{configMapRef: {name: settings}}]
        command:
        - >
          one
            indented
          two
--- # The next.
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  note: |
    no line end`,
		"base/list.yaml": "apiVersion: v1\r\nkind: List\r\nitems:\r\n- {apiVersion: v1, kind: Namespace, metadata: {name: ns}}\r\n" +
			"- apiVersion: v1\r\n  kind: ServiceAccount\r\n  metadata: {name: sa}\r\n  note: >\r\n    one\r\n      indented\r\n    two\r\n",
		"base/role.json":           `{"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": "role"}}`,
		"extra/kustomization.yaml": "kind: Component\nnameSuffix: -x\nsecretGenerator: [{name: token, literals: [t=1]}]\npatches: [{path: p.yaml}]\n",
		"extra/p.yaml":             "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {paused: true}}",
		"app/merge.yaml":           "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: side, image: side}]}}}}",
		"app/ops.json":             `[{"op": "add", "path": "/metadata/annotations", "value": {"a": "b"}}]`,
		"app/a.env":                "B=2\n",
		"app/local.yaml":           "{apiVersion: v1, kind: ConfigMap, metadata: {name: local, annotations: {config.kubernetes.io/local-config: 'true'}}, data: {v: x}}",
		"app/copy.yaml":            "- {source: {name: local, fieldPath: data.v}, targets: [{select: {kind: Service}, fieldPaths: [spec.type], options: {create: true}}]}",
		"app/fields.yaml":          "namePrefix: [{kind: Service, path: spec/note}]",
		"app/patcher.yaml":         "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, path: merge.yaml}",
		"app/maps.yaml":            "{apiVersion: builtin, kind: ConfigMapGenerator, metadata: {name: m}, files: [a.env]}",
		"app/t/kustomization.yaml": "resources: [t.yaml]\npatches: [{target: {name: t}, patch: '- {op: add, path: /prefix, value: t-}'}]",
		"app/t/t.yaml":             "{apiVersion: builtin, kind: PrefixTransformer, metadata: {name: t}, fieldSpecs: [{path: metadata/name}]}",
		"app/fn.yaml":              "{apiVersion: x.dev/v1, kind: Fn, metadata: {name: fn, annotations: {config.kubernetes.io/function: 'exec: {path: ./fn}'}}}",
		"app/fn":                   "#!/bin/sh\nsed s/web:1/web:fn/\n",
		"app/values.yaml":          "a: file\nb: file\n",
		"app/charts/c/Chart.yaml":  "apiVersion: v2\nname: c\nversion: 1.0.0\n",
		"app/charts/c/values.yaml": "a: chart\nb: chart\nc: chart\n",
		"app/charts/c/templates/all.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}
data: {values: {{ toJson .Values | quote }}, namespace: {{ .Release.Namespace }}}
---
apiVersion: v1
kind: Pod
metadata: {name: {{ .Release.Name }}-hook, annotations: {helm.sh/hook: pre-install}}
`,
	}
}

func TestKustomizeInProcessEqualsTheProgram(t *testing.T) {
	const plugins = "generators: [maps.yaml]\ntransformers: [t, patcher.yaml, '{apiVersion: builtin, kind: SuffixTransformer, metadata: {name: s}, suffix: -s, fieldSpecs: [{path: metadata/name}]}']\n"
	for name, fields := range map[string]string{
		"plain":   "",
		"overlay": "namespace: prod\nnamePrefix: p-\nlabels: [{pairs: {a: b}}]\ncommonAnnotations: {c: d}\nimages: [{name: web, newTag: '2'}]\nreplicas: [{name: web, count: 3}]",
		"fifo":    "sortOptions: {order: fifo}\ncomponents: [../extra]\nconfigMapGenerator: [{name: z}]\nhelmCharts: [{name: c, releaseName: r}]",
		"patches": "patches:\n- path: merge.yaml\n- {path: ops.json, target: {kind: Service}}\n- patch: '{apiVersion: v1, kind: Namespace, metadata: {name: ns}, $patch: delete}'",
		"deprecated": "commonLabels: {a: b}\npatchesStrategicMerge: [merge.yaml]\npatchesJson6902: [{path: ops.json, target: {version: v1, kind: Service, name: web}}]\n" +
			"namePrefix: p-\nvars: [{name: SERVICE, objref: {apiVersion: v1, kind: Service, name: web}}]",
		"generators":     "generatorOptions: {annotations: {a: b}}\nconfigMapGenerator: [{name: settings, behavior: merge, envs: [a.env], files: [k=a.env, a.env]}]",
		"replacements":   "bases: [local.yaml]\nreplacements: [{path: copy.yaml}]",
		"configurations": "configurations: [fields.yaml]\nnamePrefix: p-",
		"plugins":        plugins,
		"function":       "transformers: [fn.yaml]",
		"metadata":       "buildMetadata: [originAnnotations, transformerAnnotations]\nbases: [local.yaml]\ncomponents: [../extra]\nhelmCharts: [{name: c}]\nnamePrefix: p-",
		"plugin origins": "buildMetadata: [originAnnotations]\n" + plugins,
		"charts": `namespace: prod
helmCharts:
- {name: c, releaseName: a, valuesFile: values.yaml, valuesInline: {a: inline, c: null}, skipHooks: true}
- {name: c, releaseName: b, valuesFile: values.yaml, valuesInline: {a: inline, c: inline}, valuesMerge: merge, namespace: own}
- {name: c, releaseName: c, valuesFile: values.yaml, valuesInline: {a: inline}, valuesMerge: replace}
- {name: c, releaseName: d, valuesInline: {a: inline, d: inline}, valuesMerge: merge}
- {name: c, valuesInline: {a: inline}, additionalValuesFiles: [values.yaml]}`,
		"chart generator": "generators: ['{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: g}, name: c, releaseName: g}']",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, kustomizeFixture())
			w.write(files{"app/kustomization.yaml": "resources: [../base]\n" + fields})
			before := w.snapshot()
			result, stream := w.inProcess("app", build.Options{AllowExec: true})
			require.Empty(t, result.Errors.String())
			assert.Equal(t, before, w.snapshot())
			want := parse(t, w.run("kustomize", "build", "--enable-helm", "--enable-alpha-plugins", "--enable-exec", "app"))
			assert.Equal(t, want, parse(t, stream).where(func(o object) bool { return o.GetAnnotations()["config.kubernetes.io/local-config"] == "" }))
			for _, o := range result.Objects {
				if o.ID.Kind.Name == "Deployment" {
					assert.Equal(t, "base/web.yaml:2", o.Place("").Location())
				}
			}
		})
	}
}

func TestKustomizeInProcessOrdersASOPSFileAsTheProgramDoes(t *testing.T) {
	w := newWorkspace(t, files{
		"kustomization.yaml": "resources: [s.yaml]",
		"s.yaml":             "kind: Secret\napiVersion: v1\nmetadata: {name: s}\nstringData: {name: x, k10: a, k9: no}\nsops: {mac: m}\n",
	})
	_, stream := w.inProcess(".", build.Options{})
	assert.Equal(t, "---\n"+w.kustomizeBuild("."), stream)
}

func TestKustomizeInProcessNamesAJobAsPrepareWould(t *testing.T) {
	job := "---\napiVersion: batch/v1\nkind: Job\nmetadata:\n  generateName: migrate-\nspec:\n  template:\n    spec:\n      containers: [{name: a, image: %s}]\n"
	for fields, jobs := range map[string]string{
		"namespace: a":                     fmt.Sprintf(job, "a"),
		"namePrefix: p-\nnameSuffix: -s\n": fmt.Sprintf(job, "a") + fmt.Sprintf(job, "b"),
	} {
		w := newWorkspace(t, files{"kustomization.yaml": "resources: [jobs.yaml]\n" + fields, "jobs.yaml": jobs})
		_, stream := w.inProcess(".", build.Options{})
		w.run("pregen", "prepare", ".")
		want := parse(t, w.pipe(w.kustomizeBuild("."), "pregen"))
		require.NotEmpty(t, want)
		assert.Equal(t, want, parse(t, w.pipe(stream, "pregen")))
	}
}

func TestKustomizeInProcessFetchesGitBasesOnce(t *testing.T) {
	const configMap = "{apiVersion: v1, kind: ConfigMap, metadata: {name: %s}}"
	served := newWorkspace(t, files{"outside.yaml": fmt.Sprintf(configMap, "outside")})
	far := served.in("org/far.git")
	far.write(files{
		"base/kustomization.yaml": "resources: [../common]\nnamePrefix: far-", "common/kustomization.yaml": "resources: [a.yaml]", "common/a.yaml": fmt.Sprintf(configMap, "a"),
		"part/kustomization.yaml": "kind: Component\nnameSuffix: -part",
		"up/kustomization.yaml":   "resources: [../..]", "link/kustomization.yaml": "resources: [a.yaml]",
		"runs/kustomization.yaml": "generators: [fn.yaml]",
		"runs/fn.yaml":            "{apiVersion: x.dev/v1, kind: Fn, metadata: {name: fn, annotations: {config.kubernetes.io/function: 'exec: {path: cat}'}}}",
	})
	require.NoError(t, os.Symlink(served.path("outside.yaml"), far.path("link/a.yaml")))
	far.commit()
	git, err := exec.LookPath("git")
	require.NoError(t, err)
	var requests atomic.Int32
	backend := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + served.dir, "GIT_HTTP_EXPORT_ALL=1"}, Stderr: new(strings.Builder)}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if requests.Add(1); strings.Contains(r.URL.Path, "private") {
			w.Header().Set("WWW-Authenticate", "Basic")
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		backend.ServeHTTP(w, r)
	}))
	defer server.Close()
	address, options := server.URL+"/org/far.git", build.Options{Remote: true, AllowExec: true, Cache: t.TempDir()}

	w := newWorkspace(t, files{"kustomization.yaml": fmt.Sprintf("buildMetadata: [originAnnotations]\nresources: ['%s//base?ref=main']\ncomponents: ['%[1]s/part?ref=main']", address)})
	want := parse(t, w.kustomizeBuild("."))
	for run := range 2 {
		requests.Store(0)
		result, stream := w.inProcess(".", options)
		require.Empty(t, result.Errors.String())
		assert.Equal(t, want, parse(t, stream))
		assert.Equal(t, strings.TrimPrefix(address, "http://")+"@main/common/a.yaml", result.Objects[0].Origin.File)
		assert.Equal(t, run == 0, requests.Load() > 0)
	}
	result, _ := w.inProcess(".", build.Options{Cache: options.Cache})
	assert.Empty(t, result.Objects)
	assert.Contains(t, result.Errors.String(), "--remote")
	assert.Zero(t, requests.Load())

	for entry, cause := range map[string]string{
		address + "//up":                 "lies outside the repository",
		address + "//link":               "lies outside the repository",
		address + "//../..":              "no such folder",
		address + "//runs":               "runs a program for a remote base",
		address + "//base?ref=none":      "cannot be fetched",
		server.URL + "/org/private.git":  "cannot be fetched",
		"file://" + far.dir + "//common": "no address that pregen fetches",
		strings.Replace(server.URL, "://", "://me:hunter2@", 1) + "/org/private.git": "cannot be fetched",
	} {
		w.write(files{"kustomization.yaml": "resources: ['" + entry + "']"})
		result, _ := w.inProcess(".", options)
		assert.Empty(t, result.Objects, entry)
		assert.Contains(t, result.Errors.String(), cause)
		assert.NotContains(t, result.Errors.String(), options.Cache)
		assert.NotContains(t, result.Errors.String(), "hunter2")
	}
}
