//go:build e2e

package e2e

import (
	"bytes"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops/argocd"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
)

const argoRepoURL = "https://git.example/team/repo"

// buildArgoApp returns what pregen builds for an Application called web, whose spec has these sources.
func buildArgoApp(t *testing.T, w *workspace, sources string) objects {
	t.Helper()
	w.write(files{"root.yaml": "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: web}, spec: {destination: {namespace: shop}, sources: [" +
		strings.ReplaceAll(sources, "REPO", "repoURL: '"+argoRepoURL+"'") + "]}}"})
	dir, err := filepath.EvalSymlinks(w.dir)
	require.NoError(t, err)
	follower := gitops.Follower{
		Repository: build.Open(dir, ".", build.Options{}),
		Config:     config.Repository{URLs: []string{argoRepoURL}},
		Appliers:   []gitops.Applier{argocd.Applier},
	}
	apps := follower.Follow(config.Cluster{Name: "prod", Root: &config.App{Path: "root.yaml"}})
	require.Len(t, apps, 2)
	web := apps[1]
	require.Empty(t, web.Errors.String()+web.Warnings.String())
	require.NotEmpty(t, web.Objects)
	var stream bytes.Buffer
	require.NoError(t, manifest.WriteStream(&stream, web.Objects))
	return parse(t, stream.String())
}

func TestArgoCDKustomizeOptions(t *testing.T) {
	const patch = `[{"op": "add", "path": "/spec/paused", "value": true}]`
	content := files{
		"app/kustomization.yaml": `resources: [web.yaml]
namePrefix: file-
namespace: file
commonLabels: {team: file}
commonAnnotations: {note: file}
labels: [{pairs: {plain: file}}]
replicas: [{name: web, count: 2}]
images: [{name: web, newName: mirror/web, newTag: "1"}, {name: db, newTag: "2"}]
configMapGenerator: [{name: settings, literals: [a=b]}]
`,
		"app/web.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - {name: web, image: "web:0", envFrom: [{configMapRef: {name: settings}}]}
      - {name: db, image: "db:0"}
      - {name: proxy, image: "host:5000/proxy:0"}
`,
		"extra/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nconfigMapGenerator: [{name: extra, literals: [c=d]}]\n",
	}
	for options, edits := range map[string][]string{
		"": nil,
		"namePrefix: a-, nameSuffix: -z, namespace: other":                                                             {"set nameprefix -- a-", "set namesuffix -- -z", "set namespace -- other"},
		"images: ['web:$ARGOCD_APP_NAME', 'db=other/db']":                                                              {"set image web:web db=other/db"},
		"images: ['web=*:3', 'db=h:5000/db:*']":                                                                        {"set image web=*:3 db=h:5000/db:*"},
		"images: ['host:5000/proxy:4@sha256:1', 'db@sha256:2']":                                                        {"set image host:5000/proxy:4@sha256:1 db@sha256:2"},
		"replicas: [{name: web, count: '5'}]":                                                                          {"set replicas web=5"},
		"commonLabels: {at: $ARGOCD_APP_NAMESPACE}":                                                                    {"add label at:shop"},
		"commonLabels: {team: app}, forceCommonLabels: true":                                                           {"add label --force team:app"},
		"commonLabels: {a: b}, labelWithoutSelector: true":                                                             {"add label --without-selector a:b"},
		"commonLabels: {plain: b}, labelWithoutSelector: true, labelIncludeTemplates: true":                            {"add label --without-selector --include-templates plain:b"},
		`commonAnnotations: {a: $ARGOCD_APP_NAME, b: '"x:y"'}`:                                                         {`add annotation a:$ARGOCD_APP_NAME b:"x:y"`},
		"commonAnnotations: {note: $$$ARGOCD_APP_NAME}, forceCommonAnnotations: true, commonAnnotationsEnvsubst: true": {"add annotation --force note:$web"},
		"components: [../extra, ../none], ignoreMissingComponents: true":                                               {"add component ../extra"},
		"patches: [{target: {kind: Deployment}, patch: '" + patch + "'}]":                                              {"add patch --kind Deployment --patch " + strings.ReplaceAll(patch, " ", "")},
	} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, content)
			got := buildArgoApp(t, w, "{REPO, path: app, kustomize: {"+options+"}}")
			for _, edit := range edits {
				w.in("app").run("kustomize", strings.Fields("edit "+edit)...)
			}
			assert.Equal(t, parse(t, w.run("kustomize", "build", "app")).byID(t), got.byID(t))
		})
	}
}

func TestArgoCDHelmOptions(t *testing.T) {
	content := files{
		"chart/Chart.yaml":          "{apiVersion: v2, name: chart, version: 1.0.0}",
		"chart/values.yaml":         "{a: chart, b: chart, c: chart, d: chart, nested: {keep: 1, drop: 2}}",
		"chart/prod.yaml":           "{b: prod, c: prod, d: prod}",
		"chart/crds/crd.yaml":       "{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: things.example.com}}",
		"chart/templates/test.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: test, annotations: {helm.sh/hook: test}}\n",
		"chart/templates/all.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}, namespace: {{ .Release.Namespace }}}
data:
  values: {{ toJson .Values | quote }}
  cluster: {{ .Capabilities.KubeVersion.Minor }}-{{ .Capabilities.APIVersions.Has "example.com/v1" }}
`,
		"env/web.yaml": "{c: env, d: env}",
		"inline.yaml":  "{d: inline, e: no, big: 12345678, nested: {drop: null}}",
	}
	const defaults = "web --namespace shop --include-crds "
	for options, flags := range map[string]string{
		"": defaults,
		"releaseName: other, namespace: ns, skipCrds: true, skipTests: true":             "other --namespace ns --skip-tests",
		"kubeVersion: 1.30.0, apiVersions: [example.com/v1]":                             defaults + "--kube-version 1.30.0 --api-versions example.com/v1",
		"valueFiles: [prod.yaml, $v/env/$ARGOCD_APP_NAME.yaml]":                          defaults + "-f chart/prod.yaml -f env/web.yaml",
		"valueFiles: [/env/*.yaml, none.yaml, prod.yaml], ignoreMissingValueFiles: true": defaults + "-f env/web.yaml -f chart/prod.yaml",
		"valueFiles: [prod.yaml], values: '" + content["inline.yaml"] + "'":              defaults + "-f chart/prod.yaml -f inline.yaml",
		"values: 'a: lost', valuesObject: " + content["inline.yaml"]:                     defaults + "-f inline.yaml",
		"values: 'a: lost', parameters: [{name: a, value: 'x,y'}, {name: b, value: '{x,y}'}, {name: c, value: '1', forceString: true}, {name: d, value: '1'}]": defaults +
			`--set a=x\,y --set b={x,y} --set-string c=1 --set d=1`,
		"parameters: [{name: a, value: $ARGOCD_APP_SOURCE_PATH}], fileParameters: [{name: b, path: prod.yaml}, {name: c, path: $v/inline.yaml}]": defaults +
			"--set a=chart --set-file b=chart/prod.yaml --set-file c=inline.yaml",
	} {
		t.Run(options, func(t *testing.T) {
			t.Parallel()
			w := newWorkspace(t, content)
			got := buildArgoApp(t, w, "{REPO, ref: v}, {REPO, path: chart, helm: {"+options+"}}")
			want := w.run("helm", strings.Fields("template chart --name-template "+flags)...)
			assert.Equal(t, parse(t, want).byID(t), got.byID(t))
		})
	}
}
