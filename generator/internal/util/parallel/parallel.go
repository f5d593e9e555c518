// Package parallel spreads independent work over all cores. Results are placed
// by index, so that the number of cores never shows in the output.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Each calls work once for every index below n, and returns when all are done.
func Each(n int, work func(i int)) {
	var next atomic.Int64
	drain := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	var others sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), n) - 1 {
		others.Go(drain)
	}
	drain()
	others.Wait()
}

// Map returns work's result for every item, in the items' order.
func Map[In, Out any](items []In, work func(In) Out) []Out {
	results := make([]Out, len(items))
	Each(len(items), func(i int) { results[i] = work(items[i]) })
	return results
}
