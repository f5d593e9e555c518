package release_test

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator"
)

// v1 is what the release of format version 1 answers to --version.
const v1 = "pregen version 900b06e"

var (
	binaryPath  = flag.String("binary", "", "the absolute `path` of a pregen to test in place of this checkout")
	programPath = flag.String("program", "", "the absolute `path` of this package's test binary, built in another checkout")
	record      = flag.Bool("record", false, "write the want/ files from -binary and -program, which must be the release")
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"pregen":  func() { os.Exit(generator.Main()) },
		"program": func() { os.Exit(program()) },
	})
}

func TestV1(t *testing.T) {
	bin := t.TempDir()
	for name, path := range map[string]string{"pregen": *binaryPath, "program": *programPath} {
		if path != "" {
			// A link that leads nowhere would be passed over, and this checkout tested.
			require.True(t, filepath.IsAbs(path), "%s is not an absolute path", path)
			_, err := exec.LookPath(path)
			require.NoError(t, err)
			require.NoError(t, os.Symlink(path, filepath.Join(bin, name)))
		}
	}
	if *record {
		require.NotEmpty(t, *binaryPath, "-record needs -binary")
		requireRelease(t, *binaryPath, "--version")
		if *programPath != "" {
			requireRelease(t, filepath.Join(bin, "program"), "main", "--version")
		}
	}

	testscript.Run(t, testscript.Params{
		Dir:             filepath.Join("testdata", "v1"),
		UpdateScripts:   *record,
		ContinueOnError: true,
		Cmds:            commands(),
		Condition: func(name string) (bool, error) {
			if name != "program" {
				return false, fmt.Errorf("unknown condition %q", name)
			}
			return *binaryPath == "" || *programPath != "", nil
		},
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
			// Under the race detector, every process would wait a second before it ends.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			return nil
		},
	})
}

func requireRelease(t *testing.T, path string, args ...string) {
	t.Helper()
	version, err := exec.CommandContext(t.Context(), path, args...).Output()
	require.NoError(t, err)
	require.Equal(t, v1, strings.TrimSpace(string(version)), "only the release may write expected files")
}
