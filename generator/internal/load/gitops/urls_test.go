package gitops

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/load/build"
)

func TestSameRepository(t *testing.T) {
	// The addresses in a row are the same, and differ from those of every other.
	rows := [][]string{
		{
			"https://git.example/acme/fleet", "HTTPS://Git.Example/Acme/Fleet.git", "http://git.example:3000/acme/fleet.git/", "git.example/acme/fleet",
			"https://bot:p@ss@git.example/acme/fleet", "ssh://git@git.example:22/acme/fleet", "git@git.example:acme/fleet.git", "git@git.example:/acme/fleet",
			"git@git.example/acme/fleet", "ssh://git@git.example:acme/fleet", "https//git.example/acme/fleet", "git.example:acme/fleet",
			"oci://git.example/acme/fleet", "oci://git.example:5000/acme/fleet:v1", " https://www.git.example/acme/fleet?ref=main", "git@git.example:22/acme/fleet",
		},
		{"https://git.example/acme/fleet-2"},
		{"https://git.example/other/fleet"},
		{"https://other.example/acme/fleet"},
		{"https://git.example/acme/fleet/sub", "git@git.example:acme/fleet/sub.git"},
		{"https://git.example/1234/fleet", "git@git.example:1234/fleet"},
		{"https://acme@dev.azure.com/acme/ops/_git/fleet", "git@ssh.dev.azure.com:v3/acme/ops/fleet"},
		{"https://stash.example/scm/ops/fleet.git", "ssh://git@stash.example:7999/ops/fleet.git"},
		{"/srv/git/fleet.git", "file:///srv/git/fleet"},
	}
	for i, row := range rows {
		for j, other := range rows {
			for _, a := range row {
				for _, b := range other {
					assert.Equal(t, i == j, SameRepository(a, b), "%s and %s", a, b)
				}
			}
		}
	}
	assert.False(t, SameRepository("", ""))
}

func TestOwnURLs(t *testing.T) {
	const fork, own, other = "git@git.example:me/mine.git", "https://git.example/acme/fleet", "https://git.example/acme/shop"
	remote := func(url string) string {
		return "[core]\n\turl = no\n[remote \"origin\"]\n\tURL = \"" + url + "\" # where\n[submodule \"x\"]\n\turl = " + other + "\n"
	}
	application := func(url, path string) string {
		return fmt.Sprintf("---\n{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {source: {repoURL: %q, path: %q}}}\n", url, path)
	}
	sync := func(name, path string) string {
		return fmt.Sprintf("---\n{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: %s}, spec: {path: %q, sourceRef: {kind: GitRepository, name: %[1]s}}}\n", name, path)
	}
	source := func(name, url string) string {
		return fmt.Sprintf("---\n{apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository, metadata: {name: %s}, spec: {url: %q}}\n", name, url)
	}
	forked := map[string]string{".git/config": remote(fork)}
	for _, c := range []struct {
		name, root string
		files      map[string]string
		want       []string
	}{
		{"a remote that matches", application(own+".git", "apps/web") + application(other, "apps/db"), map[string]string{".git/config": remote(own)}, []string{own}},
		{"a fork", application(own, "apps/web") + application(other, "deploy"), forked, []string{fork, own}},
		{"a copy", application(own, "apps") + application(other, "."), nil, []string{own}},
		{"only the root, and no choice", application(own, "."), nil, []string{own}},
		{"only the root, and a remote", application(other, "."), forked, []string{fork}},
		{"two roots", application(own, ".") + application(other, "."), nil, nil},
		{"paths that are mostly missing", application(other, "apps/web") + application(other, "a") + application(other, "b"), nil, nil},
		{"Flux's own source", source("flux-system", own) + sync("flux-system", "./") + source("shop", other) + sync("shop", "apps/web"), nil, []string{own}},
		{"a common name beside a source that is not defined", sync("infra", "apps/db") + source("shop", other) + sync("shop", "apps"), forked, []string{fork}},
		{"an address that only a child names", sync("infra", "apps"), map[string]string{"apps/more.yaml": source("self", own) + sync("self", "apps/db")}, []string{own}},
		{"a FluxInstance", "{apiVersion: fluxcd.controlplane.io/v1, kind: FluxInstance, metadata: {name: flux}, spec: {sync: {url: '" + own + "', path: apps}}}", nil, []string{own}},
		{
			"a git generator",
			"{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: a}, spec: {generators: [{git: {repoURL: '" + own + "', directories: [{path: 'apps/*'}]}}]}}",
			nil, []string{own},
		},
		{
			"values from a second source",
			"{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {sources: [{repoURL: 'https://charts.example', chart: db, helm: {valueFiles: [$v/apps/db/x.yaml]}}, {repoURL: '" + own + "', ref: v}]}}",
			nil, []string{own},
		},
		{"a worktree", "", map[string]string{
			".git": "gitdir: ../main/.git/worktrees/w\n", "../main/.git/worktrees/w/HEAD": "x", "../main/.git/worktrees/w/commondir": "../..\n", "../main/.git/config": remote(own),
		}, []string{own}},
		{"a submodule", "", map[string]string{".git": "gitdir: ../modules/m", "../modules/m/HEAD": "x", "../modules/m/config": remote(own)}, []string{own}},
		{"a .git file that points at no git folder", "", map[string]string{".git": "gitdir: ../else", "../else/config": remote(own)}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "checkout")
			for _, files := range []map[string]string{{"root.yaml": c.root, "apps/web/x.yaml": "", "apps/db/x.yaml": ""}, c.files} {
				for name, text := range files {
					require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
					require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(strings.TrimPrefix(text, "---\n")), 0o644))
				}
			}
			r := build.Open(dir, ".", build.Options{})
			root := r.Read("root.yaml")
			require.Empty(t, root.Errors)
			assert.ElementsMatch(t, c.want, ownURLs(r, root.Objects))
		})
	}
}
