//go:build e2e

package e2e

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fetch commits a package and returns a copy made by kpt pkg get.
func fetch(upstream *workspace) *workspace {
	upstream.t.Helper()
	upstream.commit()
	parent := newWorkspace(upstream.t, nil)
	parent.run("kpt", "pkg", "get", "file://"+upstream.dir+"/.git@main", "app")
	return parent.in("app")
}

// forEachUpstream runs a test with an upstream that commits its sources, and with one that commits them rendered.
func forEachUpstream(t *testing.T, story string, test func(t *testing.T, upstream *workspace, prepare func())) {
	t.Run("upstream not rendered", func(t *testing.T) {
		test(t, storyPackage(t, story), func() {})
	})
	t.Run("upstream rendered", func(t *testing.T) {
		upstream := storyPackage(t, story)
		upstream.kptRender()
		test(t, upstream, upstream.kptRender)
	})
}

func TestKptUpdateEndsWithOneJobThatHasBothChanges(t *testing.T) {
	forEachUpstream(t, "generate-name", func(t *testing.T, upstream *workspace, prepare func()) {
		local := fetch(upstream)
		local.kptRender()
		local.edit("job.yaml", `"100"`, `"250"`)
		local.kptRender()

		for _, release := range [][2]string{{"migrate:v1", "migrate:v2"}, {"migrate:v2", "migrate:v3"}} {
			upstream.edit("job.yaml", release[0], release[1])
			prepare()
			upstream.commit()
			local.run("kpt", "pkg", "update")
			local.kptRender()

			both := strings.NewReplacer(`"100"`, `"250"`, "migrate:v1", release[1]).Replace(storyFiles(t, "generate-name")["job.yaml"])
			want, got := renderStream(t, both).only(t, "Job"), local.objects().only(t, "Job")
			assert.Equal(t, field(want, "spec"), field(got, "spec"))
			assert.Equal(t, want.GetName(), got.GetName())
		}
	})
}

func TestKptUpdateEndsWithOneGeneratedJob(t *testing.T) {
	forEachUpstream(t, "job-per-rollout", func(t *testing.T, upstream *workspace, prepare func()) {
		local := fetch(upstream)
		local.edit("web.yaml", "web:v1", "web:local")
		local.kptRender()

		upstream.edit("policy.yaml", "warm:v1", "warm:v2")
		prepare()
		upstream.commit()
		local.run("kpt", "pkg", "update")
		local.kptRender()

		both := strings.NewReplacer("web:v1", "web:local", "warm:v1", "warm:v2").Replace(storyFiles(t, "job-per-rollout").stream())
		assert.Equal(t, renderStream(t, both).only(t, "Job").GetName(), local.objects().only(t, "Job").GetName())
	})
}

func TestKptUpdateCarriesAPolicyChangeToLocalTriggers(t *testing.T) {
	forEachUpstream(t, "fan-out", func(t *testing.T, upstream *workspace, prepare func()) {
		local := fetch(upstream)
		local.write(files{"red.yaml": strings.ReplaceAll(upstream.read("blue.yaml"), "blue", "red")})
		local.kptRender()

		upstream.edit("policy.yaml", `paging: "on"`, `paging: "off"`)
		upstream.remove("green.yaml")
		prepare()
		upstream.commit()
		local.run("kpt", "pkg", "update")
		local.kptRender()

		teams := local.objects().generated().where(func(o object) bool { return o.GetName() == "team" })
		assert.Equal(t, []string{"ConfigMap/demo-blue/team", "ConfigMap/demo-red/team"}, teams.ids())
		for _, team := range teams {
			assert.Equal(t, "off", field(team, "data", "paging"), id(team))
		}
	})
}

// The catalog's functions are images, which these tests do not pull. The scripts edit the same fields.
const (
	setImage     = "#!/bin/sh\nexec sed \"/# kpt-set: .{image}/s|image: [^ ]*|image: $1|\"\n"
	setNamespace = "#!/bin/sh\nexec sed -E \"s/(name|namespace): demo[a-z-]*/\\1: $1/\"\n"
)

func TestKptSetterBeforePregenRenamesInTheSameRender(t *testing.T) {
	w := storyPackage(t, "generate-name")
	source := w.read("job.yaml")
	for _, image := range []string{"example.com/migrate:v2", "example.com/migrate:v3"} {
		w.write(files{"set-image": setImage, "Kptfile": kptfile("app", "exec: ./set-image "+image, execPregen)})
		w.kptRender()

		want := renderStream(t, strings.Replace(source, "example.com/migrate:v1", image, 1)).only(t, "Job")
		assert.Equal(t, want, w.objects().only(t, "Job"))
	}
}

func TestKptSetterThatMovesEarlierOutputLeavesNoCopies(t *testing.T) {
	w := storyPackage(t, "leftovers")
	for _, namespace := range []string{"demo-test", "demo-live"} {
		w.write(files{"set-namespace": setNamespace, "Kptfile": kptfile("app", "exec: ./set-namespace "+namespace, execPregen)})
		w.kptRender()

		want := []string{"ConfigMap/" + namespace + "/backup-report", "ConfigMap/" + namespace + "/digest-report"}
		assert.Equal(t, want, w.objects().generated().ids())
	}
}

func TestKptNestedPackagesEachKeepTheirOwnOutput(t *testing.T) {
	parent := newWorkspace(t, files{"Kptfile": kptfile("parent", execPregen)})
	child := parent.in("child")
	child.write(storyFiles(t, "fan-out"))
	child.write(storyFiles(t, "generate-name"))
	child.write(files{"Kptfile": kptfile("child", execPregen)})
	child.kptRender()
	alone := child.snapshot()

	parent.kptRender()
	require.Equal(t, alone, child.snapshot(), "the parent changed its child's output")
	require.Equal(t, child.objects().ids(), parent.objects().ids(), "the parent repeated its child's output")

	// The parent's triggers meet the child's policy, and the child's triggers the parent's policy.
	parent.write(files{"red.yaml": strings.ReplaceAll(alone["blue.yaml"], "blue", "red")})
	parent.write(files{"policy.yaml": storyFiles(t, "stable-output")["policy.yaml"]})
	parent.kptRender()
	assert.Equal(t, alone, child.snapshot())
	red := []string{"ConfigMap/demo-red/ca", "ConfigMap/demo-red/team", "Deployment/demo-red/agent", "NetworkPolicy/demo-red/deny-ingress"}
	assert.ElementsMatch(t, append([]string{"Deployment/demo-blue/agent", "Deployment/demo-green/agent"}, red...),
		parent.in("generated").objects().ids())

	child.remove("blue.yaml")
	child.remove("green.yaml")
	parent.kptRender()
	assert.Empty(t, child.objects().generated().ids())
	assert.Equal(t, red, parent.objects().generated().ids())
}

func TestKptParentSetterRenamesAJobInItsChild(t *testing.T) {
	source := storyFiles(t, "generate-name")["job.yaml"]
	w := newWorkspace(t, files{
		"Kptfile":        kptfile("parent", "exec: ./set-image example.com/migrate:v2", execPregen),
		"set-image":      setImage,
		"child/Kptfile":  kptfile("child", execPregen),
		"child/job.yaml": source,
	})
	w.kptRender()

	want := renderStream(t, strings.Replace(source, "migrate:v1", "migrate:v2", 1)).only(t, "Job")
	assert.Equal(t, want, w.in("child").objects().only(t, "Job"))
}
