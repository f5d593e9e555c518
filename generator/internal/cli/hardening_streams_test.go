package cli_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

const twiceLabelled = "apiVersion: v1\nkind: Service\nmetadata:\n  name: web\n  labels:\n    app: one\n    app: two\n"

func TestADuplicateKeyDrawsAWarning(t *testing.T) {
	t.Parallel()
	rule := clusterPolicy("Service", generateConfigMap("made", "{{request.object.metadata.labels.app}}"))
	got := piped(t, streamOf(twiceLabelled, rule))
	assert.Contains(t, got.stdout, twiceLabelled)
	assert.Contains(t, got.stdout, "value: two")
	assert.Contains(t, got.stderr, "warning: <stdin>:7: Service/web")
	assert.Contains(t, got.stderr, "metadata.labels.app")
	assert.Contains(t, piped(t, resourceListOf(twiceLabelled)).stdout, "code: duplicate-key")

	assert.Equal(t, 1, piped(t, twiceLabelled, "--strict").code)
	assert.Empty(t, piped(t, twiceLabelled, "--allow", "duplicate-key").stderr)
	assert.Empty(t, piped(t, twiceLabelled+"  annotations: {pregen.dev/allow: duplicate-key}\n").stderr)
}

func TestADuplicateKeyIsAnError(t *testing.T) {
	t.Parallel()
	const list = "apiVersion: v1\nkind: List\nitems: []\n"
	const config = "{apiVersion: v1, kind: ConfigMap, metadata: {name: c}, data: {strict: 'true', strict: 'false'}}\n"
	for name, input := range map[string]string{
		"a missing ---":            twiceLabelled + twiceLabelled,
		"a missing --- in lists":   list + list,
		"an object after a list":   list + twiceLabelled,
		"a list after an object":   twiceLabelled + list,
		"a missing dash in a list": resourceListOf(twiceLabelled + twiceLabelled),
		"a policy":                 clusterPolicy("Service", "name: again"),
		"a config":                 "apiVersion: pregen.dev/v1alpha1\nkind: Pregen\nspec: {strict: true, strict: false}\n",
		"a functionConfig":         resourceListOf(shopNamespace) + "functionConfig: " + config,
	} {
		got := piped(t, input)
		assert.Equal(t, 1, got.code, name)
		assert.Contains(t, got.stderr, "duplicate key", name)
	}
	dir := folderWith(t, map[string]string{"config.yaml": config, "app/a.yaml": shopNamespace})
	assert.Equal(t, 1, pregenIn(t, dir, "render", "--config", "config.yaml", "app").code)
}

func TestEditingADocumentWithDuplicateKeys(t *testing.T) {
	t.Parallel()
	const head, spec = "apiVersion: batch/v1\nkind: Job\n", "spec:\n  template: {spec: {restartPolicy: Never}}\n"
	const metadata = "metadata:\n  generateName: migrate-\n  labels:\n    app: web\n  annotations:\n    a: b\n"
	want := applied(t, piped(t, head+metadata+spec).stdout, "migrate-")
	for name, job := range map[string]string{
		"a label":       head + strings.Replace(metadata, "    app:", "    app: old\n    app:", 1) + spec,
		"an annotation": head + strings.Replace(metadata, "    a:", "    a: old\n    a:", 1) + spec,
		"annotations":   head + strings.Replace(metadata, "  labels:", "  annotations: [old]\n  labels:", 1) + spec,
		"generateName":  head + strings.Replace(metadata, "metadata:\n", "metadata:\n  generateName: old-\n", 1) + spec,
		"metadata":      head + "metadata: {name: old}\n" + metadata + spec,
		"spec":          head + "spec: {old: 1}\n" + metadata + spec,
		"an anchor":     head + "metadata: {labels: &l {app: old, app: web}}\n" + strings.Replace(metadata, "\n    app: web", " *l", 1) + spec,
		"JSON": `{"apiVersion": "batch/v1", "kind": "Job", "spec": {"template": {"spec": {"restartPolicy": "Never"}}},
 "metadata": {"generateName": "old-", "generateName": "migrate-", "labels": {"app": "old", "app": "web"}, "annotations": {"a": "b"}}}` + "\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := folderWithDocuments(t, job)
			require.Zero(t, pregenIn(t, dir, "render", "--write", ".").code)
			assert.Zero(t, pregenIn(t, dir, "render", "--check", ".").code)
			inList := strings.Replace(resourceListOf(job), "ResourceList", "List", 1)
			for _, text := range []string{filesIn(t, dir)["all.yaml"], piped(t, job).stdout, piped(t, resourceListOf(job)).stdout, piped(t, inList).stdout} {
				assert.Equal(t, want, applied(t, text, "migrate-"), text)
			}
		})
	}
}

func jobWithTTL(annotations, image string) string {
	return "apiVersion: batch/v1\nkind: Job\nmetadata:\n  name: m-\n  annotations:\n    " + annotations +
		"\nspec:\n  ttlSecondsAfterFinished: 1\n  template: {spec: {containers: [{image: " + image + "}]}}\n"
}

func TestAStreamsObjectsArePlacedByTheirFiles(t *testing.T) {
	t.Parallel()
	const source, origin = "# Source: shop/templates/job.yaml\n", "config.kubernetes.io/origin: |\n      path: base/job.yaml"
	plain := jobWithTTL("a: b", "x")
	for input, want := range map[string]string{
		plain:                    "<stdin>:8",
		"---\n" + source + plain: "shop/templates/job.yaml",
		"# Source: shop/templates/empty.yaml\n" + source + "# Source: https://example.com/templates/a.yaml\n\n" + plain: "shop/templates/job.yaml",
		streamOf(source+shopNamespace, plain):                                                "<stdin>:11",
		"# Source: a/\x1b[2J.yaml\n" + plain:                                                 `a/\x1b[2J.yaml`,
		jobWithTTL("postrenderer.helm.sh/postrender-filename: shop/templates/job.yaml", "x"): "shop/templates/job.yaml",
		jobWithTTL(origin, "x"):                                                              "base/job.yaml",
		jobWithTTL(origin+"\n      repo: https://token@example.com/r", "x"):                  "https://example.com/r//base/job.yaml",
		resourceListOf(jobWithTTL(origin+"\n    kustomize.config.k8s.io/id: x", "x")):        "base/job.yaml",
		resourceListOf(jobWithTTL(origin+"\n    kustomize.config.k8s.io/id: x", "!!int x")):  "base/job.yaml",
		source + jobWithTTL("a: b", "'x"):                                                    "shop/templates/job.yaml: line 10 of the input",
		source + "metadata: {name: a}\nkind: A\n":                                            "shop/templates/job.yaml: line 2 of the input",
		jobWithTTL(origin, "!!int x"):                                                        "base/job.yaml: line 10 of the input",
		jobWithTTL(origin, "'x"):                                                             "base/job.yaml",
	} {
		assert.Regexp(t, `^(warning|error): \Q`+want+`\E: `, piped(t, input).stderr, input)
	}
	dir := folderWithDocuments(t, source+plain)
	assert.Contains(t, pregenIn(t, dir, "render", ".").stderr, "all.yaml:9", "a file has lines of its own")
}

func TestJobsOfOneTemplateStayApart(t *testing.T) {
	t.Parallel()
	const source = "# Source: shop/templates/jobs.yaml\n"
	got := piped(t, streamOf(source+jobWithTTL("a: b", "x"), source+jobWithTTL("a: b", "z")), "explain", "--format", "json", "-")
	var report any
	require.NoError(t, json.Unmarshal([]byte(got.stdout), &report), got.stderr)
	require.Len(t, object.List(report, "jobs"), 2)
	for _, job := range object.List(report, "jobs") {
		assert.Equal(t, "shop/templates/jobs.yaml", object.Get(job, "file"))
		assert.Len(t, object.List(job, "messages"), 1)
	}
}

func TestAStreamsConfigReadsFromTheWorkingDirectory(t *testing.T) {
	t.Parallel()
	command := commandIn(folderWith(t, map[string]string{"p.yaml": clusterPolicy("Namespace", generateConfigMap("made", "x"))}), "pregen")
	command.Stdin = strings.NewReader(streamOf("# Source: shop/templates/pregen.yaml\n{apiVersion: pregen.dev/v1alpha1, kind: Pregen, spec: {policies: [p.yaml]}}\n", shopNamespace))
	assert.Contains(t, outcomeOf(t, command).stdout, "name: made")
}
