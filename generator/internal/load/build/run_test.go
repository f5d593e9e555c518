//go:build unix

package build_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/load/build"
)

func TestRunNeedsAllowExec(t *testing.T) {
	dir := t.TempDir()
	result := build.Open(dir, ".", build.Options{}).Run([]string{"touch", "ran"})
	require.Len(t, result.Errors, 1)
	assert.Contains(t, result.Errors[0].Cure, "--allow-exec")
	assert.NoFileExists(t, filepath.Join(dir, "ran"))
}

func TestRunStartsInTheRootWithNoShellAndNoInput(t *testing.T) {
	dir := t.TempDir()
	script := "#!/bin/sh\ncat head.yaml -\necho \"metadata: {name: '$1'}\"\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "print"), []byte(script), 0o755))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "head.yaml"), []byte("apiVersion: v1\nkind: Namespace\n"), 0o644))
	result := build.Open(dir, ".", build.Options{AllowExec: true}).Run([]string{"./print", "$HOME; *"})
	require.Empty(t, result.Errors)
	require.Len(t, result.Objects, 1)
	assert.Equal(t, "$HOME; *", result.Objects[0].ID.Name)
	assert.Equal(t, "output of ./print", result.Objects[0].Origin.File)
}

func TestRunFailures(t *testing.T) {
	if testing.Short() {
		t.Skip("it is slow")
	}
	for want, command := range map[string][]string{
		"run names no program":             nil,
		"no-such-program is not found":     {"no-such-program"},
		"./absent is not found":            {"./absent"},
		"sh exited with code 3: b c d;":    {"sh", "-c", "printf 'a\nb\nc\nd\n' >&2; exit 3"},
		"sh was ended by signal: killed":   {"sh", "-c", "kill -9 $$"},
		"true printed no object":           {"true"},
		"echo printed no object":           {"echo", "a: b"},
		"output of echo:1":                 {"echo", "a: [b"},
		"output passes the limit of 128 M": {"cat", "/dev/zero"},
	} {
		t.Run(want, func(t *testing.T) {
			result := build.Open(t.TempDir(), ".", build.Options{AllowExec: true}).Run(command)
			assert.Contains(t, result.Errors.String(), want)
			assert.Empty(t, result.Objects)
		})
	}
}

func TestProgramIsStoppedInTime(t *testing.T) {
	_, _, err := build.Program{Command: []string{"sleep", "600"}, Timeout: time.Millisecond * 50}.Output()
	assert.ErrorIs(t, err, build.ErrTooSlow)
}
