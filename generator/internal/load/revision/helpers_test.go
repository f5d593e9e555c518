package revision

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type files = map[string]string

// fixture is a repository that a test makes.
type fixture struct {
	t   testing.TB
	dir string
}

// newFixture makes an empty repository, out of reach of the user's git config. No copy may outlast the test.
func newFixture(t testing.TB) fixture {
	t.Helper()
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") {
			t.Setenv(name, "")
			require.NoError(t, os.Unsetenv(name))
		}
	}
	home, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	temp := t.TempDir()
	for name, value := range map[string]string{"HOME": home, "XDG_CONFIG_HOME": home, "GIT_CONFIG_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": filepath.Dir(home), "TMPDIR": temp} {
		t.Setenv(name, value)
	}
	t.Cleanup(func() {
		left, _ := filepath.Glob(filepath.Join(temp, "pregen-*"))
		assert.Empty(t, left)
	})
	f := fixture{t, home}
	f.write(files{".gitconfig": "[user]\nname = Test\nemail = test@example.com\n[protocol \"file\"]\nallow = always\n[uploadpack]\nallowFilter\nallowAnySHA1InWant\n[maintenance]\nauto = false\n[gc]\nauto = 0\n"})
	f.git("init", "-b", "main", "shop")
	return f.at("shop")
}

func (f fixture) at(name string) fixture { return fixture{f.t, filepath.Join(f.dir, name)} }

func (f fixture) git(args ...string) string {
	f.t.Helper()
	return f.run("", "git", args...)
}

func (f fixture) run(input, program string, args ...string) string {
	f.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = f.dir, strings.NewReader(input), &stderr
	out, err := cmd.Output()
	require.NoError(f.t, err, "%s %v: %s", program, args, &stderr)
	return strings.TrimSpace(string(out))
}

// follow runs the git command that a cure names.
func (f fixture) follow(cure string) {
	f.t.Helper()
	start := strings.LastIndex(cure, "git ")
	require.GreaterOrEqual(f.t, start, 0, cure)
	command, _, _ := strings.Cut(strings.ReplaceAll(cure[start:], ", ", "; "), "; ")
	f.run("", "sh", "-c", strings.Replace(command, "=N", "=1", 1))
}

func (f fixture) write(content files) {
	f.t.Helper()
	for name, text := range content {
		name = filepath.Join(f.dir, name)
		require.NoError(f.t, os.MkdirAll(filepath.Dir(name), 0o755))
		require.NoError(f.t, os.WriteFile(name, []byte(text), 0o644))
	}
}

func (f fixture) commit(content files) string {
	f.t.Helper()
	f.write(content)
	f.git("add", "--all")
	f.git("commit", "--allow-empty", "-m", "Change")
	return f.git("rev-parse", "HEAD")
}

func (f fixture) clone(flags ...string) fixture {
	f.t.Helper()
	clone := fixture{f.t, f.t.TempDir()}
	f.git(append([]string{"clone", "file://" + f.dir, clone.dir}, flags...)...)
	return clone
}

func (f fixture) open(rev string) *Checkout {
	f.t.Helper()
	checkout, problem := Open(f.t.Context(), f.dir, rev)
	require.Nil(f.t, problem)
	f.t.Cleanup(checkout.Remove)
	return checkout
}

// refuses returns the cure for a revision that cannot be opened.
func (f fixture) refuses(rev, cause string) string {
	f.t.Helper()
	checkout, problem := Open(f.t.Context(), f.dir, rev)
	require.Nil(f.t, checkout)
	require.NotNil(f.t, problem)
	assert.Contains(f.t, problem.Cause, cause)
	return problem.Cure
}

// read returns the files and links in a folder, without git's own.
func read(t testing.TB, dir string) files {
	t.Helper()
	found := files{}
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil, entry.IsDir(), strings.Contains("/"+name+"/", "/.git/"):
		case entry.Type() == fs.ModeSymlink:
			found[name], err = os.Readlink(filepath.Join(dir, name))
			found[name] = "-> " + found[name]
		default:
			var data []byte
			data, err = os.ReadFile(filepath.Join(dir, name))
			found[name] = string(data)
		}
		return err
	}))
	return found
}

// fingerprint returns the time and the digest of everything in a folder.
func fingerprint(t testing.TB, dir string) files {
	t.Helper()
	found := files{}
	require.NoError(t, filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		if err == nil {
			data, _ := os.ReadFile(name)
			found[name] = fmt.Sprintf("%v %x", info.ModTime(), sha256.Sum256(data))
		}
		return err
	}))
	return found
}
