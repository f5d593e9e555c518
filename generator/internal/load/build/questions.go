package build

import (
	"bytes"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// question is one thing that a build can learn about a path.
type question struct {
	about topic
	name  string
}

type topic string

const (
	target   topic = "target"
	content  topic = "content"
	children topic = "children"
	output   topic = "output"
)

// answer has the fields of its question's topic.
type answer struct {
	resolved string
	info     fs.FileInfo
	data     []byte
	entries  []fs.DirEntry
	isOutput bool
	err      error
}

// ask answers each question once, so that Reuse compares just what the builds have seen.
func (r *Repository) ask(q question) *answer {
	a := once(r, string(q.about), q.name, func() *answer { return r.Untraced().look(q) })
	r.trace.note(q, a)
	return a
}

// opener has only Open, so that package fs does not call back ReadFile and ReadDir.
type opener struct{ fs.FS }

func (r *Repository) look(q question) *answer {
	var a answer
	switch q.about {
	case target:
		a.resolved, a.info, a.err = r.follow(q.name)
	case content:
		a.data, a.err = fs.ReadFile(opener{r}, q.name)
	case children:
		a.entries, a.err = fs.ReadDir(opener{r}, q.name)
	case output:
		a.isOutput = r.IsOutput(q.name)
	}
	return &a
}

// follow returns what a clean, local path leads to.
func (r *Repository) follow(name string) (resolved string, info fs.FileInfo, err error) {
	if name == "." {
		info, err = os.Stat(r.Dir)
		return name, info, err
	}
	// Folders are resolved once for all that is in them.
	dir, err := r.Resolve(path.Dir(name))
	if err != nil {
		return "", nil, err
	}
	joined := path.Join(dir, path.Base(name))
	if info, err = os.Lstat(r.OnDisk(joined)); err != nil || info.Mode()&fs.ModeSymlink == 0 {
		return joined, info, err
	}
	onDisk, err := filepath.EvalSymlinks(r.OnDisk(joined))
	if err != nil {
		return "", nil, err
	}
	relative, err := filepath.Rel(r.Dir, onDisk)
	if err != nil || !filepath.IsLocal(relative) {
		return "", nil, ErrOutside
	}
	info, err = os.Stat(onDisk)
	return filepath.ToSlash(relative), info, err
}

// equal compares two revisions' answers. Of a FileInfo only the type counts, and of an error its cause.
func (a *answer) equal(b *answer) bool {
	if (a.err == nil) != (b.err == nil) || (a.err != nil && Cause(a.err).Error() != Cause(b.err).Error()) {
		return false
	}
	return a.resolved == b.resolved && a.isOutput == b.isOutput && bytes.Equal(a.data, b.data) &&
		(a.info == nil || a.info.Mode().Type() == b.info.Mode().Type()) &&
		slices.EqualFunc(a.entries, b.entries, func(x, y fs.DirEntry) bool { return x.Name() == y.Name() && x.Type() == y.Type() })
}

// ReadFile returns a file's content. Only Reuse has that kept.
func (r *Repository) ReadFile(name string) ([]byte, error) {
	if r.Reuse == nil {
		return fs.ReadFile(opener{r}, name)
	}
	a := r.ask(question{content, name})
	return bytes.Clone(a.data), a.err
}

// ReadDir returns a folder's entries, sorted by name.
func (r *Repository) ReadDir(name string) ([]fs.DirEntry, error) {
	if r.Reuse == nil {
		return fs.ReadDir(opener{r}, name)
	}
	a := r.ask(question{children, name})
	return slices.Clone(a.entries), a.err
}
