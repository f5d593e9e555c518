//go:build bench && unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/pregen-dev/pregen/generator/internal/testing/bench/workload"
)

// repository renders a Flux repository at two sizes, beside a loop over kustomize build for the smaller.
func (b bench) repository() error {
	kustomize, err := exec.LookPath("kustomize")
	if err != nil {
		return fmt.Errorf("%w; install it with: make tools", err)
	}
	small, large := b.apps, 10*b.apps
	var renders []runner
	for _, config := range []bool{true, false} {
		for _, apps := range []int{small, large} {
			r := workload.Repository{Apps: apps, Config: config}
			if err := r.Write(b.folderOf(r)); err != nil {
				return err
			}
			renders = append(renders, b.command(b.path("pregen"), "render", b.folderOf(r), "--strict"))
		}
	}
	var builds loop
	r := workload.Repository{Apps: small}
	for _, overlay := range r.Overlays() {
		builds = append(builds, b.command(kustomize, "build", filepath.Join(b.folderOf(r), overlay)))
	}
	costs, err := measure(b.runs, append(renders, builds)...)
	if err != nil {
		return err
	}

	baseline := costs[len(renders)]
	fmt.Printf("\n| Flux repository | %d apps | Speed | %d apps | Time | Memory |\n|---|---|---|---|---|---|\n", small, large)
	fmt.Printf("| `kustomize build`, app by app | %v | 1.0× | | | |\n", baseline)
	for i, config := range []string{"with a config", "with no config"} {
		few, many := costs[2*i], costs[2*i+1]
		fmt.Printf("| `pregen render`, %s | %v | %.1f× | %v | %.1f× | %.1f× |\n",
			config, few, float64(baseline.time)/float64(few.time), many, float64(many.time)/float64(few.time), many.megabytes/few.megabytes)
	}
	return nil
}

// diff compares a repository with its last commit, after a change to one file.
func (b bench) diff() error {
	r := workload.Repository{Apps: b.apps, Config: true}
	dir := b.path("diff")
	if err := r.Write(dir); err != nil {
		return err
	}
	for _, args := range [][]string{{"init", "--quiet"}, {"add", "."}, {"commit", "--quiet", "--message", "Add the apps"}} {
		if _, err := b.command("git", append([]string{"-C", dir, "-c", "user.name=bench", "-c", "user.email=bench@example.com"}, args...)...).run(); err != nil {
			return err
		}
	}
	file := filepath.Join(dir, r.Overlays()[0], "kustomization.yaml")
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := os.WriteFile(file, bytes.Replace(text, []byte("newTag: v2"), []byte("newTag: v3"), 1), 0o600); err != nil {
		return err
	}
	diff := b.command(b.path("pregen"), "diff", "--base", "HEAD", dir)
	costs, err := measure(b.runs, b.command(b.path("pregen"), "render", dir), diff)
	if err != nil {
		return err
	}
	if told, err := os.ReadFile(diff.output); err != nil || !bytes.HasSuffix(told, []byte("1 rerun, 1 changed\n")) {
		return errors.Join(err, fmt.Errorf("diff did not find the change: %s", told))
	}
	fmt.Printf("\n| %d apps, one file changed | Cost | Time |\n|---|---|---|\n| `pregen render` | %v | 1.00× |\n| `pregen diff --base HEAD` | %v | %.2f× |\n",
		b.apps, costs[0], costs[1], float64(costs[1].time)/float64(costs[0].time))
	return nil
}

func (b bench) folderOf(r workload.Repository) string {
	return b.path(fmt.Sprint("repository-", r.Apps, "-", r.Config))
}

// command returns a call that takes no input.
func (b bench) command(program string, args ...string) call {
	return call{program: program, args: args, input: os.DevNull, output: b.path("repository.out")}
}
