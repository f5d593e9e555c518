package inplace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Commit makes the changes. It first writes every new text beside its file, so
// that a full disk, an interrupt or a file that was saved meanwhile changes
// nothing. Then it renames each into place, so that a kill leaves every file
// whole and the next run finishes the work.
func Commit(ctx context.Context, files *load.Files, changes []Change) diag.List {
	for _, leftover := range files.Temporary {
		_ = os.Remove(leftover) // It is never read, so it does no harm if it stays.
	}
	if len(changes) == 0 {
		return nil
	}
	// While a Job has its old name, a rerun still finds the references to it.
	changes = slices.Clone(changes)
	slices.SortStableFunc(changes, func(a, b Change) int { return a.phase() - b.phase() })

	roots := folders{}
	defer roots.close()
	for i, change := range changes {
		if ctx.Err() != nil {
			break
		}
		if err := roots.in(change, change.stage); err != nil {
			roots.discard(changes[:i+1])
			return diag.List{unwritable(change, err, "no file was changed")}
		}
	}
	errs := savedMeanwhile(files, changes)
	if ctx.Err() != nil {
		errs = diag.List{diag.Errorf("interrupted; no file was changed")}
	}
	if len(errs) > 0 {
		roots.discard(changes)
		return errs
	}
	for i, change := range changes {
		if err := roots.in(change, change.finish); err != nil {
			roots.discard(changes[i:])
			return diag.List{unwritable(change, err, "every file is whole")}
		}
	}
	return nil
}

var errSaved = errors.New("saved meanwhile")

// savedMeanwhile returns an error for each file that is no longer as it was read, or has appeared where one is to be made.
func savedMeanwhile(files *load.Files, changes []Change) (errs diag.List) {
	for _, f := range files.All {
		// A pipe can be read only once.
		if info, err := os.Stat(f.Real); f.Root != nil && (err != nil || info.Mode().IsRegular()) && !holds(os.ReadFile, f.Real, f.Data()) {
			errs.Add(unwritable(Change{Name: f.Name()}, errSaved, "no file was changed"))
		}
	}
	for _, c := range changes {
		if c.Before == nil && !holds(os.ReadFile, c.root.Join(c.path), nil) {
			errs.Add(unwritable(c, errSaved, "no file was changed"))
		}
	}
	return errs
}

// holds reports whether a file has a content or, for nil, does not exist.
func holds(read func(string) ([]byte, error), name string, content []byte) bool {
	data, err := read(name)
	if content == nil {
		return errors.Is(err, fs.ErrNotExist)
	}
	return err == nil && bytes.Equal(data, content)
}

func unwritable(c Change, err error, state string) *diag.Diagnostic {
	if errors.Is(err, errSaved) {
		return diag.InFile(c.Name, 0).Errorf("was saved after pregen read it (%s)", state).Curef("run again")
	}
	if cause, is := errors.AsType[syscall.Errno](err); is {
		err = cause // The rest would name the temporary file.
	}
	return diag.InFile(c.Name, 0).Errorf("cannot be written: %v (%s)", err, state).Curef("make room or allow writing, and run again")
}

func (c Change) phase() int {
	switch {
	case c.After == nil:
		return 2
	case c.renames:
		return 1
	}
	return 0
}

// temporary is short whatever the file's name, and has no ending that is read.
func (c Change) temporary() string {
	return path.Join(path.Dir(c.path), fmt.Sprintf(".%s-%d%s", object.DigestOf([]any{c.path}).Short(), os.Getpid(), load.TemporarySuffix))
}

func (c Change) stage(root *os.Root) error {
	if c.Before != nil {
		// A rename would go through whatever the file's own permissions say.
		writable, err := root.OpenFile(c.path, os.O_WRONLY, 0)
		if err != nil {
			return err
		}
		_ = writable.Close()
	}
	if c.After == nil {
		return nil
	}
	if err := root.MkdirAll(path.Dir(c.path), 0o777); err != nil {
		return err
	}
	mode := fs.FileMode(0o666)
	replaced, err := root.Stat(c.path)
	if err == nil {
		mode = replaced.Mode().Perm()
	}
	file, err := root.OpenFile(c.temporary(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.Write(c.After)
	if err == nil && replaced != nil {
		keepOwner(file, replaced)
		// Only what was there before is worth waiting for the disk: the rest can be generated again.
		err = errors.Join(file.Chmod(mode), file.Sync())
	}
	return errors.Join(err, file.Close())
}

func (c Change) finish(root *os.Root) error {
	// Renaming many files takes time, in which an editor may have saved this one.
	if !holds(root.ReadFile, c.path, c.Before) {
		return errSaved
	}
	if c.After != nil {
		return root.Rename(c.temporary(), c.path)
	}
	if err := root.Remove(c.path); err != nil {
		return err
	}
	c.removeEmptyFolders(root)
	return nil
}

func (c Change) removeEmptyFolders(root *os.Root) {
	for dir := path.Dir(c.path); dir != "."; dir = path.Dir(dir) {
		if info, err := root.Lstat(dir); err != nil || !info.IsDir() || root.Remove(dir) != nil {
			return
		}
	}
}

// folders confines every operation to the folder that the user named.
type folders map[*load.Root]*os.Root

func (f folders) in(c Change, do func(*os.Root) error) error {
	if f[c.root] == nil {
		opened, err := os.OpenRoot(c.root.Dir)
		if err != nil {
			return err
		}
		f[c.root] = opened
	}
	return do(f[c.root])
}

func (f folders) discard(changes []Change) {
	for _, c := range changes {
		if root := f[c.root]; root != nil && c.After != nil {
			_ = root.Remove(c.temporary())
			c.removeEmptyFolders(root)
		}
	}
}

func (f folders) close() {
	for _, root := range f {
		_ = root.Close()
	}
}
