//go:build e2e

package e2e

import (
	"bytes"
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops/flux"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	model "github.com/pregen-dev/pregen/generator/internal/object"
)

// fluxApp follows the folder cluster, and returns the app called web, which must be built.
func (w *workspace) fluxApp() *gitops.App {
	w.t.Helper()
	dir, err := filepath.EvalSymlinks(w.dir)
	require.NoError(w.t, err)
	follower := gitops.Follower{Repository: build.Open(dir, ".", build.Options{}), Appliers: []gitops.Applier{flux.Applier}}
	for _, app := range follower.Follow(config.Cluster{Root: &config.App{Path: "cluster"}}) {
		if app.Name == "web" {
			require.Empty(w.t, app.Errors.String())
			return app
		}
	}
	require.FailNow(w.t, "no app is called web")
	return nil
}

func fluxStream(t *testing.T, all []*model.Object) string {
	t.Helper()
	var stream bytes.Buffer
	require.NoError(t, manifest.WriteStream(&stream, all))
	return stream.String()
}

// fluxBuild is the real build of a folder, for a Kustomization with more fields in its spec.
func (w *workspace) fluxBuild(folder, spec string) map[string]any {
	w.t.Helper()
	w.write(files{"sync.yaml": fluxSync(spec)})
	return parse(w.t, w.run("flux", "build", "kustomization", "web", "--dry-run", "--path", folder, "--kustomization-file", "sync.yaml")).byID(w.t)
}

func fluxSync(spec string) string {
	return `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: web, namespace: flux-system}
spec:
  path: ./web
  sourceRef: {kind: GitRepository, name: flux-system}
  ` + spec + "\n"
}

const fluxDeployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {team: own}}
spec:
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - {name: web, image: "web:1", envFrom: [{configMapRef: {name: env}}]}
`

const fluxVariableUses = `apiVersion: example.com/v1
kind: Sample
metadata: {name: "${NAME}", namespace: shop}
spec:
  number: "${N}"
  quoted: ${Q}${N}${Q}
  old: ["${YES}", "${OCTAL}", "${LIST}", "yes", "${EMPTY}"]
  ${NAME}-key: ${NONE:=a default with blanks that is long enough to be folded over more than one line of YAML}
  forms: ${NAME^^} ${NAME:1:2} ${#NAME} ${NAME/e/a} ${NONE:-${NAME}} ${LINES}
  escapes: $${NAME} $$ $NAME $(NAME) ${DOLLAR}
  special: "@${NAME}: it's ${N}"
  script: |
    echo "${NAME}" $${HOME}
    echo ${Q}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: exempt, namespace: shop, annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}}
data: {a: "${NAME} $${NAME}"}
`

const fluxInlineVariables = `NAME: web, "N": "568", Q: '"', "YES": "yes", OCTAL: "010", LIST: "[a, b]", EMPTY: "", LINES: "a\nb", DOLLAR: "$${N}${N}"`

func TestFluxKustomizationEqualsFluxBuild(t *testing.T) {
	const own = "{namespace: own, namePrefix: own-, resources: [web.yaml], configMapGenerator: [{name: env, literals: [A=b]}], images: [{name: web, newTag: '2'}]}"
	for name, c := range map[string]struct {
		spec  string
		files files
	}{
		"a generated kustomization": {files: files{
			"web/.hidden/a.yml": "{apiVersion: v1, kind: Namespace, metadata: {name: a}}", "web/b.json": "{}", "web/empty.yaml": "# nothing\n",
			"web/sub/kustomization.yaml": "{nameSuffix: -sub, resources: [../../outside.yaml]}", "web/sub/unused.yaml": "a: b", "outside.yaml": fluxDeployment,
			"web/.sourceignore": "values.yaml", "web/values.yaml": "a: b",
		}},
		"targetNamespace": {spec: "targetNamespace: shop", files: files{
			"web/more.yaml": "{apiVersion: v1, kind: Namespace, metadata: {name: a}}\n---\n{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: p}}",
		}},
		"all edits": {files: files{
			"web/kustomization.yaml":  own,
			"part/kustomization.yaml": "{apiVersion: kustomize.config.k8s.io/v1alpha1, kind: Component, replicas: [{name: web, count: 3}]}",
		}, spec: `targetNamespace: shop
  namePrefix: a-
  nameSuffix: -z
  components: [../part, ../gone]
  ignoreMissingComponents: true
  images: [{name: web, newName: mirror/web}]
  commonMetadata: {labels: {team: common}, annotations: {note: a}}
  patches:
  - target: {kind: Deployment, name: web}
    patch: '[{"op": "add", "path": "/spec/paused", "value": true}]'
  - patch: '{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {template: {spec: {containers: [{name: web, tty: true}]}}}}'`},
		"variables": {files: files{"web/uses.yaml": fluxVariableUses},
			spec: "commonMetadata: {annotations: {note: '${NAME}'}}\n  postBuild: {substitute: {" + fluxInlineVariables + "}}"},
		"no variables": {spec: "postBuild: {}", files: files{"web/uses.yaml": fluxVariableUses}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorkspace(t, files{"cluster/web.yaml": fluxSync(c.spec), "web/web.yaml": fluxDeployment})
			w.write(c.files)
			app := w.fluxApp()
			if app.Applied == nil {
				app.Applied = app.Objects
			}
			applied := parse(t, fluxStream(t, app.Applied))
			for _, o := range applied {
				labels := maps.Clone(app.Labels)
				maps.Copy(labels, o.GetLabels())
				o.SetLabels(labels)
			}
			assert.Equal(t, w.fluxBuild("web", c.spec), applied.byID(t))
		})
	}
}

func TestFluxGivesTheSameForTheOutputAsForTheSource(t *testing.T) {
	w := newWorkspace(t, files{
		"cluster/web.yaml":    fluxSync("postBuild: {substitute: {" + fluxInlineVariables + "}, substituteFrom: [{kind: Secret, name: s}]}"),
		"cluster/secret.yaml": "{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: flux-system}, stringData: {PIN: 'ENC[x]'}}",
		"web/uses.yaml":       fluxVariableUses,
		"web/secret.yaml":     `{apiVersion: example.com/v1, kind: Sample, metadata: {name: pin}, spec: ["${PIN}", "${Q}${PIN}${Q}", "${NAME}-${PIN:=0}"]}`,
	})
	output := fluxStream(t, w.fluxApp().Objects)
	assert.Contains(t, output, "web-${PIN:=0}")
	w.write(files{"output/all.yaml": output})
	// A dry run reads no Secret, so its value is given inline.
	inCluster := "postBuild: {substitute: {PIN: '1234', " + fluxInlineVariables + "}}"
	assert.Equal(t, w.fluxBuild("web", inCluster), w.fluxBuild("output", inCluster))
}

func TestFluxHelmReleaseEqualsHelmTemplate(t *testing.T) {
	const chart = "chart: {spec: {chart: ./charts/web, sourceRef: {kind: GitRepository, name: flux-system}}}"
	for name, c := range map[string]struct{ spec, args, kustomization, warning string }{
		"defaults":     {spec: chart, args: "web charts/web -n apps --include-crds --skip-tests"},
		"a HelmChart":  {spec: "chartRef: {kind: HelmChart, name: web}, releaseName: own", args: "own charts/web -n apps --include-crds --skip-tests"},
		"what is left": {spec: chart + ", targetNamespace: shop, install: {crds: Skip}, test: {enable: true}", args: "shop-web charts/web -n shop"},
		"no hooks":     {spec: chart + ", install: {disableHooks: true}", args: "web charts/web -n apps --include-crds --no-hooks"},
		"values": {
			spec: chart + `, values: {b: inline, deep: {z: 3}}, valuesFrom: [{kind: ConfigMap, name: values},
				{kind: ConfigMap, name: values, valuesKey: count, targetPath: deep.count}, {kind: ConfigMap, name: values, valuesKey: text, targetPath: deep.text}]`,
			args: "web charts/web -n apps --include-crds --skip-tests -f from.yaml --set b=inline,deep.z=3,deep.count=4 --set-string deep.text=5",
		},
		"a Secret": {spec: chart + ", valuesFrom: [{kind: Secret, name: values}]", args: "web charts/web -n apps --include-crds --skip-tests", warning: "values of a Secret"},
		"valuesFiles": {
			spec: strings.Replace(chart, "chart: ./", "ignoreMissingValuesFiles: true, valuesFiles: [./from.yaml, gone.yaml], chart: ./", 1),
			args: "web charts/web -n apps --include-crds --skip-tests -f from.yaml --set own=null,deep.x=null",
		},
		"crds pass no post-renderer": {
			spec: chart + `, postRenderers: [{kustomize: {patches: [{target: {kind: CustomResourceDefinition}, patch: '[{"op": "add", "path": "/a", "value": 1}]'}]}}]`,
			args: "web charts/web -n apps --include-crds --skip-tests",
		},
		"post-renderers": {
			spec: chart + `, install: {crds: Skip}, commonMetadata: {labels: {team: common}}, postRenderers: [
				{kustomize: {images: [{name: web, newName: first}], patches: [{target: {kind: Deployment|Job}, patch: '[{"op": "add", "path": "/spec/a", "value": 1}]'}]}},
				{kustomize: {images: [{name: first, newTag: "9"}]}}]`,
			args: "web charts/web -n apps --skip-tests",
			kustomization: `{resources: [all.yaml], labels: [{pairs: {team: common}}], images: [{name: web, newName: first, newTag: "9"}],
				patches: [{target: {kind: Deployment|Job}, patch: '[{"op": "add", "path": "/spec/a", "value": 1}]'}]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			const from = "{a: from, b: from, deep: {w: 2}}"
			w := newWorkspace(t, files{
				"cluster/web.yaml": "{apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease, metadata: {name: web, namespace: apps}, spec: {" + c.spec + "}}",
				"cluster/more.yaml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: values, namespace: apps}, data: {values.yaml: '" + from + `', count: "4", text: '"5"'}}
---
{apiVersion: v1, kind: Secret, metadata: {name: values, namespace: apps}, stringData: {values.yaml: "a: secret"}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmChart, metadata: {name: web, namespace: apps}, spec: {chart: charts/web, sourceRef: {kind: GitRepository, name: x}}}`,
				"from.yaml":                        from,
				"charts/web/Chart.yaml":            "{apiVersion: v2, name: web, version: 1.0.0}",
				"charts/web/values.yaml":           "{own: chart, a: chart, deep: {x: 1}}",
				"charts/web/crds/crd.yaml":         "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a.example.com}}",
				"charts/web/templates/web.yaml":    fluxDeployment,
				"charts/web/templates/hook.yaml":   "{apiVersion: batch/v1, kind: Job, metadata: {name: hook, annotations: {helm.sh/hook: pre-install}}, spec: {}}",
				"charts/web/templates/test.yaml":   "{apiVersion: v1, kind: Pod, metadata: {name: test, annotations: {helm.sh/hook: test}}}",
				"charts/web/templates/values.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}\n  namespace: {{ .Release.Namespace }}\ndata:\n  values: {{ toJson .Values | quote }}\n",
			})
			want := w.run("helm", append([]string{"template"}, strings.Fields(c.args)...)...)
			if c.kustomization != "" {
				w.write(files{"rendered/all.yaml": want, "rendered/kustomization.yaml": strings.ReplaceAll(c.kustomization, "\t", " ")})
				want = w.kustomizeBuild("rendered")
			}
			app := w.fluxApp()
			assert.True(t, app.Release)
			assert.Equal(t, parse(t, want).byID(t), parse(t, fluxStream(t, app.Objects)).byID(t))
			assert.Contains(t, app.Warnings.String(), c.warning)
			assert.Equal(t, c.warning == "", len(app.Warnings) == 0)
		})
	}
}
