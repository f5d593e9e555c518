//go:build bench && unix

package main

import (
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

func (b bench) folderOf(r workload.Repository) string {
	return b.path(fmt.Sprint("repository-", r.Apps, "-", r.Config))
}

// command returns a call that takes no input.
func (b bench) command(program string, args ...string) call {
	return call{program: program, args: args, input: os.DevNull, output: b.path("repository.out")}
}
