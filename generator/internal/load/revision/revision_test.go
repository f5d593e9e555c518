package revision

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestOpenCopiesTheRevision(t *testing.T) {
	f := newFixture(t)
	f.write(files{"run.sh": "true\n", "empty": "", "a/b/odd\n\tname é": "$Format:%H$", "a/z": "z", ".gitattributes": "* export-ignore export-subst\n"})
	require.NoError(t, os.Chmod(filepath.Join(f.dir, "run.sh"), 0o755))
	require.NoError(t, os.Symlink("../run.sh", filepath.Join(f.dir, "a/link")))
	first, want := f.commit(nil), read(t, f.dir)
	f.commit(files{"a/z": "later", "new": "new"})
	f.write(files{"empty": "edited", "untracked": ""})

	checkout := f.open("HEAD~")
	assert.Equal(t, want, read(t, checkout.Dir))
	assert.Equal(t, first, checkout.Commit)
	assert.Equal(t, f.dir, checkout.WorkTree)
	assert.Equal(t, "shop", filepath.Base(checkout.Dir))
	info, err := os.Stat(filepath.Join(checkout.Dir, "run.sh"))
	require.NoError(t, err)
	assert.NotZero(t, info.Mode()&0o100)
	checkout.Remove()
	assert.NoDirExists(t, filepath.Dir(checkout.Dir))
}

func TestOpenFindsTheRepository(t *testing.T) {
	f := newFixture(t)
	want := files{"apps/web/app.yaml": "web"}
	f.commit(want)
	f.git("worktree", "add", "--detach", "../linked")
	require.NoError(t, os.Symlink(f.at("apps").dir, f.at("../alias").dir))
	linked := f.at("../linked")
	// As in a hook.
	t.Setenv("GIT_DIR", ".git")
	t.Setenv("GIT_INDEX_FILE", ".git/index.lock")
	t.Chdir(f.dir)
	for path, root := range map[string]string{
		".": f.dir, "apps/web": f.dir, "apps/web/app.yaml": f.dir, "apps/gone/app.yaml": f.dir, "../alias/web": f.dir, "../linked/apps": linked.dir,
	} {
		assert.True(t, Resolves(path, "HEAD"), path)
		checkout := fixture{t, path}.open("HEAD")
		assert.Equal(t, root, checkout.WorkTree, path)
		assert.Equal(t, want, read(t, checkout.Dir), path)
	}
}

func TestOpenOnlyReads(t *testing.T) {
	f := newFixture(t)
	f.commit(files{".gitattributes": "*.yaml filter=spy text\n", "a.yaml": "a\n", "b.yaml": "b\n"})
	spy := f.at("../spy").dir
	require.NoError(t, os.WriteFile(spy, []byte("#!/bin/sh\ntouch \"$0.ran\"\n"), 0o755))
	for _, key := range []string{"core.fsmonitor", "filter.spy.clean", "filter.spy.smudge"} {
		f.git("config", key, spy)
	}
	require.NoError(t, os.MkdirAll(f.at(".git/hooks").dir, 0o755))
	for _, hook := range []string{"post-checkout", "post-index-change", "reference-transaction"} {
		require.NoError(t, os.Symlink(spy, f.at(".git/hooks/"+hook).dir))
	}
	// A stale index tempts git to refresh it.
	require.NoError(t, os.Chtimes(f.at("a.yaml").dir, time.Time{}, time.Now().Add(-time.Hour)))

	before := fingerprint(t, f.dir)
	require.NoError(t, os.WriteFile(filepath.Join(f.open("HEAD...").Dir, "b.yaml"), nil, 0o644))
	assert.Equal(t, before, fingerprint(t, f.dir))
	assert.NoFileExists(t, spy+".ran")
}

func TestRemotesLoseTheirCredentials(t *testing.T) {
	f := newFixture(t)
	f.commit(nil)
	var want []string
	for i, urls := range [][2]string{
		{"https://user:secret@example.com/a/b.git", "https://example.com/a/b.git"},
		{"https://secret@example.com/a/b?token=secret", "https://example.com/a/b"},
		{"ssh://git:secret@example.com:22/a/b", "ssh://git@example.com:22/a/b"},
		{"ssh://git@example.com:22/a/b", "ssh://git@example.com:22/a/b"},
		{"git@example.com:1234/b.git", "git@example.com:1234/b.git"},
	} {
		f.git("remote", "add", fmt.Sprint("r", i), urls[0])
		want = append(want, urls[1])
	}
	f.git("config", "http.extraHeader", "Authorization: secret")
	f.git("config", "--global", "remote.global.url", "https://example.com/other")
	f.git("worktree", "add", "../linked")
	for _, tree := range []fixture{f, f.at("../linked")} {
		dir := filepath.Join(tree.open("HEAD").Dir, ".git")
		assert.NotContains(t, fmt.Sprint(read(t, dir)), "secret")
		var got []string
		for line := range strings.Lines(f.git("config", "--file", filepath.Join(dir, "config"), "--get-regexp", "url")) {
			got = append(got, strings.Fields(line)[1])
		}
		assert.Equal(t, want, got)
	}
}

func TestCancellingLeavesNothing(t *testing.T) {
	f := newFixture(t)
	f.commit(apps(60))
	// Each try is stopped later, until one ends in time.
	for wait := time.Duration(0); ; wait += wait/3 + time.Millisecond {
		ctx, cancel := context.WithTimeout(t.Context(), wait)
		checkout, problem := Open(ctx, f.dir, "HEAD")
		cancel()
		if problem == nil {
			defer checkout.Remove()
			assert.Equal(t, apps(60), read(t, checkout.Dir))
			return
		}
		require.Contains(t, problem.Cause, "was stopped")
	}
}

// apps returns five small files for each app.
func apps(n int) files {
	content := files{}
	for i := range 5 * n {
		content[fmt.Sprintf("apps/app-%d/file-%d.yaml", i/5, i%5)] = strings.Repeat(fmt.Sprintf("key: value-%d\n", i), 30)
	}
	return content
}

func BenchmarkOpen1500Files(b *testing.B) {
	f := newFixture(b)
	f.commit(apps(300))
	f.git("gc")
	for b.Loop() {
		checkout := f.open("HEAD")
		b.StopTimer()
		checkout.Remove()
		b.StartTimer()
	}
}
