package revision

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
)

// maxTarget is more than any system allows for a link's target.
const maxTarget = 64 << 10

// writer writes a tree's entries beneath a root. Of two that the file system takes for one, the first stays.
type writer struct {
	converter
	root       *os.Root
	plainLinks bool
	// folder stays open from file to file, which spares a walk from the root for each.
	folder     *os.Root
	folderPath string
	links      []link
}

type link struct{ path, target string }

func (w *writer) add(e entry, b blob) error {
	if dir := path.Dir(e.path); w.folder == nil || dir != w.folderPath {
		w.leaveFolder()
		folder, err := openFolder(w.root, dir)
		if err != nil {
			return err
		}
		w.folder, w.folderPath = folder, dir
	}
	if e.mode == modeLink && !w.plainLinks {
		target, err := io.ReadAll(io.LimitReader(b.content, maxTarget))
		w.links = append(w.links, link{e.path, string(target)})
		return err
	}
	mode := fs.FileMode(0o644)
	if e.mode == modeExecutable {
		mode = 0o755
	}
	file, err := w.folder.OpenFile(path.Base(e.path), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return errors.Join(w.write(file, e, b), file.Close())
}

// makeLinks comes after all files and folders, so that nothing is written through a link.
func (w *writer) makeLinks() error {
	for _, l := range w.links {
		if err := w.root.Symlink(l.target, l.path); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func (w *writer) leaveFolder() {
	if w.folder != nil {
		_ = w.folder.Close()
		w.folder = nil
	}
}

// openFolder opens a folder, which it makes if need be.
func openFolder(root *os.Root, name string) (*os.Root, error) {
	if err := root.MkdirAll(name, 0o755); err != nil {
		return nil, err
	}
	return root.OpenRoot(name)
}
