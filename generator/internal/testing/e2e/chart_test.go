//go:build e2e

package e2e

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func chartWithJob(token string) files {
	return files{
		"chart/Chart.yaml":              "{apiVersion: v2, name: shop, version: 1.0.0}\n",
		"chart/values.yaml":             "token: fixed\n",
		"chart/templates/settings.yaml": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\ndata:\n  token: {{ " + token + " }}\n",
		"chart/templates/job.yaml": "apiVersion: batch/v1\nkind: Job\nmetadata:\n  generateName: {{ .Release.Name }}-migrate-\n" +
			"spec: {template: {spec: {containers: [{name: main, image: shop, envFrom: [{configMapRef: {name: settings}}]}]}}}\n",
	}
}

func TestAChartGivesWhatItsPipeGives(t *testing.T) {
	w := newWorkspace(t, chartWithJob(".Values.token")).isolated()
	piped := w.pipe(w.run("helm", "template", "chart"), "pregen")
	assert.Equal(t, parse(t, piped).byID(t), parse(t, w.run("pregen", "render", "chart", "--strict")).byID(t))
}

func TestARandomValueRenamesNoJobUnremarked(t *testing.T) {
	w := newWorkspace(t, chartWithJob("randAlpha 12")).isolated()
	r := w.try("pregen", "render", "chart")
	require.Zero(t, r.code, r.stderr)
	assert.Regexp(t, `job.yaml: .*gets a new name.*\[unstable-chart\]`, r.stderr)
	assert.Contains(t, r.stderr, "give that as a value")

	w.write(chartWithJob(".Values.token"))
	w.run("pregen", "render", "chart", "--strict")
}
