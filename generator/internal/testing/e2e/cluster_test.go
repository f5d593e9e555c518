//go:build e2e

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClusterSecondApplyWritesNothing(t *testing.T) {
	for _, s := range stories {
		t.Run(s.name, func(t *testing.T) {
			forEachApplier(t, appliers, storyFiles(t, s.name), func(t *testing.T, r *release) {
				first := r.deploy()
				s.check(t, first, r.name)
				assert.Equal(t, first.versions(), r.deploy().versions())
			})
		})
	}
}

func TestClusterEditMakesOneNewJobAndPrunesTheOld(t *testing.T) {
	for story, edit := range map[string]struct{ file, before, after string }{
		"generate-name":   {"job.yaml", "migrate:v1", "migrate:v2"},
		"job-per-rollout": {"web.yaml", "web:v1", "web:v2"},
	} {
		t.Run(story, func(t *testing.T) {
			forEachApplier(t, appliers, storyFiles(t, story), func(t *testing.T, r *release) {
				old := r.deploy().only(t, "Job")
				r.edit(edit.file, edit.before, edit.after)
				job := r.deploy().only(t, "Job")
				assert.NotEqual(t, old.GetName(), job.GetName())

				r.await(func(t *assert.CollectT) {
					pods := r.list(t, "/api/v1/pods?labelSelector=job-name")
					require.Len(t, pods, 1)
					assert.Equal(t, job.GetName(), pods[0].GetLabels()["job-name"])
				})
			})
		})
	}
}

// kubectl's pruning has no annotation that spares an object, so only kpt is tried.
func TestClusterKeepOldKeepsTheReplacedJob(t *testing.T) {
	forEachApplier(t, kptAppliers, storyFiles(t, "generate-name"), func(t *testing.T, r *release) {
		r.edit("Kptfile", execPregen, execPregen+"\n    configMap: {jobs.keepOld: \"true\"}")
		old := r.deploy().only(t, "Job")
		r.edit("job.yaml", "migrate:v1", "migrate:v2")

		jobs := r.deploy().ofKind("Job")
		assert.ElementsMatch(t, []string{id(old), id(r.objects().only(t, "Job"))}, jobs.ids())
		assert.Equal(t, old.GetUID(), jobs.where(func(o object) bool { return id(o) == id(old) }).only(t, "Job").GetUID())
		assert.Len(t, r.list(t, "/api/v1/pods"), 2, "the old Job's pod holds its logs")
	})
}

func TestClusterRemovingATriggerPrunesOnlyWhatItGenerated(t *testing.T) {
	forEachApplier(t, appliers, storyFiles(t, "leftovers"), func(t *testing.T, r *release) {
		want := r.deploy().versions()
		for _, gone := range []string{"CronJob/" + r.name + "/backup", "ConfigMap/" + r.name + "/backup-report"} {
			require.Contains(t, want, gone)
			delete(want, gone)
		}
		r.remove("backup.yaml")
		assert.Equal(t, want, r.deploy().versions())
	})
}

func TestClusterNamespaceThatStopsMatchingLosesOnlyItsCopies(t *testing.T) {
	forEachApplier(t, appliers, storyFiles(t, "fan-out"), func(t *testing.T, r *release) {
		outsideBlue := func(o object) bool { return !strings.Contains(id(o), "-blue") }
		before := r.deploy()
		r.edit("blue.yaml", "team: blue", "former-team: blue")

		after := r.deploy()
		assert.Equal(t, before.where(outsideBlue).versions(), after.where(outsideBlue).versions())
		assert.ElementsMatch(t, append(before.where(outsideBlue).ids(), "Namespace//"+r.name+"-blue"), after.ids())
	})
}

func TestClusterAcceptsTheLongestNames(t *testing.T) {
	indexed := func(completions int) string {
		return fmt.Sprintf("completionMode: Indexed, completions: %d, parallelism: 1,", completions)
	}
	tail := strings.Repeat("x", 80)
	// A pod's host name is its Job's name, a dash and its index, in 63 characters.
	jobs := map[string]struct {
		spec   string
		length int
	}{
		"a" + tail:                     {"", 63},
		"b" + tail[:51]:                {"", 63},
		"c" + tail[:51] + "." + tail:   {"", 63},
		"d" + tail:                     {indexed(1), 61},
		"e" + tail:                     {indexed(10), 61},
		"f" + tail:                     {indexed(11), 60},
		"g" + tail:                     {indexed(100000), 57},
		"h" + strings.Repeat("-x", 40): {indexed(101), 59},
	}
	content := files{"0-namespace.yaml": storyFiles(t, "generate-name")["0-namespace.yaml"]}
	want := map[string]int{}
	for prefix, job := range jobs {
		content[prefix[:1]+".yaml"] = fmt.Sprintf(`apiVersion: batch/v1
kind: Job
metadata: {name: %[1]s-, generateName: %[1]s-, namespace: demo}
spec: {%s template: {spec: {restartPolicy: Never, containers: [{name: main, image: %q}]}}}
`, prefix, job.spec, endlessImage)
		want[prefix[:1]] = job.length
	}

	forEachApplier(t, appliers, content, func(t *testing.T, r *release) {
		got := map[string]int{}
		for _, job := range r.deploy().ofKind("Job") { // Each has a running pod by now.
			assert.Regexp(t, anyHash+"$", job.GetName())
			got[job.GetName()[:1]] = len(job.GetName())
		}
		assert.Equal(t, want, got)
	})
}
