//go:build bench && unix

// Bench times whole pregen processes, beside a function that does nothing and
// at two sizes, and prints the tables of docs/performance.md. Run it with
// make bench.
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

	"github.com/pregen-dev/pregen/generator/internal/testing/bench/workload"
)

// bench has the programs and the workloads in one folder.
type bench struct {
	dir  string
	runs int
}

func main() {
	runs := flag.Int("runs", 5, "runs of each call, of which the median counts")
	growth := flag.Bool("growth", true, "measure growth too")
	flag.Parse()
	if err := run(max(*runs, 1), *growth); err != nil {
		log.Fatal(err)
	}
}

func run(runs int, growth bool) error {
	dir, err := os.MkdirTemp("", "pregen-bench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	b := bench{dir, runs}
	for name, pkg := range map[string]string{"pregen": ".", "echo": "./generator/internal/testing/bench/echo"} {
		if output, err := exec.Command("go", "build", "-tags", "bench", "-o", b.path(name), pkg).CombinedOutput(); err != nil {
			return fmt.Errorf("go build %s: %w\n%s", pkg, err, output)
		}
	}
	fmt.Printf("%s, %s/%s, %d cores, median of %d runs\n", runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runs)
	if err := b.besideEcho(); err != nil || !growth {
		return err
	}
	return b.growth()
}

func (b bench) path(name string) string { return filepath.Join(b.dir, name) }

// renders returns the first render of a workload, and the second, which reads the first one's output.
func (b bench) renders(shape string, size int) (first, second call, err error) {
	name := b.path(fmt.Sprint(shape, size))
	first, second = call{b.path("pregen"), name + ".in", name + ".out"}, call{b.path("pregen"), name + ".out", name + ".again"}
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
		costs, err := measure(b.runs, own, call{b.path("echo"), second.input, second.output})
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
