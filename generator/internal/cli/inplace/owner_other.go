//go:build !unix

package inplace

import (
	"io/fs"
	"os"
)

func keepOwner(*os.File, fs.FileInfo) {}
