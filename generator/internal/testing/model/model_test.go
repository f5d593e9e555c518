package model

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var (
	leastSteps = flag.Int("steps", 0, "the least number of steps that TestModel takes (default 4500, or 300 with -short)")
	seed       = flag.Uint64("seed", 1, "which sequence of packages and steps to draw")
)

// tally counts what a run has done.
type tally struct {
	packages, folders, steps, renders, refusals, quiet, started, diffs int
	byStep, predicted                                                  map[string]int
}

// check runs a property on a number of cases. A test's rounds draw different ones.
func check(t *testing.T, round, cases int, property func(*rapid.T)) {
	t.Helper()
	for name, value := range map[string]string{
		"rapid.seed": strconv.FormatUint(*seed<<40+uint64(round)<<20, 10), "rapid.checks": strconv.Itoa(cases), "rapid.nofailfile": "true",
	} {
		// What the command line has set stays.
		if given := flag.Lookup(name).Value; given.String() == flag.Lookup(name).DefValue {
			defer func(old string) { require.NoError(t, given.Set(old)) }(given.String())
			require.NoError(t, given.Set(value))
		}
	}
	rapid.Check(t, property)
}

func TestModel(t *testing.T) {
	// With so small a heap, the collector would otherwise run in every render.
	defer debug.SetGCPercent(debug.SetGCPercent(800))
	counts, scratch := &tally{byStep: map[string]int{}, predicted: map[string]int{}}, t.TempDir()
	least := cmp.Or(*leastSteps, 4500)
	if testing.Short() {
		least = cmp.Or(*leastSteps, 300)
	}
	names := slices.Sorted(maps.Keys(new(world).steps()))
	// Some steps fit few packages, so a short run may have to go on until it has taken them.
	for round := 0; counts.steps < least || (len(counts.byStep) < len(names) && counts.steps < 10*least); round++ {
		check(t, round, min(max((least-counts.steps)/120, 5), 1000), func(t *rapid.T) { live(t, scratch, counts) })
	}
	t.Logf("%d steps on %d packages (%d in a folder); %d renders (%d refused, %d quiet); %d Jobs started",
		counts.steps, counts.packages, counts.folders, counts.renders, counts.refusals, counts.quiet, counts.started)
	t.Logf("%d diffs predicted %v", counts.diffs, counts.predicted)
	for _, name := range names {
		t.Logf("%9d %s", counts.byStep[name], name)
		assert.Positive(t, counts.byStep[name], "the run is too short to take the step %q", name)
	}
	assert.Positive(t, counts.diffs, "the run is too short to take a diff")
	assert.Positive(t, counts.folders, "the run is too short to render a folder")
}

// live draws a package and takes it through random steps, from a first render to a last.
func live(t *rapid.T, scratch string, counts *tally) {
	var h host = &resourceList{}
	if rapid.IntRange(0, 4).Draw(t, "host") >= 3 {
		repository := filepath.Join(scratch, "repository")
		require.NoError(t, os.RemoveAll(repository))
		h = &folder{dir: filepath.Join(repository, "package")}
		counts.folders++
	}
	counts.packages++
	w := drawWorld(t, h, counts)
	w.scratch = scratch
	t.Cleanup(func() {
		if t.Failed() {
			for _, path := range slices.Sorted(maps.Keys(w.input)) {
				t.Logf("the render's input, %s:\n%s", path, w.input[path])
			}
		}
	})

	// rapid favours the first steps by name. Numbered anew, they give each package its own mix.
	all, steps := w.steps(), map[string]func(*rapid.T){}
	for i, name := range rapid.Permutation(slices.Sorted(maps.Keys(all))).Draw(t, "mix") {
		steps[fmt.Sprintf("%02d %s", i, name)] = func(t *rapid.T) {
			all[name](t)
			counts.steps++
			counts.byStep[name]++
		}
	}
	w.render(t)
	for range 4 {
		t.Repeat(steps)
	}
	w.render(t)
}
