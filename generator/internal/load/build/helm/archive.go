package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// unpack reads a packaged chart into memory.
func unpack(data []byte, label string, spent *budget, depth int) (*chart, *diag.Diagnostic) {
	broken := diag.InFile(label, 0).Errorf("is no chart's archive").Curef("package it again with helm package, or fetch it from Git LFS")
	unzipped, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, broken
	}
	var files []file
	seen := map[string]int{}
	for archive := tar.NewReader(unzipped); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return newChart(files, label, "", spent, depth)
		} else if err != nil {
			return nil, broken
		}
		if !spent.spend(int(min(max(header.Size, 0), 1<<30))) {
			return nil, tooLarge(label)
		}
		if header.FileInfo().IsDir() || header.Typeflag == tar.TypeXGlobalHeader {
			continue
		}
		_, name, _ := strings.Cut(strings.ReplaceAll(header.Name, `\`, "/"), "/")
		content, err := io.ReadAll(archive)
		if name = path.Clean(name); err != nil || name == "." || !fs.ValidPath(name) {
			return nil, broken
		}
		// Of two files of one name, helm must get the one that was checked.
		if i, found := seen[name]; found {
			files[i].data = content
		} else {
			seen[name], files = len(files), append(files, file{name, content})
		}
	}
}

// pack returns the chart as an archive. helm applies no .helmignore to one, so a
// chart's rules do not reach the dependencies that were added to it.
func (c *chart) pack() ([]byte, error) {
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, gzip.NoCompression)
	archive := tar.NewWriter(zipped)
	err := errors.Join(c.packInto(archive, "chart"), archive.Close(), zipped.Close())
	return packed.Bytes(), err
}

func (c *chart) packInto(archive *tar.Writer, dir string) error {
	for _, f := range c.files {
		// helm would take a backslash for the separator, and so find a file that was not checked.
		if strings.Contains(f.name, `\`) {
			return c.place(f.name).Errorf("has a backslash in its name").Curef("rename it, or list it in .helmignore")
		}
		if err := archive.WriteHeader(&tar.Header{Name: dir + "/" + f.name, Mode: 0o600, Size: int64(len(f.data))}); err != nil {
			return err
		}
		if _, err := archive.Write(f.data); err != nil {
			return err
		}
	}
	for i, sub := range c.subcharts {
		// helm knows a subchart by the name in its Chart.yaml, whatever its folder's.
		if err := sub.packInto(archive, fmt.Sprintf("%s/charts/%05d", dir, i)); err != nil {
			return err
		}
	}
	return nil
}
