//go:build bench && unix

// Bench times whole pregen processes, beside a function that does nothing, at
// two sizes and beside kustomize, and prints the tables of docs/performance.md.
// Run it with make bench.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/testing/bench/workload"
)

// bench has the programs and the workloads in one folder.
type bench struct {
	dir        string
	runs, apps int
}

func main() {
	runs := flag.Int("runs", 5, "runs of each call, of which the median counts")
	apps := flag.Int("apps", 200, "apps of the smaller repository; the larger has ten times as many")
	growth := flag.Bool("growth", true, "measure growth too")
	only := flag.String("only", "", "print one table: echo, growth, repository or diff")
	flag.Parse()
	tables := []string{"echo", "growth", "repository", "diff"}
	switch {
	case slices.Contains(tables, *only):
		tables = []string{*only}
	case *only != "":
		log.Fatalf("-only takes one of %v", tables)
	case !*growth:
		tables = []string{"echo", "repository", "diff"}
	}
	if err := (bench{runs: max(*runs, 1), apps: max(*apps, 1)}).run(tables); err != nil {
		log.Fatal(err)
	}
}

func (b bench) run(tables []string) (err error) {
	if b.dir, err = os.MkdirTemp("", "pregen-bench"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	if err := b.build("pregen", "."); err != nil {
		return err
	}
	fmt.Printf("%s, %s/%s, %d cores, median of %d runs\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), b.runs)
	printers := map[string]func() error{"echo": b.besideEcho, "growth": b.growth, "repository": b.repository, "diff": b.diff}
	for _, table := range tables {
		if err := printers[table](); err != nil {
			return err
		}
	}
	return nil
}

func (b bench) build(name, pkg string) error {
	if output, err := exec.Command("go", "build", "-tags", "bench", "-o", b.path(name), pkg).CombinedOutput(); err != nil {
		return fmt.Errorf("go build %s: %w\n%s", pkg, err, output)
	}
	return nil
}

func (b bench) path(name string) string { return filepath.Join(b.dir, name) }

// renders returns the first render of a workload, and the second, which reads the first one's output.
func (b bench) renders(shape string, size int) (first, second call, err error) {
	name := b.path(fmt.Sprint(shape, size))
	first = call{program: b.path("pregen"), input: name + ".in", output: name + ".out"}
	second = call{program: first.program, input: first.output, output: name + ".again"}
	input, err := os.Create(first.input)
	if err != nil {
		return first, second, err
	}
	if err = errors.Join(workload.Write(input, shape, size), input.Close()); err == nil {
		_, err = first.run()
	}
	return first, second, err
}

func (b bench) besideEcho() error {
	if err := b.build("echo", "./generator/internal/testing/bench/echo"); err != nil {
		return err
	}
	fmt.Print("\n| Work | pregen | echo | Speed | Memory |\n|---|---|---|---|---|\n")
	for _, row := range []struct {
		shape string
		size  int
		again bool
	}{{"fanout", 2, false}, {"fanout", 1000, false}, {"cel", 1000, false}, {"fanout", 1000, true}, {"idle", 10000, false}} {
		own, second, err := b.renders(row.shape, row.size)
		if err != nil {
			return err
		}
		name := fmt.Sprintf("`%s %d`", row.shape, row.size)
		if row.again {
			own, name = second, name+", rendered again"
		}
		costs, err := measure(b.runs, own, call{program: b.path("echo"), input: second.input, output: second.output})
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %v | %v | %.1f× | %.2f× |\n", name, costs[0], costs[1], float64(costs[1].time)/float64(costs[0].time), costs[0].megabytes/costs[1].megabytes)
	}
	return nil
}

func (b bench) growth() error {
	fmt.Print("\n| Shape | Render | 1,000 | 10,000 | Time | Memory |\n|---|---|---|---|---|---|\n")
	for _, shape := range workload.Shapes {
		smallFirst, smallSecond, smallErr := b.renders(shape, 1000)
		largeFirst, largeSecond, largeErr := b.renders(shape, 10000)
		if err := errors.Join(smallErr, largeErr); err != nil {
			return err
		}
		costs, err := measure(b.runs, smallFirst, largeFirst, smallSecond, largeSecond)
		if err != nil {
			return err
		}
		for i, render := range []string{"first", "second"} {
			small, large := costs[2*i], costs[2*i+1]
			fmt.Printf("| `%s` | %s | %v | %v | %.1f× | %.1f× |\n", shape, render, small, large, float64(large.time)/float64(small.time), large.megabytes/small.megabytes)
		}
	}
	return nil
}
