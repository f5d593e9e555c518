//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// unrenderedPackage has Jobs to rename, a file that refers to one, and an object to generate.
func unrenderedPackage(jobs int) map[string]string {
	files := map[string]string{
		"namespace.yaml": shopNamespace,
		"policy.yaml":    clusterPolicy("Namespace", generateConfigMap("c", "x")),
		"waits.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: waits, namespace: shop}\n" +
			"spec: {containers: [{name: main, image: kubectl, args: [wait, job/step0-]}]}\n",
	}
	for i := range jobs {
		files[fmt.Sprintf("jobs/%03d.yaml", i)] = fmt.Sprintf("apiVersion: batch/v1\nkind: Job\nmetadata: {generateName: step%d-, namespace: shop}\n"+
			"spec: {template: {spec: {containers: [{name: main, image: app}]}}}\n", i)
	}
	return files
}

// renderedFiles returns what a run that nothing disturbs makes of files.
func renderedFiles(t *testing.T, files map[string]string) map[string]string {
	t.Helper()
	dir := folderWith(t, files)
	got := pregenIn(t, dir, "render", "--write", ".")
	require.Zero(t, got.code, got.stderr)
	rendered := filesIn(t, dir)
	require.NotEqual(t, files["waits.yaml"], rendered["waits.yaml"])
	return rendered
}

func assertNextRunFinishes(t *testing.T, dir string, want map[string]string) {
	t.Helper()
	got := pregenIn(t, dir, "render", "--write", ".")
	assert.Zero(t, got.code, got.stderr)
	assert.Equal(t, want, filesIn(t, dir))
}

// signalWhen signals a command as soon as a file matches a pattern. The command may end first.
func signalWhen(t *testing.T, command *exec.Cmd, pattern string, signal os.Signal) {
	t.Helper()
	require.NoError(t, command.Start())
	ended := make(chan error, 1)
	go func() { ended <- command.Wait() }()
	for {
		select {
		case err := <-ended:
			require.NoError(t, err)
			return
		case <-time.After(100 * time.Microsecond):
		}
		if found, _ := filepath.Glob(filepath.Join(command.Dir, pattern)); len(found) > 0 {
			_ = command.Process.Signal(signal)
			<-ended
			return
		}
	}
}

func TestKillDuringWrite(t *testing.T) {
	if testing.Short() {
		t.Skip("its inputs are large")
	}
	t.Parallel()
	before := unrenderedPackage(100)
	after := renderedFiles(t, before)
	for moment, pattern := range map[string]string{
		"while new texts are written": "jobs/*.pregen-tmp",
		"while they are renamed":      "generated/shop/*.yaml",
	} {
		t.Run(moment, func(t *testing.T) {
			dir := folderWith(t, before)
			signalWhen(t, commandIn(dir, "pregen", "render", "--write", "."), pattern, os.Kill)

			left := filesIn(t, dir)
			for name := range after {
				assert.Contains(t, []string{before[name], after[name]}, left[name], name)
			}
			assertNextRunFinishes(t, dir, after)
		})
	}
}

func TestInterruptDuringWrite(t *testing.T) {
	if testing.Short() {
		t.Skip("its inputs are large")
	}
	t.Parallel()
	before := unrenderedPackage(100)
	after := renderedFiles(t, before)
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		dir := folderWith(t, before)
		signalWhen(t, commandIn(dir, "pregen", "render", "--write", "."), "jobs/*.pregen-tmp", signal)
		assert.Contains(t, []map[string]string{before, after}, filesIn(t, dir), "all or nothing, and no temporary file")
	}
}

func TestFullDiskDuringWrite(t *testing.T) {
	t.Parallel()
	before := unrenderedPackage(3)
	before["jobs/002.yaml"] += strings.Repeat("# This file no longer fits.\n", 4000)
	dir := folderWith(t, before)

	got := outcomeOf(t, commandIn(dir, "sh", "-c", "ulimit -f 64 && exec pregen render --write ."))
	assert.Equal(t, 1, got.code)
	assert.Regexp(t, `error: jobs/002.yaml: cannot be written: .*no file was changed`, got.stderr)
	assert.Equal(t, before, filesIn(t, dir))
	assert.NoDirExists(t, filepath.Join(dir, "generated"))
	assertNextRunFinishes(t, dir, renderedFiles(t, before))
}

// withoutPrivilege makes a command of pregen run as a user whom permissions bind.
func withoutPrivilege(t *testing.T, command *exec.Cmd) *exec.Cmd {
	t.Helper()
	if os.Geteuid() != 0 {
		return command
	}
	const nobody = 65534
	program, err := os.ReadFile(command.Path)
	require.NoError(t, err)
	bin := t.TempDir()
	command.Path = filepath.Join(bin, "pregen")
	require.NoError(t, os.WriteFile(command.Path, program, 0o755))
	for _, dir := range []string{filepath.Dir(bin), bin} {
		require.NoError(t, os.Chmod(dir, 0o755))
	}
	require.NoError(t, filepath.WalkDir(command.Dir, func(path string, _ os.DirEntry, _ error) error { return os.Chown(path, nobody, nobody) }))
	command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	return command
}

// It is not parallel: a program cannot start while another test's child still has it open for writing.
func TestReadOnlyDuringWrite(t *testing.T) {
	for _, readOnly := range []string{"jobs", "jobs/000.yaml"} {
		before := unrenderedPackage(3)
		dir := folderWith(t, before)
		require.NoError(t, os.Chmod(filepath.Join(dir, readOnly), 0o555))

		got := outcomeOf(t, withoutPrivilege(t, commandIn(dir, "pregen", "render", "--write", ".")))
		require.NoError(t, os.Chmod(filepath.Join(dir, readOnly), 0o755))
		assert.Equal(t, 1, got.code)
		assert.Contains(t, got.stderr, "error: jobs/000.yaml: cannot be written: permission denied (no file was changed)")
		assert.Equal(t, before, filesIn(t, dir))
		assertNextRunFinishes(t, dir, renderedFiles(t, before))
	}
}

func TestClosedPipe(t *testing.T) {
	t.Parallel()
	dir := folderWith(t, unrenderedPackage(1))
	for name, c := range map[string]struct {
		stdin string
		args  []string
	}{
		"a stream":       {stdin: shopNamespace},
		"a ResourceList": {stdin: "{apiVersion: config.kubernetes.io/v1, kind: ResourceList, items: [" + shopNamespace + "]}"},
		"render":         {args: []string{"render", "."}},
		"explain":        {args: []string{"explain", "."}},
	} {
		t.Run(name, func(t *testing.T) {
			reader, writer, err := os.Pipe()
			require.NoError(t, err)
			defer writer.Close()
			require.NoError(t, reader.Close())

			open, closed := commandIn(dir, "pregen", c.args...), commandIn(dir, "pregen", c.args...)
			open.Stdin, closed.Stdin, closed.Stdout = strings.NewReader(c.stdin), strings.NewReader(c.stdin), writer
			require.Zero(t, outcomeOf(t, open).code)
			assert.NotZero(t, outcomeOf(t, closed).code)
		})
	}
}
