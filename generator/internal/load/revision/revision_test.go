package revision

import (
	"os"
	"path/filepath"
	"testing"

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
