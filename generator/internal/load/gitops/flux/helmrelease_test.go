package flux

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/load/build/helm"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

func TestReleaseName(t *testing.T) {
	assert.Equal(t, "web", releaseSpec{}.name("web"))
	assert.Equal(t, "shop-web", releaseSpec{TargetNamespace: "shop"}.name("web"))
	assert.Equal(t, "own", releaseSpec{TargetNamespace: "shop", ReleaseName: "own"}.name("web"))
	assert.Equal(t, strings.Repeat("a", 53), releaseSpec{}.name(strings.Repeat("a", 53)))
	assert.Equal(t, strings.Repeat("a", 40)+"-a3f01b693925", releaseSpec{}.name(strings.Repeat("a", 54)))
}

func TestReleasesThatAreNotBuilt(t *testing.T) {
	chart := func(kind, rest string) string {
		return "chart: {spec: {chart: web, sourceRef: {kind: " + kind + ", name: fleet}, " + rest + "}}"
	}
	for name, c := range map[string]struct{ spec, others, path, cause string }{
		"a chart repository": {chart(helmRepository, ""), source(helmRepository, "url: 'https://me:pw@charts.invalid/'"), "https://charts.invalid/web", "remote"},
		"an OCI chart":       {"chartRef: {kind: OCIRepository, name: fleet}", source(ociRepository, "url: 'oci://r.invalid/web'"), "oci://r.invalid/web", "remote"},
		"no source":          {chart(helmRepository, ""), "", "web", "in no app"},
		"another repository": {"chartRef: {kind: HelmChart, name: fleet}", source(helmChart, "chart: web, sourceRef: {kind: GitRepository, name: fleet}") +
			source(gitRepository, "url: 'https://git.invalid/b'"), "https://git.invalid/b", "another repository"},
		"no values file": {chart(gitRepository, "valuesFiles: [gone.yaml]"), "", "web", "gone.yaml does not exist"},
		"no chart":       {"", "", "", "either chart or chartRef"},
	} {
		t.Run(name, func(t *testing.T) {
			app := files{"web/Chart.yaml": "", "cluster/web.yaml": c.others + document(HelmRelease.Group+"/v2beta1", HelmRelease.Name, "web",
				"spec: {targetNamespace: shop, install: {createNamespace: true}, valuesFrom: [{kind: Secret, name: s}], "+c.spec+"}")}.web(t)
			requireCause(t, c.cause, app.Errors)
			assert.Equal(t, "cluster/web.yaml", app.Errors[0].Place.File)
			assert.Empty(t, app.Warnings)
			assert.True(t, app.Release)
			assert.Equal(t, c.path, app.Path)
			assert.Equal(t, "shop", app.Namespace)
			require.Len(t, app.Namespaces, 1)
			assert.Equal(t, object.ID{Kind: object.Namespace, Name: "shop"}, object.IDOf(app.Namespaces[0]))
		})
	}
}

func TestTargetPath(t *testing.T) {
	var release helm.Release
	valuesReference{TargetPath: "a.b"}.set("2", &release)
	valuesReference{TargetPath: "c"}.set(`"2"`, &release)
	valuesReference{TargetPath: "d", Literal: true}.set(`{a,b}\`, &release)
	assert.Equal(t, helm.Release{Set: []string{"a.b=2"}, SetString: []string{"c=2", `d=\{a\,b}\\`}}, release)
}
