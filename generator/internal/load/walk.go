package load

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	gitignore "github.com/monochromegane/go-gitignore"
	"github.com/pregen-dev/pregen/generator/internal/diag"
)

const (
	kptfile   = "Kptfile"
	chartFile = "Chart.yaml"
	// TemporarySuffix ends the name of a file that a write has not yet put in place.
	TemporarySuffix = ".pregen-tmp"
)

// walker finds the files behind some paths.
type walker struct {
	*Loader
	found Files
	errs  diag.List
}

// find returns the files behind paths, each once and not yet read.
func (l *Loader) find(paths []string) (*Files, diag.List) {
	w := walker{Loader: l}
	for _, name := range paths {
		if err := w.add(name); err != nil {
			w.errs.Add(unreadable(name, err))
		}
	}
	// The file wins over a link to it, and a folder's file over one that was named alone.
	best := map[string]*File{}
	isLink := func(f *File) bool { return f.Root != nil && f.Real != f.Root.Join(f.Path) }
	for _, f := range w.found.All {
		if first := best[f.Real]; first == nil || (isLink(first) && !isLink(f)) || (f.Root != nil && f.Root.Whole && !first.Root.Whole) {
			best[f.Real] = f
		}
	}
	return w.found.Without(func(f *File) bool { return best[f.Real] != f }), w.errs
}

func (w *walker) add(name string) error {
	if name == Stdin {
		w.found.All = append(w.found.All, &File{})
		return nil
	}
	resolved, err := w.realPath(name)
	if err != nil {
		return err
	}
	info, err := w.stat(resolved)
	if err != nil {
		return err
	}
	root := &Root{Name: name, Dir: resolved, Whole: info.IsDir()}
	if !root.Whole {
		root.Name, root.Dir = filepath.Dir(name), filepath.Dir(resolved)
	}
	root.Kptfile = w.exists(root.Join(kptfile))
	if w.found.Package == nil || (root.Whole && !w.found.Package.Whole) {
		w.found.Package = root
	}
	if root.Whole {
		return w.walk(root, ".", nil)
	}
	w.found.All = append(w.found.All, &File{Root: root, Path: filepath.Base(resolved), Real: resolved, Named: resolved})
	return nil
}

// walk reads a folder as kpt does: each package has its own .krmignore, which
// cannot hide a subpackage, and links to folders are not followed.
func (w *walker) walk(root *Root, folder string, ignore gitignore.IgnoreMatcher) error {
	dir := root.Join(folder)
	switch {
	case folder == "." || w.exists(filepath.Join(dir, kptfile)):
		patterns, err := fs.ReadFile(w.FS, filepath.ToSlash(filepath.Join(dir, ".krmignore")))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		ignore = gitignore.NewGitIgnoreFromReader(dir, bytes.NewReader(patterns))
		if folder != "." {
			root.Subpackages = append(root.Subpackages, folder)
		}
	case ignore.Match(dir, true):
		return nil
	}
	children, err := fs.ReadDir(w.FS, filepath.ToSlash(dir))
	for _, child := range children {
		name := child.Name()
		f := &File{Root: root, Path: path.Join(folder, name), Real: filepath.Join(dir, name), Named: root.Dir}
		switch {
		case child.IsDir() && strings.HasPrefix(name, "."):
		case child.IsDir():
			if err := w.walk(root, f.Path, ignore); err != nil {
				w.errs.Add(unreadable(f.Name(), err))
			}
		case strings.HasSuffix(name, TemporarySuffix):
			w.found.Temporary = append(w.found.Temporary, f.Real)
		case (isManifestName(name) || isKustomizationName(name)) && !ignore.Match(f.Real, false):
			if name == chartFile {
				root.Charts = append(root.Charts, folder)
			}
			w.addFile(f, child.Type())
		}
	}
	return err
}

func (w *walker) addFile(f *File, mode fs.FileMode) {
	if mode&fs.ModeSymlink != 0 {
		// A broken link is reported when it is read.
		if resolved, err := w.realPath(f.Real); err == nil {
			f.Real = resolved
		}
	} else if !mode.IsRegular() {
		return
	}
	w.found.All = append(w.found.All, f)
}

func isManifestName(name string) bool {
	return slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(name)))
}
