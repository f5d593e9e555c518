// Package inplace changes files where they lie, all of them or none.
package inplace

import (
	"bytes"
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

// Change is a file to write or delete.
type Change struct {
	// Name is the file's name in messages.
	Name string
	// Before is nil for a new file, and After for one to delete.
	Before, After []byte

	root *load.Root
	path string
	// renames is set if an object in the file gets another name.
	renames bool
}

// Plan returns the changes that make the edits, and that put new objects, which
// must have paths, in the files' Package. It writes nothing.
func Plan(files *load.Files, edits manifest.Edits, added []*object.Object) ([]Change, diag.List) {
	var touched []*load.File
	byLocation, addedTo := map[string]*load.File{}, map[*load.File][]*object.Object{}
	for _, f := range files.All {
		byLocation[f.Real] = f
	}
	for _, o := range added {
		location := files.Package.Join(o.Origin.Path)
		if byLocation[location] == nil {
			byLocation[location] = &load.File{File: &manifest.File{}, Root: files.Package, Path: o.Origin.Path}
		}
		addedTo[byLocation[location]] = append(addedTo[byLocation[location]], o)
	}
	for _, f := range byLocation {
		if len(addedTo[f]) > 0 || edits.Touch(f.Objects()) {
			touched = append(touched, f)
		}
	}

	changes, errs := make([]Change, len(touched)), make(diag.List, len(touched))
	parallel.Each(len(touched), func(i int) {
		var err error
		if changes[i], err = changeOf(touched[i], edits, addedTo[touched[i]]); err != nil {
			errs[i] = diag.From(err).At(diag.InFile(changes[i].Name, 0))
		}
	})
	changes = slices.DeleteFunc(changes, func(c Change) bool { return c.After != nil && bytes.Equal(c.Before, c.After) })
	slices.SortFunc(changes, func(a, b Change) int { return cmp.Compare(a.Name, b.Name) })
	return changes, slices.DeleteFunc(errs, func(d *diag.Diagnostic) bool { return d == nil })
}

func changeOf(f *load.File, edits manifest.Edits, added []*object.Object) (c Change, err error) {
	c = Change{Name: f.Name(), Before: f.Data(), root: f.Root, path: f.Path}
	c.renames = slices.ContainsFunc(f.Objects(), func(o *object.Object) bool {
		return edits[o.Source] != nil && edits[o.Source].ID != o.ID
	})
	if err := c.checkPlace(); err != nil {
		return c, err
	}
	c.After, err = f.Rewrite(edits, added)
	return c, err
}

// NewChange returns the change of a file that holds no input. before is nil for a new file, and after for one to delete.
func NewChange(root *load.Root, name string, before, after []byte) (Change, error) {
	c := Change{Name: filepath.Join(root.Name, filepath.FromSlash(name)), Before: before, After: after, root: root, path: name}
	return c, c.checkPlace()
}

// checkPlace refuses to write through a link, or over a file that was not read.
func (c Change) checkPlace() error {
	for part := c.path; part != "."; part = path.Dir(part) {
		info, err := os.Lstat(c.root.Join(part))
		switch {
		case err != nil:
		case info.Mode()&fs.ModeSymlink != 0:
			return diag.Errorf("must change, but %s is a link, and pregen writes through none", part).
				Curef("replace the link with what it points to")
		case part != c.path && !info.IsDir():
			return diag.Errorf("cannot be made, as %s is no folder", part).Curef("move that file, or set outputDir")
		case part == c.path && c.Before == nil:
			return diag.Errorf("is to be generated, but exists and was not read").Curef("render its whole folder, or take it out of .krmignore")
		case part == c.path && !info.Mode().IsRegular():
			return diag.Errorf("must change, but is no ordinary file").Curef("render it to the standard output")
		}
	}
	return nil
}
