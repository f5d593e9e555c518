package load

import (
	"io/fs"
	"os"
	"path/filepath"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// OS is the machine's file system. Unlike os.DirFS it takes every name that the
// system takes: one that is absolute, leads upwards, or is not UTF-8.
type OS struct {
	// revision, if set, is a copy of a work tree that is shown in its place.
	workTree, revision, workingDir string
}

// Open opens a file.
func (o OS) Open(name string) (fs.File, error) { return os.Open(o.onDisk(name)) }

// Stat describes a file without opening it, which would block on a pipe.
func (o OS) Stat(name string) (fs.FileInfo, error) { return os.Stat(o.onDisk(name)) }

// RealPath returns an absolute path with no link in it. A pipe, such as a
// shell's process substitution, has none and keeps its own.
func (o OS) RealPath(name string) (string, error) {
	absolute, err := filepath.Abs(o.onDisk(name))
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(absolute); err != nil || info.Mode()&fs.ModeNamedPipe != 0 {
		return rebase(absolute, o.revision, o.workTree), err
	}
	resolved, err := filepath.EvalSymlinks(absolute)
	return rebase(resolved, o.revision, o.workTree), err
}

// onDisk returns where a file lies: in the revision, if its name leads into the work tree.
func (o OS) onDisk(name string) string {
	if o.revision == "" {
		return name
	}
	if !filepath.IsAbs(name) {
		name = filepath.Join(o.workingDir, name)
	}
	if !within(name, o.workTree) {
		name = o.entering(filepath.Clean(name))
	}
	return rebase(name, o.workTree, o.revision)
}

// entering resolves the links in a path as far as the work tree. Those within it are the revision's to resolve.
func (o OS) entering(name string) string {
	if dir := filepath.Dir(name); dir != name {
		name = filepath.Join(o.entering(dir), filepath.Base(name))
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil && !within(name, o.workTree) {
		return resolved
	}
	return name
}

// rebase returns a path in one folder as the same path in another.
func rebase(name, from, to string) string {
	if relative, err := filepath.Rel(from, name); from != "" && err == nil && filepath.IsLocal(relative) {
		return filepath.Join(to, relative)
	}
	return name
}

// realPathFS is a file system in which a file can have several names.
type realPathFS interface {
	RealPath(name string) (string, error)
}

var errNoFS = diag.Errorf("cannot be read without a file system").Curef("pass an fs.FS that holds it")

// realPath returns the one name of a file that exists.
func (l *Loader) realPath(name string) (string, error) {
	if resolver, is := l.FS.(realPathFS); is {
		return resolver.RealPath(name)
	}
	if name == "" || !fs.ValidPath(filepath.ToSlash(filepath.Clean(name))) {
		return "", diag.Errorf("%q is no path in the file system", name).Curef("write it relative to the root of the fs.FS")
	}
	name = filepath.Clean(name)
	_, err := l.stat(name)
	return name, err
}

// mustRealPath is realPath for a file that is known to exist.
func (l *Loader) mustRealPath(name string) string {
	resolved, _ := l.realPath(name)
	return resolved
}

func (l *Loader) stat(name string) (fs.FileInfo, error) {
	if l.FS == nil {
		return nil, errNoFS
	}
	return fs.Stat(l.FS, filepath.ToSlash(name))
}

func (l *Loader) exists(name string) bool {
	_, err := l.stat(name)
	return err == nil
}

// within reports whether a real path is a folder's, or lies beneath it.
func within(name, folder string) bool {
	relative, err := filepath.Rel(folder, name)
	return err == nil && filepath.IsLocal(relative)
}
