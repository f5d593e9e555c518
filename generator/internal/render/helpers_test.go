package render_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/render"
)

// rendered is a render's output and messages.
type rendered struct {
	t       *testing.T
	objects []*object.Object
	// text is the output as a stream, and log what stderr shows.
	text, log string
	failed    bool
}

func try(t *testing.T, base config.Config, documents ...string) rendered {
	t.Helper()
	result := render.Render(loaded(t, base, documents...))
	var text strings.Builder
	require.NoError(t, manifest.WriteStream(&text, result.Output()))
	return rendered{t, result.Output(), text.String(), result.Report().String(), result.Fails()}
}

// loaded is the input for a stream or a ResourceList.
func loaded(t *testing.T, base config.Config, documents ...string) render.Input {
	t.Helper()
	loader := &load.Loader{Base: base, Stdin: strings.NewReader(strings.Join(documents, "\n---\n"))}
	files, errs := loader.Read([]string{load.Stdin}, object.Item)
	require.Empty(t, append(errs, files.Diagnostics()...))
	if list := files.All[0].ResourceList(); list != nil {
		return loader.FromList(list)
	}
	in, _ := loader.FromFiles(files, false)
	return in
}

// succeed renders a stream, and checks that a second render changes nothing.
func succeed(t *testing.T, base config.Config, documents ...string) rendered {
	t.Helper()
	first := try(t, base, documents...)
	require.False(t, first.failed, first.log)
	second := try(t, base, first.text)
	require.False(t, second.failed, second.log)
	require.Equal(t, first.text, second.text, "the second render")
	return first
}

func fail(t *testing.T, base config.Config, documents ...string) string {
	t.Helper()
	result := try(t, base, documents...)
	require.True(t, result.failed, result.text)
	return result.log
}

var defaults config.Config

// generated lists the generated objects as Kind/namespace/name.
func (r rendered) generated() []string {
	var ids []string
	for _, o := range r.objects {
		if o.Generated() {
			ids = append(ids, o.ID.String())
		}
	}
	return ids
}

// get returns the one object that a glob on Kind/namespace/name matches.
func (r rendered) get(pattern string) *object.Object {
	r.t.Helper()
	var found []*object.Object
	for _, o := range r.objects {
		if object.Glob(pattern, o.ID.String()) {
			found = append(found, o)
		}
	}
	require.Len(r.t, found, 1, "%s in\n%s", pattern, r.text)
	return found[0]
}

func namespace(name string, more ...string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: %s, %s}}", name, strings.Join(more, ", "))
}

func configMap(metadata, data string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: ConfigMap, metadata: {%s}, data: {%s}}", metadata, data)
}

// workload has a container with more fields, and more in its spec.
func workload(kind, metadata, container string, spec ...string) string {
	apiVersion := map[string]string{"Job": "batch/v1", "Deployment": "apps/v1"}[kind]
	return fmt.Sprintf("{apiVersion: %s, kind: %s, metadata: {%s}, spec: {template: {spec: {containers: [{name: c, %s}]}}, %s}}",
		apiVersion, kind, metadata, container, strings.Join(spec, ", "))
}

func job(metadata, container string, spec ...string) string {
	return workload("Job", metadata, container, spec...)
}

// clusterPolicy is local config, so that it draws no second-owner warning.
func clusterPolicy(name string, rules ...string) string {
	return fmt.Sprintf("{apiVersion: kyverno.io/v1, kind: ClusterPolicy, metadata: {name: %s, annotations: {config.kubernetes.io/local-config: 'true'}}, spec: {rules: [%s]}}",
		name, strings.Join(rules, ", "))
}

func applied(policy string) string {
	return strings.Replace(policy, "config.kubernetes.io/local-config: 'true'", "", 1)
}

// rule generates into the namespace of each trigger that resources matches.
func rule(name, resources, generate string, more ...string) string {
	return fmt.Sprintf("{name: %s, match: {any: [{resources: {%s}}]}, generate: {namespace: '{{request.namespace}}', %s}, %s}",
		name, resources, generate, strings.Join(more, ", "))
}

const (
	onNamespaces = "kinds: [Namespace]"
	aConfigMap   = "apiVersion: v1, kind: ConfigMap, name: made, data: {data: {k: v}}"
	aJob         = "apiVersion: batch/v1, kind: Job, name: seed, data: {spec: {template: {spec: {containers: [{name: c, image: seed}]}}}}"
	chained      = "skipBackgroundRequests: false"
)
