//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// A specEdit changes one field of a Job's spec. Its parts are entries of a YAML flow map.
type specEdit struct {
	field, given, before, after string
	renames                     bool
}

const (
	indexedJob  = "completionMode: Indexed, completions: 2, parallelism: 2"
	podSpec     = "spec: {restartPolicy: Never, containers: [{name: main, image: example.com/job:v1}]}"
	podTemplate = "template: {" + podSpec + "}"
)

var specEdits = []specEdit{
	{field: "activeDeadlineSeconds", after: "3600"},
	{field: "backoffLimit", before: "1", after: "2"},
	{field: "manualSelector", before: "false", after: "true"},
	{field: "maxFailedIndexes", given: indexedJob + ", backoffLimitPerIndex: 1", before: "1", after: "2"},
	{field: "parallelism", given: "completions: 1", before: "1", after: "2"},
	{field: "podReplacementPolicy", before: "TerminatingOrFailed", after: "Failed"},
	{field: "suspend", before: "false", after: "true"},
	{field: "ttlSecondsAfterFinished", after: "3600"},

	{field: "backoffLimitPerIndex", given: indexedJob, before: "1", after: "2", renames: true},
	{field: "completionMode", given: "completions: 1", after: "Indexed", renames: true},
	{field: "completions", before: "1", after: "2", renames: true},
	{field: "managedBy", after: "kubernetes.io/job-controller", renames: true},
	// Without completions, parallelism takes away their default of 1, which an edit in place would keep.
	{field: "parallelism", after: "2", renames: true},
	{field: "podFailurePolicy", after: "{rules: [{action: FailJob, onExitCodes: {operator: In, values: [3]}}]}", renames: true},
	{
		field: "selector", given: "manualSelector: true, template: {metadata: {labels: {a: x, b: x}}, " + podSpec + "}",
		before: "{matchLabels: {a: x}}", after: "{matchLabels: {b: x}}", renames: true,
	},
	{field: "successPolicy", given: indexedJob, after: "{rules: [{succeededCount: 2}]}", renames: true},
	{field: "template", before: "{" + podSpec + "}", after: "{" + strings.Replace(podSpec, "v1", "v2", 1) + "}", renames: true},
	{field: "template", before: "{" + podSpec + "}", after: "{metadata: {annotations: {a: x}}, " + podSpec + "}", renames: true},
}

func (e specEdit) job(name, value string) string {
	var spec []string
	if e.given != "" {
		spec = append(spec, e.given)
	}
	if value != "" {
		spec = append(spec, e.field+": "+value)
	}
	if !strings.Contains(strings.Join(spec, ""), "template:") {
		spec = append(spec, podTemplate)
	}
	return fmt.Sprintf("apiVersion: batch/v1\nkind: Job\nmetadata: {name: %s, namespace: demo}\nspec: {%s}\n", name, strings.Join(spec, ", "))
}

func (e specEdit) prefix(index int) string {
	return fmt.Sprintf("%s%d-", strings.ToLower(e.field), index)
}

func editedJobs(value func(specEdit) string) files {
	content := files{"0-namespace.yaml": "apiVersion: v1\nkind: Namespace\nmetadata:\n  name: demo\n"}
	for i, e := range specEdits {
		content[e.prefix(i)+"job.yaml"] = e.job(e.prefix(i), value(e))
	}
	return content
}

func TestClusterEveryJobFieldHasAnEdit(t *testing.T) {
	c, err := sharedCluster()
	require.NoError(t, err)
	var openAPI struct {
		Components struct {
			Schemas map[string]struct{ Properties map[string]json.RawMessage }
		}
	}
	require.NoError(t, c.api.get("/openapi/v3/apis/batch/v1", &openAPI))
	served := slices.Sorted(maps.Keys(openAPI.Components.Schemas["io.k8s.api.batch.v1.JobSpec"].Properties))

	var edited []string
	for _, e := range specEdits {
		edited = append(edited, e.field)
	}
	slices.Sort(edited)
	assert.Equal(t, served, slices.Compact(edited), "add the server's new field to specEdits")
}

func TestClusterJobEditIsARenameOrAcceptedInPlace(t *testing.T) {
	before, after := func(e specEdit) string { return e.before }, func(e specEdit) string { return e.after }

	forEachApplier(t, appliers, editedJobs(before), func(t *testing.T, r *release) {
		jobs := r.deploy().ofKind("Job")
		for _, value := range []func(specEdit) string{after, before} {
			old := jobs
			r.put(editedJobs(value))
			jobs = r.deploy().ofKind("Job")
			for i, e := range specEdits {
				itsJob := func(o object) bool { return strings.HasPrefix(o.GetName(), e.prefix(i)) }
				was, is := old.where(itsJob).only(t, "Job"), jobs.where(itsJob).only(t, "Job")
				assert.Equal(t, e.renames, was.GetName() != is.GetName(), "%s: %q: renamed", e.field, value(e))
				assert.Equal(t, e.renames, was.GetUID() != is.GetUID(), "%s: %q: replaced", e.field, value(e))
				assert.NotEqual(t, field(was, "spec", e.field), field(is, "spec", e.field), "%s: %q did not reach the server", e.field, value(e))
			}
		}
	})
}

// A needless rename would run a migration again, so each must be for an edit that the server cannot make in place.
func TestClusterCannotMakeTheEditsThatRename(t *testing.T) {
	forEachApplier(t, appliers[:1], nil, func(t *testing.T, r *release) {
		r.run("kubectl", "create", "namespace", r.name)
		apply := []string{"apply", "--filename=-", "--output=jsonpath={.spec.completions}"}
		for i, e := range specEdits {
			if !e.renames {
				continue
			}
			job := func(name, value string) string {
				return strings.ReplaceAll(e.job(e.prefix(i)+name, value), "demo", r.name)
			}
			r.pipe(job("edited", e.before), "kubectl", apply...)
			if edited := r.tryPipe(job("edited", e.after), "kubectl", apply...); edited.code != 0 {
				assert.Contains(t, edited.stderr, "field is immutable", "%s: %s", e.field, e.after)
			} else {
				fresh := r.pipe(job("fresh", e.after), "kubectl", apply...)
				assert.NotEqual(t, fresh, edited.stdout, "%s: %s was accepted, and left no stale default", e.field, e.after)
			}
		}
	})
}
