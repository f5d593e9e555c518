// Package shared gives tests the recorded data in the folder ../shared, which
// lies beside the repository. Where it is absent, they skip.
package shared

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// Path returns the absolute path of a file or folder in ../shared.
func Path(t testing.TB, name string) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for !exists(dir, "go.mod") && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	if !exists(dir, "../shared") {
		t.Skip("../shared is absent")
	}
	return filepath.Join(dir, "../shared", name)
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// Records decodes a file in ../shared that has one JSON value to a line.
func Records[T any](t testing.TB, name string) (records []T) {
	t.Helper()
	lines, err := os.ReadFile(Path(t, name))
	require.NoError(t, err)
	require.NotEmpty(t, lines)
	for line := range strings.Lines(string(lines)) {
		var record T
		require.NoError(t, json.Unmarshal([]byte(line), &record), line)
		records = append(records, record)
	}
	return records
}
