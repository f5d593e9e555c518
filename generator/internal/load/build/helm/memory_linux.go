package helm

import "golang.org/x/sys/unix"

// limitMemory keeps a template that builds an endless list from taking the machine's memory.
func limitMemory(pid int) {
	const most = 4 << 30
	// This fails only if the process has ended or has a lower limit.
	_ = unix.Prlimit(pid, unix.RLIMIT_DATA, &unix.Rlimit{Cur: most, Max: most}, nil)
}
