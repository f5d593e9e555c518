package revision

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestRevisions(t *testing.T) {
	f := newFixture(t)
	fork := f.commit(files{"a": "1"})
	f.git("tag", "-a", "-m", "First", "v1")
	tip := f.commit(files{"a": "2"})
	f.git("checkout", "--detach", fork)
	head := f.commit(files{"a": "3"})
	for rev, want := range map[string]string{"HEAD": head, "main": tip, "v1": fork, tip[:9]: tip, "main^": fork, "main...": fork, "main...HEAD": fork} {
		assert.True(t, Resolves(f.dir, rev), rev)
		assert.Equal(t, want, f.open(rev).Commit, rev)
	}
}

func TestUnknownRevisions(t *testing.T) {
	f := newFixture(t)
	assert.Contains(t, f.refuses("HEAD", "no commits yet"), "commit first")
	f.commit(files{"a": "1"})
	f.git("update-ref", "refs/remotes/origin/topic", "HEAD")
	f.git("branch", "unrelated", f.git("commit-tree", "-m", "Other", "HEAD^{tree}"))
	for _, c := range []struct{ rev, cause, cure string }{
		{"mian", "mian is unknown", "git fetch"},
		{"topic", "topic is unknown", "write origin/topic"},
		{"topic...", "topic is unknown", "write origin/topic"},
		{"", "not a revision", "a branch"},
		{"--all", "not a revision", "a branch"},
		{"HEAD...--all", "not a revision", "a branch"},
		{"^main", "unknown", "spelling"},
		{"HEAD^{tree}", "not a commit", "a branch"},
		{"main..HEAD", "is a range", "main... for its merge base"},
		{"unrelated...", "no merge base", "--base unrelated"},
	} {
		assert.False(t, Resolves(f.dir, c.rev), c.rev)
		assert.Contains(t, f.refuses(c.rev, c.cause), c.cure, c.rev)
	}
}

func TestNoUsableRepository(t *testing.T) {
	f := newFixture(t)
	f.commit(files{"a/b": "1"})
	assert.Contains(t, f.at("..").refuses("HEAD", "not in the work tree"), "--base a folder")
	assert.Contains(t, f.clone("--bare").refuses("HEAD", "not in the work tree"), "--base a folder")

	t.Setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
	f.at("..").follow(f.at("a").refuses("HEAD", "another user owns it"))
	f.open("HEAD")

	t.Setenv("PATH", t.TempDir())
	assert.Contains(t, f.refuses("HEAD", "git is not on PATH"), "install git")
}

func TestCuresWorkInAShallowClone(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs programs")
	}
	f := newFixture(t)
	first := f.commit(files{"a": "1"})
	f.git("tag", "v1")
	f.commit(files{"a": "2"})
	f.git("checkout", "-b", "topic", first)
	f.commit(files{"a": "3"})
	for rev, then := range map[string]string{"main": "origin/main", "origin/main": "origin/main", "v1": "origin/v1", "HEAD~": "HEAD~", first: first, first[:8]: first[:8]} {
		clone := f.clone("--depth=1")
		cure := clone.refuses(rev, "not in this shallow clone")
		assert.Contains(t, cure, "fetch-depth: 0")
		clone.follow(cure)
		clone.open(then)
	}
	clone := f.clone("--depth=1", "--no-single-branch")
	clone.follow(clone.refuses("origin/main...", "lacks the merge base"))
	assert.Equal(t, first, clone.open("origin/main...").Commit)
}

func TestPartialCloneFetchesNothing(t *testing.T) {
	f := newFixture(t)
	want := files{"apps/a": "1", "apps/gone": "gone", "same": "same"}
	f.commit(want)
	f.git("rm", "apps/gone")
	f.commit(files{"apps/a": "2"})
	for _, filter := range []string{"blob:none", "tree:0"} {
		clone := f.clone("--filter=" + filter)
		before := fingerprint(t, clone.dir)
		clone.open("HEAD")
		cure := clone.refuses("HEAD~", "partial clone")
		assert.Equal(t, before, fingerprint(t, clone.dir))
		clone.follow(cure)
		assert.Equal(t, want, read(t, clone.open("HEAD~").Dir))
	}
}
