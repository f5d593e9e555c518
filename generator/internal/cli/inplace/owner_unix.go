//go:build unix

package inplace

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters where root renders a user's checkout, as in a container.
// Anyone else may not give a file away, and the error is no harm.
func keepOwner(file *os.File, replaced fs.FileInfo) {
	if stat, known := replaced.Sys().(*syscall.Stat_t); known {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
