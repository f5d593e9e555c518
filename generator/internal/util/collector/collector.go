// Package collector tunes Go's garbage collector for a short run.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

var building atomic.Bool

// Relax trades memory for time: garbage may be four times the live data, but
// past spareBytes only as much as Go's default.
// A fixed memory limit would instead make large runs collect without pause.
func Relax() {
	const spareBytes = 160 << 20
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	percent := int(min(400, max(100, 100*spareBytes/max(live[0].Value.Uint64(), 1))))
	if building.Load() {
		percent = 250
	}
	debug.SetGCPercent(percent)
	// This runs again after each collection.
	runtime.AddCleanup(new([32]byte), func(struct{}) { Relax() }, struct{}{})
}

// ExpectBuilds has Relax keep one pace at any size, since kustomize leaves
// thirty times as much garbage as it gives objects.
func ExpectBuilds() { building.Store(true) }
