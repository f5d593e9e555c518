//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// copyOfRepository returns the files of this checkout that git does not ignore, as a new repository.
func copyOfRepository(t *testing.T) *workspace {
	t.Helper()
	root := &workspace{t: t, dir: repoRoot}
	content := files{}
	for name := range strings.SplitSeq(root.run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"), "\x00") {
		if info, err := os.Stat(root.path(name)); err == nil && !info.IsDir() {
			content[name] = root.read(name)
		}
	}
	require.Contains(t, content.paths(), "Kptfile")
	w := newWorkspace(t, content)
	w.commit()
	return w
}

func TestRepositoryRendersWithoutChange(t *testing.T) {
	w := copyOfRepository(t)
	for _, name := range w.snapshot().paths() {
		require.False(t, strings.HasSuffix(name, "/Kptfile"), "kpt would render %s too, whatever .krmignore says: name it Kptfile.example", name)
	}
	w.run("kpt", "fn", "render")
	assert.Empty(t, w.run("git", "status", "--porcelain"))
}

func TestRepositoryCanBeFetchedWithKpt(t *testing.T) {
	upstream, w := copyOfRepository(t), newWorkspace(t, nil)
	w.run("kpt", "pkg", "get", "file://"+upstream.dir+"/.git@main", "pregen")
	fetched := w.in("pregen")
	fetched.run("kpt", "fn", "render")

	want, got := upstream.snapshot(), fetched.snapshot()
	require.Equal(t, want.paths(), got.paths())
	assert.Contains(t, got["Kptfile"], "upstreamLock:")
	delete(want, "Kptfile")
	for name := range want {
		assert.Equal(t, want[name], got[name], name)
	}
}

func TestGoInstallGivesABinaryThatNeedsNoCheckout(t *testing.T) {
	clone, w := copyOfRepository(t), newWorkspace(t, storyFiles(t, "generate-name"))
	clone.env = []string{"GOBIN=" + w.path(".bin")}
	clone.run("go", "install", ".")
	require.NoError(t, os.RemoveAll(clone.dir))

	assert.Contains(t, w.run(w.path(".bin/pregen"), "--version"), "pregen")
	rendered := parse(t, w.run(w.path(".bin/pregen"), "render", "."))
	assert.Regexp(t, hashed("migrate-"), rendered.only(t, "Job").GetName())
}
