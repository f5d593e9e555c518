//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

const (
	diffWorkflow    = "github/pregen-diff.yaml"
	commentWorkflow = "github/pregen-comment.yaml"
	gitLabJobs      = "gitlab-ci.yaml"
	commentMark     = "<!-- pregen diff -->\n"
)

func ciFile(t *testing.T, name string) object {
	t.Helper()
	return parse(t, exampleSource(t, "pull-request").read(name))[0]
}

// ciSteps returns the steps of a workflow's job.
func ciSteps(t *testing.T, workflow, job string) (steps objects) {
	t.Helper()
	for _, step := range field(ciFile(t, workflow), "jobs", job, "steps").([]any) {
		steps = append(steps, &unstructured.Unstructured{Object: step.(map[string]any)})
	}
	return steps
}

func gitHubScript(t *testing.T, workflow, job, step string) string {
	t.Helper()
	found := ciSteps(t, workflow, job).where(func(o object) bool { return field(o, "name") == step })
	require.Len(t, found, 1)
	return field(found[0], "run").(string)
}

func gitLabScript(t *testing.T, job string) string {
	t.Helper()
	return field(ciFile(t, gitLabJobs), job, "script", 0).(string)
}

func (w *workspace) tryScript(script string, env ...string) result {
	w.t.Helper()
	w = w.in(".")
	w.env = append(append(w.env, "TMPDIR="+w.dir, "RUNNER_TEMP="+w.dir, "no_proxy=127.0.0.1"), env...)
	return w.try("bash", "-e", "-o", "pipefail", "-c", "PATH=$PWD/bin:$PATH\n"+script)
}

func TestPullRequestWorkflowsPassActionlint(t *testing.T) {
	exampleSource(t, "pull-request").run("actionlint", diffWorkflow, commentWorkflow)
}

func TestPullRequestCodeMeetsNoTokenThatWrites(t *testing.T) {
	assert.Equal(t, map[string]any{"contents": "read"}, field(ciFile(t, diffWorkflow), "permissions"))
	for _, step := range ciSteps(t, diffWorkflow, "diff") {
		if strings.Contains(fmt.Sprint(field(step, "uses")), "checkout") {
			assert.Equal(t, false, field(step, "with", "persist-credentials"))
		}
	}
	for _, step := range ciSteps(t, commentWorkflow, "comment") {
		assert.NotContains(t, fmt.Sprint(field(step, "uses")), "checkout")
		assert.NotContains(t, fmt.Sprint(field(step, "run")), "${{", "a branch's name would become code")
	}
	assert.NotContains(t, fmt.Sprint(field(ciFile(t, gitLabJobs), "pregen-diff")), "TOKEN")
}

func TestPullRequestGateKeepsTheReport(t *testing.T) {
	for base, script := range map[string]string{"HEAD^": gitHubScript(t, diffWorkflow, "diff", "Compare"), "abc": gitLabScript(t, "pregen-diff")} {
		for code := range 2 {
			w := newWorkspace(t, files{"bin/pregen": fmt.Sprintf("#!/bin/sh\necho \"$*\"\nexit %d\n", code)})
			r := w.tryScript(script, "GITHUB_STEP_SUMMARY=summary", "CI_MERGE_REQUEST_TARGET_BRANCH_SHA=", "CI_MERGE_REQUEST_DIFF_BASE_SHA=abc")
			assert.Equal(t, code, r.code, r.stderr)
			assert.Equal(t, "diff --base "+base+" --format markdown --fail-on immutable,removed .\n", w.read("pregen-diff.md"))
		}
	}
}

// A forge is a mock of GitHub's or GitLab's API on loopback, with the comments of one pull request.
type forge struct {
	sync.Mutex
	*http.ServeMux
	url      string
	comments []forgeComment
	writes   int
}

type forgeUser struct {
	ID    int    `json:"id"`
	Login string `json:"login"`
}

type forgeComment struct {
	ID     int       `json:"id"`
	Body   string    `json:"body"`
	User   forgeUser `json:"user"`
	Author forgeUser `json:"author"`
}

var forgeBot = forgeUser{1, "github-actions[bot]"}

// otherComments fill more than a page.
const otherComments = 120

// newForge serves the comments at list, and takes their updates at update. Those that it starts with must stay as they are.
func newForge(t *testing.T, list, update string) *forge {
	f := &forge{ServeMux: http.NewServeMux()}
	f.add(forgeBot, "Another workflow quotes "+commentMark)
	for range otherComments - 1 {
		f.add(forgeUser{2, "stranger"}, commentMark+"Not the bot's")
	}
	others := slices.Clone(f.comments)
	t.Cleanup(func() { assert.Equal(t, others, f.comments[:otherComments]) })

	body := func(r *http.Request) string {
		var comment forgeComment
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&comment))
		f.writes++
		return comment.Body
	}
	f.HandleFunc("GET "+list, func(w http.ResponseWriter, r *http.Request) {
		wanted, _ := strconv.Atoi(r.FormValue("page"))
		for i, page := range slices.Collect(slices.Chunk(f.comments, 100)) {
			if i+1 == max(wanted, 1) || r.Header.Get("All-Pages") != "" {
				assert.NoError(t, json.NewEncoder(w).Encode(page))
			}
		}
	})
	f.HandleFunc("POST "+list, func(_ http.ResponseWriter, r *http.Request) { f.add(forgeBot, body(r)) })
	f.HandleFunc(update, func(_ http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		f.comments[id].Body = body(r)
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		f.Lock()
		defer f.Unlock()
		assert.Equal(t, "Bearer token", r.Header.Get("Authorization"))
		f.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	f.url = server.URL
	return f
}

func (f *forge) add(user forgeUser, body string) {
	f.comments = append(f.comments, forgeComment{len(f.comments), body, user, user})
}

func (f *forge) serve(path, text string) {
	f.HandleFunc("GET "+path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) })
}

// comment returns the one comment that was added, and the number of writes so far.
func (f *forge) comment(t *testing.T) (body string, writes int) {
	t.Helper()
	f.Lock()
	defer f.Unlock()
	require.Len(t, f.comments, otherComments+1)
	return f.comments[otherComments].Body, f.writes
}

// assertOneComment posts reports in turn. An empty one stands for a failed run.
func (f *forge) assertOneComment(t *testing.T, post func(report string)) {
	t.Helper()
	for _, c := range [][2]string{
		{commentMark + "First\n", "First\n\nFor "},
		{commentMark + "\"$(exit 1)\" `é` \\\n", "\"$(exit 1)\" `é` \\\n\nFor "},
		{"", "**pregen diff failed.**"},
		{strings.Repeat("x", 300_000), "xxx"},
	} {
		post(c[0])
		body, _ := f.comment(t)
		assert.True(t, strings.HasPrefix(body, commentMark+c[1]), "%.200s", body)
		assert.Less(t, len(body), 65_536)
	}
}

// fakeGH turns the forms of gh api that the workflow uses into requests to a forge.
const fakeGH = `#!/usr/bin/env bash
set -eu
[[ $1 == api ]]
args=("$FORGE/$2" --header "Authorization: Bearer $GH_TOKEN")
shift 2
while (($#)); do
  case $1 in
    --method) args+=(--request "$2") && shift ;;
    --raw-field) args+=(--get --data-urlencode "$2") && shift ;;
    --input) args+=(--data-binary "@$2") && shift ;;
    --paginate) args+=(--header 'All-Pages: true') ;;
    --silent) ;;
    *) exit 2 ;;
  esac
  shift
done
curl --fail --silent --show-error "${args[@]}"
`

func TestPullRequestKeepsOneCommentOnGitHub(t *testing.T) {
	f := newForge(t, "/repos/us/shop/issues/7/comments", "PATCH /repos/us/shop/issues/comments/{id}")
	f.serve("/repos/us/shop/pulls", `[
		{"number": 5, "head": {"sha": "abc", "ref": "$(false)", "repo": {"full_name": "them/other"}}},
		{"number": 6, "head": {"sha": "abc", "ref": "other", "repo": {"full_name": "them/shop"}}},
		{"number": 7, "head": {"sha": "abc", "ref": "$(false)", "repo": {"full_name": "them/shop"}}},
		{"number": 8, "head": {"sha": "abc", "ref": "$(false)", "repo": null}}]`)
	post := func(sha, report string) {
		w := newWorkspace(t, files{"bin/gh": fakeGH})
		if report != "" {
			w.write(files{"report/pregen-diff.md": report})
		}
		r := w.tryScript(gitHubScript(t, commentWorkflow, "comment", "Comment"), "FORGE="+f.url, "GH_TOKEN=token",
			"GITHUB_REPOSITORY=us/shop", "HEAD_REPOSITORY=them/shop", "HEAD_BRANCH=$(false)", "HEAD_SHA="+sha, "RUN_URL=run")
		require.Zero(t, r.code, r.stderr)
	}
	f.assertOneComment(t, func(report string) { post("abc", report) })

	post("older", commentMark+"Stale")
	_, writes := f.comment(t)
	assert.Equal(t, 4, writes, "a run of an earlier commit commented")
}

func TestPullRequestKeepsOneCommentOnGitLab(t *testing.T) {
	const requests = "/projects/1/merge_requests"
	f := newForge(t, requests+"/7/notes", "PUT "+requests+"/7/notes/{id}")
	f.serve("/user", `{"id": 1}`)
	// The first has no pipeline, the second a private fork, and the third is still running.
	f.serve(requests, `[{"iid": 4}, {"iid": 5}, {"iid": 6}, {"iid": 7}]`)
	f.serve(requests+"/4", `{"head_pipeline": null}`)
	f.serve(requests+"/5", `{"head_pipeline": {"id": 50, "project_id": 3}}`)
	f.serve(requests+"/6", `{"head_pipeline": {"id": 60, "project_id": 1}}`)
	f.serve("/projects/1/pipelines/60/jobs", `[{"name": "pregen-diff", "status": "running"}]`)
	f.serve(requests+"/7", `{"head_pipeline": {"id": 70, "project_id": 2}}`)
	jobs := 0
	f.HandleFunc("GET /projects/2/pipelines/70/jobs", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `[{"name": "lint", "status": "success"},
			{"name": "pregen-diff", "status": "failed", "id": %d, "web_url": "jobs/%[1]d", "commit": {"id": "abc"}}]`, jobs)
	})
	sweep := func() {
		r := newWorkspace(t, nil).tryScript(gitLabScript(t, "pregen-comment"), "CI_API_V4_URL="+f.url, "CI_PROJECT_ID=1", "PREGEN_COMMENT_TOKEN=token")
		require.Zero(t, r.code, r.stderr)
	}
	post := func(report string) {
		f.Lock()
		if jobs++; report != "" {
			f.serve(fmt.Sprintf("/projects/2/jobs/%d/artifacts/pregen-diff.md", jobs), report)
		}
		f.Unlock()
		sweep()
	}
	f.assertOneComment(t, post)

	post("/close\n\r/merge\n")
	sweep()
	body, writes := f.comment(t)
	assert.Contains(t, body, "\n\\/close\n\\/merge\n")
	assert.Equal(t, 5, writes, "a job's report was posted twice")
}
