//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func helmWithPlugin(t *testing.T) *workspace {
	t.Helper()
	w := copyOfExample(t, "helm")
	w.run("helm", "plugin", "install", "plugin")
	return w
}

func (w *workspace) helmTemplate(args ...string) result {
	w.t.Helper()
	return w.try("helm", append([]string{"template", "shop", "chart", "--post-renderer=pregen"}, args...)...)
}

func (r result) objects(t *testing.T) objects {
	t.Helper()
	require.Zero(t, r.code, r.stderr)
	return parse(t, r.stdout)
}

func TestHelmRenamesTheJobOnlyWhenItChanges(t *testing.T) {
	w, want := helmWithPlugin(t), expectedObjects(t, "helm").only(t, "Job").GetName()
	name := func(args ...string) string { return w.helmTemplate(args...).objects(t).only(t, "Job").GetName() }

	assert.Equal(t, want, name("--is-upgrade"))
	assert.NotEqual(t, want, name("--set=image=example.com/shop:v2"))

	// Helm tells the post-renderer each object's file, and sends hooks too.
	w.edit("chart/templates/job.yaml", "metadata:\n", "metadata:\n  annotations: {helm.sh/hook: pre-upgrade}\n")
	require.NoError(t, os.Rename(w.path("chart/templates/job.yaml"), w.path("chart/templates/hook.yaml")))
	assert.Equal(t, want, name())
}

func TestHelmPluginPassesArgumentsWholeAndLast(t *testing.T) {
	w := helmWithPlugin(t)
	require.NoError(t, os.Rename(w.path("platform"), w.path("our platform")))
	w.env = append(w.env, "HELM_NAMESPACE=from-environment")

	r := w.helmTemplate("--post-renderer-args=--policies=our platform", "--post-renderer-args=--default-namespace=from-flag")
	assert.Equal(t, []string{"PodDisruptionBudget/from-flag/web"}, r.objects(t).generated().ids())
}

func TestHelmPluginLogsTheLastRun(t *testing.T) {
	w := helmWithPlugin(t)
	w.env = append(w.env, "XDG_CACHE_HOME=", "HOME="+w.path("home"))
	const log = "home/.cache/pregen/helm.log"
	w.edit("platform/availability.yaml", "spec.selector", "spec.chooser")

	r := w.helmTemplate("--post-renderer-args=--policies=platform")
	assert.NotZero(t, r.code)
	assert.Empty(t, r.stdout)
	assert.Contains(t, w.read(log), "chooser")

	assert.Zero(t, w.helmTemplate().code)
	assert.Empty(t, w.read(log))
}

// argoGenerate runs the command of plugin.yaml in an app's folder, with the environment of application.yaml.
func (w *workspace) argoGenerate(app string, env ...string) result {
	t := w.t
	t.Helper()
	plugin := parse(t, w.read("sidecar/plugin.yaml")).only(t, "ConfigManagementPlugin")
	application := parse(t, w.read("application.yaml")).only(t, "Application")
	require.Equal(t, plugin.GetName(), field(application, "spec", "source", "plugin", "name"))

	in := w.in("apps/" + app)
	in.env = append(in.env,
		"PATH="+w.path("sidecar")+":"+os.Getenv("PATH"),
		"ARGOCD_APP_NAME="+application.GetName(),
		"ARGOCD_APP_NAMESPACE="+field(application, "spec", "destination", "namespace").(string),
		"KUBE_VERSION=1.34.3", "KUBE_API_VERSIONS=apps/v1,example.com/v1/Widget",
	)
	for _, entry := range field(application, "spec", "source", "plugin", "env").([]any) {
		variable := entry.(map[string]any)
		in.env = append(in.env, "ARGOCD_ENV_"+variable["name"].(string)+"="+variable["value"].(string))
	}
	in.env = append(in.env, env...)

	var words []string
	for _, word := range field(plugin, "spec", "generate", "command").([]any) {
		words = append(words, word.(string))
	}
	// env finds the command on the sidecar's PATH, not the test's.
	return in.try("env", words...)
}

func TestArgoPluginRendersEachKindOfSource(t *testing.T) {
	for _, app := range []string{"plain", "kustomize", "helm"} {
		t.Run(app, func(t *testing.T) {
			w := copyOfExample(t, "argocd")
			before, r := w.snapshot(), w.argoGenerate(app)
			assert.Equal(t, expectedObjects(t, "argocd").byID(t), r.objects(t).byID(t))
			assert.NotContains(t, r.stderr, "warning")
			assert.Equal(t, r, w.argoGenerate(app), "a second render")
			assert.Equal(t, before, w.snapshot())

			moved := w.argoGenerate(app, "ARGOCD_APP_NAMESPACE=staging").objects(t)
			assert.Equal(t, []string{"PodDisruptionBudget/staging/web"}, moved.generated().ids())

			bare := w.argoGenerate(app, "ARGOCD_APP_NAMESPACE=", "ARGOCD_ENV_PREGEN_FLAGS=", "KUBE_VERSION=", "KUBE_API_VERSIONS=").objects(t)
			assert.Empty(t, bare.generated())
			assert.Regexp(t, hashed("shop-migrate-"), bare.only(t, "Job").GetName())
		})
	}
}

func TestArgoPluginTellsHelmAboutTheApplication(t *testing.T) {
	w := copyOfExample(t, "argocd")
	w.in("apps/helm").write(files{
		"prod.yaml": "image: example.com/shop:v2\n",
		"templates/facts.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: facts}
data:
  facts: {{ .Release.Name }} {{ .Release.Namespace }} {{ .Capabilities.KubeVersion }} {{ .Capabilities.APIVersions.Has "example.com/v1/Widget" }} {{ .Values.image }}
`,
		"Chart.yaml":                   w.read("apps/helm/Chart.yaml") + "dependencies: [{name: extra, version: 1.0.0, repository: 'file://../extra'}]\n",
		"../extra/Chart.yaml":          "apiVersion: v2\nname: extra\nversion: 1.0.0\n",
		"../extra/templates/robot.yml": "apiVersion: v1\nkind: ServiceAccount\nmetadata: {name: robot}\n",
	})
	facts := func(env ...string) any {
		rendered := w.argoGenerate("helm", env...).objects(t)
		assert.Contains(t, rendered.ids(), "ServiceAccount//robot")
		return field(rendered.only(t, "ConfigMap"), "data", "facts")
	}
	assert.Equal(t, "store shop v1.34.3 true example.com/shop:v1", facts("ARGOCD_APP_NAME=team_store"))
	assert.Equal(t, "old shop v1.34.3 true example.com/shop:v2", facts("ARGOCD_ENV_HELM_RELEASE=old", "ARGOCD_ENV_HELM_VALUES=prod.yaml"))
}

// Argo CD would prune whatever a run that exits 0 leaves out.
func TestArgoPluginFailsWhenAnyStepDoes(t *testing.T) {
	const halfway = "#!/bin/sh\necho '{apiVersion: v1, kind: Namespace, metadata: {name: half}}'\necho gave up >&2\nexit 1\n"
	for name, test := range map[string]struct {
		app     string
		broken  files
		message string
	}{
		"kustomize":         {"kustomize", files{"apps/kustomize/kustomization.yaml": "resources: [absent.yaml]\n"}, "absent.yaml"},
		"helm":              {"helm", files{"apps/helm/templates/bad.yaml": `{{ fail "no value" }}`}, "no value"},
		"kustomize halfway": {"kustomize", files{"sidecar/kustomize": halfway}, "gave up"},
		"helm halfway":      {"helm", files{"sidecar/helm": halfway}, "gave up"},
		"pregen on files":   {"plain", files{"apps/plain/bad.yaml": "kind: [\n"}, "bad.yaml"},
		"pregen on a build": {"kustomize", files{"platform/bad.yaml": "kind: [\n"}, "bad.yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			w := copyOfExample(t, "argocd")
			w.write(test.broken)
			r := w.argoGenerate(test.app)
			assert.NotZero(t, r.code)
			assert.Empty(t, r.stdout)
			assert.Contains(t, r.stderr, test.message)
		})
	}
}

func TestArgoPatchAddsASidecarAndKeepsTheServer(t *testing.T) {
	w := copyOfExample(t, "argocd")
	w.write(files{
		"kustomization.yaml": "resources: [server.yaml]\npatches: [{path: repo-server-patch.yaml}]\n",
		"server.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: argocd-repo-server}
spec:
  template:
    spec:
      containers: [{name: argocd-repo-server}]
      volumes: [{name: var-files}, {name: plugins}, {name: tmp}]
`,
	})
	server := parse(t, w.run("kustomize", "build")).only(t, "Deployment")
	names := func(list any) (names []any) {
		for _, item := range list.([]any) {
			names = append(names, item.(map[string]any)["name"])
		}
		return names
	}
	require.Equal(t, []any{"pregen", "argocd-repo-server"}, names(field(server, "spec", "template", "spec", "containers")))
	assert.Subset(t, names(field(server, "spec", "template", "spec", "volumes")), append(names(containerField(server, "volumeMounts")), "tmp"))
}

// publisher returns the example as a checkout whose origin already has a rendered branch, and that origin.
func publisher(t *testing.T) (w, origin *workspace) {
	t.Helper()
	w, origin = copyOfExample(t, "rendered-branch"), newWorkspace(t, nil)
	origin.run("git", "init", "--quiet", "--bare")
	w.commit()
	w.run("git", "remote", "add", "origin", origin.dir)
	w.run("git", "push", "--quiet", "origin", "main")
	require.Equal(t, "pushed rendered\n", w.run("./publish", "apps", "rendered", "--policies=platform"))
	return w, origin
}

func TestPublishFollowsTheSourceAndLeavesNothingStale(t *testing.T) {
	w, origin := publisher(t)
	first, old := origin.run("git", "rev-parse", "rendered"), parse(t, origin.run("git", "show", "rendered:shop.yaml"))
	assert.Equal(t, "rendered is up to date\n", w.run("./publish", "apps", "rendered", "--policies=platform"))
	assert.Equal(t, first, origin.run("git", "rev-parse", "rendered"))

	require.NoError(t, os.RemoveAll(w.path("apps/blog")))
	w.edit("apps/shop/job.yaml", "shop:v1", "shop:v2")
	w.commit()
	w.run("git", "push", "--quiet", "origin", "main")

	// CI starts from a shallow clone of one branch.
	ci := newWorkspace(t, nil).isolated()
	ci.run("git", "clone", "--quiet", "--depth=1", "--branch=main", "file://"+origin.dir, ".")
	ci.run("./publish", "apps", "rendered", "--policies=platform")
	assert.Empty(t, ci.run("git", "status", "--porcelain"))

	assert.Equal(t, "shop.yaml\n", origin.run("git", "ls-tree", "-r", "--name-only", "rendered"))
	assert.NotEqual(t, old.only(t, "Job").GetName(), parse(t, origin.run("git", "show", "rendered:shop.yaml")).only(t, "Job").GetName())
	assert.Equal(t, first, origin.run("git", "rev-parse", "rendered^"))
	assert.Contains(t, origin.run("git", "log", "-1", "rendered"), "Rendered-from: "+w.run("git", "rev-parse", "HEAD"))
}

func TestPublishPushesNothingWhenItFails(t *testing.T) {
	for name, test := range map[string]struct {
		broken        files
		args, message string
	}{
		"kustomize fails":  {files{"apps/shop/kustomization.yaml": "resources: [absent.yaml]\n"}, "apps rendered", "absent.yaml"},
		"pregen fails":     {files{"apps/blog/bad.yaml": "kind: [\n"}, "apps rendered", "bad.yaml"},
		"no apps":          {nil, "misspelt rendered", "has no folders"},
		"a source branch":  {nil, "apps main", "is not a render"},
		"too few operands": {nil, "apps", "usage"},
	} {
		t.Run(name, func(t *testing.T) {
			w, origin := publisher(t)
			before := origin.run("git", "show-ref")
			w.write(test.broken)
			r := w.try("./publish", strings.Fields(test.args)...)
			assert.NotZero(t, r.code)
			assert.Contains(t, r.stderr, test.message)
			assert.Equal(t, before, origin.run("git", "show-ref"))
		})
	}
}
