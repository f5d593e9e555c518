package revision

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// The modes of a tree's entries, other than that of an ordinary file.
const (
	modeExecutable = "100755"
	modeLink       = "120000"
	modeSubmodule  = "160000"
)

// entry is a file, a link or a submodule in a commit.
type entry struct{ mode, id, path string }

// tree lists a commit, with the entries of a folder next to each other.
func (r repository) tree(ctx context.Context, commit string) ([]entry, error) {
	text, err := r.output(ctx, "", "ls-tree", "-r", "-z", "--full-tree", commit)
	var entries []entry
	for _, record := range records(text) {
		head, path, _ := strings.Cut(record, "\t")
		if fields := strings.Fields(head); len(fields) == 3 {
			entries = append(entries, entry{mode: fields[0], id: fields[2], path: path})
		}
	}
	return entries, err
}

// isInvalid reports whether git would refuse to check the entry out.
func (e entry) isInvalid() bool {
	return !filepath.IsLocal(e.path) || slices.ContainsFunc(strings.Split(filepath.ToSlash(e.path), "/"), func(part string) bool {
		// Windows drops the dots and spaces at the end of a name.
		return part == "" || part == "." || part == ".." || strings.EqualFold(strings.TrimRight(part, ". "), ".git")
	})
}
