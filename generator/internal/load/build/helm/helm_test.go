//go:build unix

package helm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/testing/tree"
)

const chartYAML = "apiVersion: v2\nname: app\nversion: 1.0.0\n"

// repository writes files. A text that starts with "-> " makes a link.
func repository(t *testing.T, files map[string]string) *build.Repository {
	t.Helper()
	return build.Open(tree.Write(t, "repo", files, 0o644), ".", build.Options{})
}

// fakeHelm puts a script on PATH, and returns what reads the arguments of its runs.
func fakeHelm(t *testing.T, script string) func() []string {
	t.Helper()
	dir := t.TempDir()
	log := filepath.Join(dir, "log")
	require.NoError(t, os.WriteFile(filepath.Join(dir, "helm"), fmt.Appendf(nil, "#!/bin/sh\necho \"$*\" >>'%s'\n%s\n", log, script), 0o755))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return func() []string {
		text, _ := os.ReadFile(log)
		return strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	}
}

func TestTextNeverBecomesAFlag(t *testing.T) {
	runs := fakeHelm(t, "")
	r := repository(t, map[string]string{"c/Chart.yaml": chartYAML, "-f": "a: b"})
	result := Template(r, Release{
		Chart: Chart{Path: "c"}, Name: "--post-renderer=x", Namespace: "--a", Values: []Values{{File: "-f"}},
		Set: []string{"--b"}, SetString: []string{"--c"}, SetFile: []string{`k\=1=-f`}, KubeVersion: "--d", APIVersions: []string{"--e"},
	})
	assert.Empty(t, result.Errors)
	assert.Equal(t, []string{"-f", "c"}, result.Files)
	assert.Equal(t, []string{`template --enable-dns=false --namespace=--a --values=input-0.yaml --set-file=k\=1=input-1.yaml ` +
		"--set=--b --set-string=--c --api-versions=--e --kube-version=--d -- --post-renderer=x ./chart.tgz"}, runs())
}

func TestRefusedBeforeHelmRuns(t *testing.T) {
	const outside = "lies outside the repository"
	type files = map[string]string
	dependsOn := func(name, target string) string {
		return fmt.Sprintf("name: %s\nversion: 1.0.0\ndependencies: [{name: %s, repository: 'file://../%[2]s'}]", name, target)
	}
	for name, c := range map[string]struct {
		files   files
		release Release
		want    string
	}{
		"chart":            {release: Release{Chart: Chart{Path: ".."}}, want: outside},
		"no chart":         {release: Release{Chart: Chart{Path: "."}}, want: "Chart.yaml: does not exist"},
		"linked file":      {files: files{"c/files/a": "-> ../../../secret"}, want: "c/files/a: " + outside},
		"linked folder":    {files: files{"c/files": "-> ../.."}, want: outside},
		"circle of links":  {files: files{"c/a/b": "-> .."}, want: "c/a/b: is a link to a folder that holds it"},
		"circle of charts": {files: files{"c/Chart.yaml": dependsOn("c", "d"), "d/Chart.yaml": dependsOn("d", "c")}, want: "depends on itself"},
		"backslash":        {files: files{`c/charts\a/x`: ""}, want: "has a backslash"},
		"broken archive":   {files: files{"c/charts/a.tgz": "text"}, want: "c/charts/a.tgz: is no chart's archive"},
		"broken metadata":  {files: files{"c/Chart.yaml": "a: b\n c: d"}, want: "c/Chart.yaml:2: is no valid YAML"},
		"values":           {release: Release{Values: []Values{{File: "../secret", Optional: true}}}, want: outside},
		"values in chart":  {release: Release{Values: []Values{{InChart: "../../secret"}}}, want: outside},
		"missing values":   {release: Release{Values: []Values{{File: "absent"}}}, want: "absent: does not exist"},
		"values at a URL":  {release: Release{Values: []Values{{File: "http://u:p@127.0.0.1/v?t=1"}}}, want: "http://127.0.0.1/v is a URL"},
		"set file":         {release: Release{SetFile: []string{"a=../secret"}}, want: outside},
		"second set file":  {files: files{"v": ""}, release: Release{SetFile: []string{"a=v,b=/secret"}}, want: "does not exist"},
		"remote chart": {
			release: Release{Chart: Chart{URL: "https://u:p@127.0.0.1/", Name: "a"}},
			want:    "error: https://127.0.0.1/a: is a remote chart, and is not fetched; pass --remote",
		},
	} {
		t.Run(name, func(t *testing.T) {
			runs := fakeHelm(t, "")
			all := files{"c/Chart.yaml": chartYAML, "../secret": "a: b"}
			for name := range c.files {
				all[name] = c.files[name]
			}
			if c.release.Chart == (Chart{}) {
				c.release.Chart.Path = "c"
			}
			assert.Contains(t, Template(repository(t, all), c.release).Errors.String(), c.want)
			assert.Empty(t, runs())
		})
	}
}

func TestMissingHelm(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	result := Template(repository(t, map[string]string{"Chart.yaml": chartYAML}), Release{Chart: Chart{Path: "."}})
	assert.Contains(t, result.Errors.String(), "helm is not on PATH; install Helm 3 or 4")
}

func TestEqualReleasesRunOnce(t *testing.T) {
	runs := fakeHelm(t, "")
	r := repository(t, map[string]string{"Chart.yaml": chartYAML, "templates/a.yaml": "now {{ .now }} {{/* uuidv4 */}}"})
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			Template(r, Release{Chart: Chart{Path: "."}, Values: []Values{{Inline: map[string]any{"a": i % 2}}}})
		})
	}
	group.Wait()
	assert.Len(t, runs(), 2)
}

func TestHelmIsCutOffAndCleanedUpAfter(t *testing.T) {
	fakeHelm(t, `echo "Error: [$HELM_KUBEAPISERVER$KUBERNETES_SERVICE_HOST] $KUBECONFIG $HELM_PLUGINS $HELM_NO_PLUGINS $TZ" >&2; exit 1`)
	r, temporary := repository(t, map[string]string{"Chart.yaml": chartYAML}), t.TempDir()
	for _, key := range []string{"HELM_KUBEAPISERVER", "KUBERNETES_SERVICE_HOST", "KUBECONFIG", "HELM_PLUGINS", "TZ"} {
		t.Setenv(key, "own")
	}
	t.Setenv("TMPDIR", temporary)
	assert.Contains(t, Template(r, Release{Chart: Chart{Path: "."}}).Errors.String(), "helm failed: [] kubeconfig helm_plugins 1 UTC;")
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	assert.Empty(t, left)
}

func TestObjectsArePlacedAtTheirTemplates(t *testing.T) {
	const job = "apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: a-}\n"
	fakeHelm(t, "cat <<END\n---\n# Source: app/templates/a.yaml\n"+job+"---\n# Source: app/charts/other/templates/b.yaml\n"+job+
		"---\n# Source: app/templates/a.yaml\n# Source: forged/templates/c.yaml\n"+job+"END")
	result := Template(repository(t, map[string]string{
		"c/Chart.yaml":       chartYAML + "dependencies: [{name: lib, alias: other, version: 1.x, repository: 'file://../d'}]",
		"c/templates/a.yaml": "", "d/Chart.yaml": "name: lib\nversion: 1.2.0", "d/templates/b.yaml": "",
	}), Release{Chart: Chart{Path: "c"}})
	require.Empty(t, result.Errors)
	var places []string
	for _, o := range result.Objects {
		assert.Empty(t, o.Origin.Path)
		places = append(places, fmt.Sprint(o.Place("").Location(), " ", o.Place("").Object.Index))
	}
	assert.Equal(t, []string{"c/templates/a.yaml 0", "d/templates/b.yaml 0", "c/templates/a.yaml 1"}, places)
	assert.Equal(t, []string{"c", "d"}, result.Files)
}

func TestSchemasThatReachOutAreDropped(t *testing.T) {
	for schema, dropped := range map[string]bool{
		`{"$schema": "https://json-schema.org/draft-07/schema#", "$id": "http://a/b", "$ref": "#/$defs/a"}`: false,
		`{"properties": {"$ref": {"type": "string"}}}`:                                                      false,
		`{"allOf": [{"\u0024ref": "file:///a"}]}`:                                                           true,
		`{"$ref": "other.json"}`:                                                                            true,
		`{"$dynamicRef": "http://a/b#c"}`:                                                                   true,
		`{"$schema": "http://a/b"}`:                                                                         true,
		`{"not": {"$id": "http://a/b", "not": {"$ref": "#/c"}}}`:                                            true,
	} {
		c := &chart{files: []file{{schemaFile, []byte("\ufeff" + schema)}}}
		c.confineSchema()
		_, kept := c.file(schemaFile)
		assert.Equal(t, dropped, !kept, schema)
	}
}

func TestScan(t *testing.T) {
	for text, want := range map[string]calls{
		`now {{ .now }} {{ $now }} {{ "now }}" }} {{/* genCA */}} uuidv4`: {},
		`{{- randAlphaNum 3 -}}`:             {random: true},
		`{{ "}}" | cat (uuidv4) }}`:          {random: true},
		`{{ now | date "2006" }}`:            {now: true},
		`a: "{{ date \"2006\" now }}"`:       {now: true},
		`{{ date "2006" .Release.Time }}`:    {clock: true},
		"{{ tpl `{{ now }}{{ genCA }}` . }}": {tpl: true, clock: true, random: true},
		`{{ "\`:                              {},
	} {
		var got calls
		later := got.scan([]byte(text))
		assert.Equal(t, want, got, text)
		assert.Equal(t, want.now, strings.Contains(string(later), laterNow), text)
	}
}

func TestVersionIn(t *testing.T) {
	for _, versionRange := range []string{"1.2.3", "v1.2.3", "~1.2", "2.x.x", "*", ">1.2", ">1", ">=1.0.0-0 <2", "<3", "1.0.0-rc.1", "^0.3 || ^4"} {
		assert.True(t, satisfies(versionIn(versionRange), versionRange), versionRange)
	}
}
