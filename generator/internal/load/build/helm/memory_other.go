//go:build !linux

package helm

// limitMemory does nothing: only Linux can limit a process that has started.
func limitMemory(int) {}
