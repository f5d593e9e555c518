package flux

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/testing/tree"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

const ownURL = "https://github.com/acme/fleet"

// files maps paths to contents. A content of "-> TARGET" is a link.
type files map[string]string

func (f files) open(t *testing.T) *build.Repository {
	t.Helper()
	return build.Open(tree.Write(t, "", f, 0o644), ".", build.Options{})
}

// apps follows a cluster, by default from the folder cluster, and returns its apps by name.
func (f files) apps(t *testing.T, cluster config.Cluster) map[string]*gitops.App {
	t.Helper()
	if cluster.Root == nil {
		cluster.Root = &config.App{Path: "cluster"}
	}
	follower := gitops.Follower{Repository: f.open(t), Appliers: []gitops.Applier{Applier}, Config: config.Repository{URLs: []string{ownURL, "oci://registry.example/own"}}}
	apps := map[string]*gitops.App{}
	for _, app := range follower.Follow(cluster) {
		apps[app.Name] = app
	}
	return apps
}

// web returns the app of that name.
func (f files) web(t *testing.T) *gitops.App {
	t.Helper()
	app := f.apps(t, config.Cluster{})["web"]
	require.NotNil(t, app)
	return app
}

// document returns an object of the namespace flux-system. rest is its other fields, in flow style.
func document(apiVersion, kind, name, rest string) string {
	return "---\n{apiVersion: " + apiVersion + ", kind: " + kind + ", metadata: {name: " + name + ", namespace: flux-system}, " + rest + "}\n"
}

func syncFrom(kind, name, spec string) string {
	return document(Kustomization.Group+"/v1", "Kustomization", name, "spec: {sourceRef: {kind: "+kind+", name: fleet}, "+spec+"}")
}

func syncing(name, spec string) string { return syncFrom(gitRepository, name, spec) }

func source(kind, spec string) string {
	return document(sourceGroup+"/v1", kind, "fleet", "spec: {"+spec+"}")
}

func configMap(name, data string) string {
	return document("v1", "ConfigMap", name, "data: {"+data+"}")
}

func names(app *gitops.App) []string {
	return lists.Map(app.Objects, func(o *object.Object) string { return o.DisplayID().Name })
}

// requireCause checks that there is one diagnostic, with a cure and the cause, or for "" that there is none.
func requireCause(t *testing.T, cause string, list diag.List) {
	t.Helper()
	if cause == "" {
		require.Empty(t, list.String())
		return
	}
	require.Len(t, list, 1, list.String())
	require.Contains(t, list[0].Cause, cause)
	require.NotEmpty(t, list[0].Cure)
	require.NotEmpty(t, list[0].Place.File)
}
