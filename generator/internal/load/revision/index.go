package revision

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
)

// index is git's index, by path.
type index map[string]staged

// staged is an entry of the index.
type staged struct {
	id string
	// skipped is set if a sparse checkout leaves the file out.
	skipped bool
	// stat has the lines that tell how git last saw the file.
	stat string
}

// index reads the index. Asking git which files are unchanged would run their clean filters.
func (r repository) index(ctx context.Context) (index, error) {
	text, err := r.output(ctx, "", "ls-files", "-z", "-t", "--stage", "--debug")
	entries := index{}
	for text != "" {
		record, rest, _ := strings.Cut(text, "\x00")
		for text = rest; strings.HasPrefix(text, " "); {
			_, text, _ = strings.Cut(text, "\n")
		}
		head, name, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(head); len(fields) == 4 {
			entries[name] = staged{id: fields[2], skipped: fields[0] == "S", stat: rest[:len(rest)-len(text)]}
		}
	}
	return entries, err
}

// unchanged reports whether a working file is what git last knew as the entry's blob.
func (x index) unchanged(e entry, file fs.FileInfo) bool {
	s, at := x[e.path], file.ModTime()
	has := func(format string, args ...any) bool { return strings.Contains(s.stat, fmt.Sprintf(format, args...)) }
	// Some builds of git keep whole seconds.
	return s.id == e.id && has("size: %d\t", uint32(file.Size())) &&
		(has("mtime: %d:%d\n", at.Unix(), at.Nanosecond()) || has("mtime: %d:0\n", at.Unix()))
}

// withoutSkipped drops what a sparse checkout leaves out, which would otherwise seem removed.
func (x index) withoutSkipped(entries []entry) []entry {
	// present has the index's files and folders, and tells if any part of each is checked out.
	present := map[string]bool{}
	for name, s := range x {
		for ; name != "." && name != "/" && !present[name]; name = path.Dir(name) {
			present[name] = !s.skipped
		}
	}
	return slices.DeleteFunc(entries, func(e entry) bool {
		// A file that the index lacks goes by its nearest folder.
		for name := e.path; name != "."; name = path.Dir(name) {
			if is, known := present[name]; known {
				return !is
			}
		}
		return false
	})
}
