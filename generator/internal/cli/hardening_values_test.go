package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

func piped(t *testing.T, input string, args ...string) outcome {
	t.Helper()
	command := commandIn(t.TempDir(), "pregen", args...)
	command.Stdin = strings.NewReader(input)
	return outcomeOf(t, command)
}

func streamOf(documents ...string) string { return strings.Join(documents, "---\n") }

func resourceListOf(documents ...string) string {
	return "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n" + strings.Join(lists.Map(documents, func(document string) string {
		return "- " + strings.ReplaceAll(strings.TrimSuffix(document, "\n"), "\n", "\n  ") + "\n"
	}), "")
}

// applied returns the last object of a name in a stream or a list, read with kubectl's library.
func applied(t *testing.T, text, name string) (found any) {
	t.Helper()
	for document := range strings.SplitSeq(text, "---\n") {
		var value any
		require.NoError(t, yaml.Unmarshal([]byte(document), &value), document)
		for _, o := range append(object.List(value, "items"), value) {
			if own := object.String(o, "metadata", "name"); own != "" && strings.HasPrefix(own, name) {
				found = o
			}
		}
	}
	require.NotNil(t, found, text)
	return found
}

// rewrite edits the file of folderWithDocuments.
func rewrite(t *testing.T, dir, from, to string) {
	t.Helper()
	const name = "all.yaml"
	text := filesIn(t, dir)[name]
	require.Contains(t, text, from)
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.ReplaceAll(text, from, to)), 0o644))
}

func celPolicy(entry string) string {
	return `apiVersion: policies.kyverno.io/v1
kind: GeneratingPolicy
metadata: {name: g, annotations: {config.kubernetes.io/local-config: "true"}}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [example.com], apiVersions: [v1], resources: [widgets], operations: [CREATE]}]
  generate:
  - ` + entry + "\n"
}

func widget(spec string) string {
	return "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: source, namespace: platform, labels: {public: no}}\nspec: " + spec + "\n"
}

const makeWidget = "apiVersion: example.com/v1, kind: Widget, name: made, namespace: shop"

func widgetRule(spec string) string {
	return clusterPolicy("Widget", "generate: {"+makeWidget+", data: {spec: "+spec+"}}")
}

func widgetTemplate(spec string) string {
	return celPolicy(fmt.Sprintf("template: {interpolate: cel, value: %q}", "{apiVersion: example.com/v1, kind: Widget, metadata: {name: made, namespace: shop}, spec: "+spec+"}"))
}

const spellings = `{v: [y, Y, yes, Yes, YES, on, On, ON, n, N, no, No, NO, off, Off, OFF, yEs, "no", 'on', !!str off, True, &b off, *b,
      0440, 0o14, 089, 1_000, 1__0, 1e3, 0x1F, 0b11, +1, .5, 1., 1:30, 2031-05-06, 2031-05-06T07:08:09Z, ~, Null, "", =,
      9007199254740993, 18446744073709551615, 123456789012345678901234567890, !!binary aGk=, !!binary "aGVs\nbG8=\n", !!float 1],
      keys: [{on: 1}, {"on": 1}, {n: 1}, {True: 1}, {0x10: 1}, {010: 1}, {80: 1}, {1_000: 1}, {1.50: 1}, {1e3: 1}, {2031-05-06: 1}, {!!binary aGk=: 1}],
      base: &base {debug: off}, merged: {<<: *base}}`

func TestWhatIsCarriedOverMeansTheSameToKubectl(t *testing.T) {
	t.Parallel()
	source := widget(spellings)
	want := object.Get(applied(t, source, "source"), "spec")
	for name, policy := range map[string]string{
		"data":    widgetRule(spellings),
		"foreach": clusterPolicy("Widget", "generate: {foreach: [{list: '[request.object]', "+makeWidget+", data: {spec: '{{element.spec}}'}}]}"),
		"clone":   clusterPolicy("Widget", "generate: {"+makeWidget+", clone: {namespace: platform, name: source}}"),
		"trigger": widgetRule("'{{request.object.spec}}'"),
		"look-up": clusterPolicy("Widget", "context: [{name: w, apiCall: {urlPath: /apis/example.com/v1/namespaces/platform/widgets/source}}], "+
			"generate: {"+makeWidget+", data: {spec: '{{w.spec}}'}}"),
		"variable":    clusterPolicy("Widget", "context: [{name: w, variable: {value: "+spellings+"}}], generate: {"+makeWidget+", data: {spec: '{{w}}'}}"),
		"cloneList":   clusterPolicy("Widget", "generate: {namespace: shop, cloneList: {namespace: platform, kinds: [example.com/v1/Widget]}}"),
		"template":    widgetTemplate(spellings),
		"placeholder": widgetTemplate("'(( object.spec ))'"),
		"CEL copy":    celPolicy(`expression: generator.Apply("shop", [object])`),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for _, input := range []string{streamOf(policy, source), resourceListOf(policy, source)} {
				got := piped(t, input)
				require.Zero(t, got.code, got.stderr)
				made := applied(t, got.stdout, "")
				assert.Equal(t, "shop", object.String(made, "metadata", "namespace"))
				assert.Equal(t, want, object.Get(made, "spec"))
			}
			dir := folderWithDocuments(t, policy, source)
			require.Zero(t, pregenIn(t, dir, "render", "--write", ".").code)
			again := pregenIn(t, dir, "render", "--check", ".")
			assert.Zero(t, again.code, again.stdout)
		})
	}
}

func TestAPlainBooleanIsAStringOnceComputed(t *testing.T) {
	t.Parallel()
	for policy, want := range map[string]any{
		widgetRule("'{{request.object.spec.v}}'"):                          false,
		widgetRule("'{{request.object.spec.w || request.object.spec.v}}'"): false,
		widgetRule("'{{not_null(request.object.spec.v)}}'"):                false,
		widgetTemplate("'(( dyn(object.spec.v) ))'"):                       false,
		widgetRule("'{{to_string(request.object.spec.v)}}'"):               "no",
		widgetRule("'{{to_lower(request.object.spec.v)}}'"):                "no",
		widgetRule(`"{{'no'}}"`):                                           "no",
		widgetRule("'{{request.object.metadata.labels.public}}'"):          "no",
		widgetRule("'{{keys(request.object.spec)[0]}}'"):                   "on",
		widgetRule("{'{{request.object.spec.v}}': x}"):                     map[string]any{"no": "x"},
		widgetTemplate("'(( string(object.spec.v) ))'"):                    "no",
	} {
		got := piped(t, streamOf(policy, widget("{v: no, on: 1}")))
		assert.Equal(t, want, object.Get(applied(t, got.stdout, "made"), "spec"), policy)
	}
}

func TestAPlainBooleanIsAStringWhereKubernetesTakesNoOther(t *testing.T) {
	t.Parallel()
	const entries = "{a: no, on: '{{request.object.spec.v}}'}"
	for _, c := range []struct{ kind, data, field string }{
		{"ConfigMap", "data: " + entries, "data"},
		{"Secret", "stringData: " + entries, "stringData"},
		{"Service", "spec: {selector: " + entries + "}", "spec.selector"},
		{"Pod", "metadata: {labels: " + entries + "}", "metadata.labels"},
		{"Pod", "metadata: {annotations: " + entries + "}", "metadata.annotations"},
		{"Thing", "spec: {claims: [{metadata: {labels: " + entries + "}}]}", "spec.claims[0].metadata.labels"},
		{"Thing", "spec: {selector: {matchLabels: " + entries + "}}", "spec.selector.matchLabels"},
	} {
		got := piped(t, streamOf(clusterPolicy("Widget", "generate: {apiVersion: v1, kind: "+c.kind+", name: y, namespace: no, data: {"+c.data+"}}"), widget("{v: yes}")))
		made := applied(t, got.stdout, "y")
		assert.Equal(t, "no", object.Get(made, "metadata", "namespace"))
		assert.Subset(t, object.AtField(made, c.field), map[string]any{"a": "no", "on": "yes"}, c.field)
	}
}

func TestQuotesChangeEarlierOutputButNoName(t *testing.T) {
	t.Parallel()
	const file = "generated/shop/job_seed-.yaml"
	dir := folderWithDocuments(t, shopNamespace, clusterPolicy("Namespace",
		`generate: {apiVersion: batch/v1, kind: Job, name: seed, namespace: shop, data: {spec: {template: {spec: {hostNetwork: "no"}}}}}`))
	require.Zero(t, pregenIn(t, dir, "render", "--write", ".").code)
	quoted := filesIn(t, dir)[file]
	for _, c := range []struct{ from, to, want string }{{`"no"}`, "no}", strings.Replace(quoted, `"no"`, "no", 1)}, {"no}", `"no"}`, quoted}} {
		rewrite(t, dir, c.from, c.to)
		require.Zero(t, pregenIn(t, dir, "render", "--write", ".").code)
		assert.Equal(t, c.want, filesIn(t, dir)[file])
		assert.Zero(t, pregenIn(t, dir, "render", "--check", ".").code)
	}
}

func TestEarlierOutputIsCorrectedInAStreamAndAList(t *testing.T) {
	t.Parallel()
	earlier := strings.Split(piped(t, streamOf(widgetRule("{v: 'no'}"), widget("{}"))).stdout, "---\n")
	documents := slices.Concat(earlier, []string{widgetRule("{v: no}")})
	for _, input := range []string{streamOf(documents...), resourceListOf(documents...)} {
		assert.Equal(t, false, object.Get(applied(t, piped(t, input).stdout, "made"), "spec", "v"))
	}
}

func TestAPlainBooleanInAJSONFile(t *testing.T) {
	t.Parallel()
	const earlier = `{"apiVersion": "example.com/v1", "kind": "Widget", "spec": {"v": "no", "on": 1}, "metadata": {"name": "made", "namespace": "shop",
"labels": {"pregen.dev/generated": "true"}, "annotations": {"pregen.dev/rule": "ClusterPolicy/p/r", "pregen.dev/trigger": "Widget.example.com/platform/source"}}}`
	for _, name := range []string{"generated/made.json", "generated/made.yaml"} {
		dir := folderWith(t, map[string]string{"all.yaml": streamOf(widgetRule("{v: no, on: 1}"), widget("{}")), name: earlier})
		require.Zero(t, pregenIn(t, dir, "render", "--write", ".").code)
		assert.Contains(t, filesIn(t, dir)[name], `"v": false`)
		assert.Contains(t, filesIn(t, dir)[name], `"true": 1`)
		assert.Zero(t, pregenIn(t, dir, "render", "--check", ".").code)
	}
}

func TestRulesThatDifferInQuotesDisagree(t *testing.T) {
	t.Parallel()
	got := piped(t, streamOf(widgetRule("{v: no}"), widgetTemplate("{v: 'no'}"), widget("{}")))
	assert.Equal(t, 1, got.code)
	assert.Contains(t, got.messages(), "differ at spec.v")
}

func TestACopyShedsClaims(t *testing.T) {
	t.Parallel()
	for entry, stays := range map[string]bool{
		"configsync.gke.io/resource-id: x": false, "configsync.gke.io/declared-version: v1": false, "configmanagement.gke.io/token: x": false,
		"app.kubernetes.io/managed-by: configmanagement.gke.io": false, "config.k8s.io/owning-inventory: x": false,
		"applyset.kubernetes.io/part-of: x": false, "argocd.argoproj.io/instance: x": false, "helm.toolkit.fluxcd.io/name: x": false,
		"kapp.k14s.io/app: x": false, "kapp.k14s.io/original: x": false, "objectset.rio.cattle.io/hash: x": false,
		"app.kubernetes.io/managed-by: Helm": true, "app.kubernetes.io/instance: x": true, "argocd.argoproj.io/sync-wave: x": true,
		"kapp.k14s.io/change-group: x": true, "kustomize.toolkit.fluxcd.io/prune: x": true, "configsync.gke.io/cluster-name-selector: x": true,
	} {
		source := "{apiVersion: example.com/v1, kind: Widget, metadata: {name: source, namespace: platform, labels: {" + entry + "}, annotations: {" + entry + "}}}\n"
		got := piped(t, streamOf(celPolicy(`expression: generator.Apply("shop", [object])`), source))
		key, _, _ := strings.Cut(entry, ":")
		for _, field := range []string{"labels", "annotations"} {
			assert.Equal(t, stays, object.Get(applied(t, got.stdout, "source"), "metadata", field, key) != nil, entry)
		}
	}
}
