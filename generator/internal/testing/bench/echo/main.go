//go:build bench

// Echo is the baseline of the benchmarks: a function on the SDK that does nothing.
package main

import (
	"os"

	"github.com/kptdev/krm-functions-sdk/go/fn"
)

func main() {
	if fn.AsMain(fn.ResourceListProcessorFunc(func(*fn.ResourceList) (bool, error) { return true, nil })) != nil {
		os.Exit(1)
	}
}
