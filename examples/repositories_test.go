package examples_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// repositories are the examples with clusters.
var repositories = []example{
	{name: "argocd-repository", flags: "--drop-policies"},
	{name: "flux-repository"},
}

// A place is a working directory, and the example's path from there.
type place struct{ name, dir, path string }

// places has a copy too, since in the checkout pregen's own Kptfile and git remotes lie above the example.
func (e example) places(t *testing.T) []place {
	t.Helper()
	return []place{{"in the checkout", ".", e.path("")}, {"from its folder", e.path(""), "."}, {"in a copy", e.copy(t), "."}}
}

func (e example) copy(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(e.path(""))))
	return dir
}

func testRepository(t *testing.T, binary string, e example) {
	results, err := filepath.Abs(e.path(".expected"))
	require.NoError(t, err)
	for i, p := range e.places(t) {
		t.Run(p.name, func(t *testing.T) {
			t.Chdir(p.dir)
			pregen := func(command string, flags ...string) string {
				return run(t, "", binary, slices.Concat([]string{command, p.path, "--strict"}, strings.Fields(e.flags), flags)...)
			}
			overview, _, _ := strings.Cut(pregen("explain"), "\n== ")
			for name, got := range map[string]string{
				"overview.txt": overview,
				"prod.yaml":    pregen("render", "--cluster", "prod"),
				"staging.yaml": pregen("render", "--cluster", "staging"),
			} {
				expect(t, filepath.Join(results, name), got, *update && i == 0)
			}

			out := t.TempDir()
			pregen("render", "--out", out)
			pregen("render", "--out", out, "--check")
		})
	}
}

func testGeneratedFolderIsCurrent(t *testing.T, binary string, e example) {
	render := func(t *testing.T, path string, flags ...string) {
		run(t, "", binary, append([]string{"render", path, "--out", filepath.Join(path, "generated"), "--generated-only", "--strict"}, flags...)...)
	}
	if *update {
		render(t, e.path(""))
	}
	for _, p := range e.places(t) {
		t.Run(p.name, func(t *testing.T) {
			t.Chdir(p.dir)
			render(t, p.path, "--check")
		})
	}
}

func testConfigIsWhatInitWrites(t *testing.T, binary string, e example) {
	dir := e.copy(t)
	config := filepath.Join(dir, "pregen.yaml")
	require.NoError(t, os.Remove(config))
	run(t, "", binary, "init", dir)
	expect(t, e.path("pregen.yaml"), read(t, config), *update)
}
