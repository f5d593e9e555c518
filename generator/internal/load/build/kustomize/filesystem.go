package kustomize

import (
	"io/fs"
	"path/filepath"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

const entryPrefix = "pregen~"

// entry is one use of a file or of a kustomization's folder.
type entry struct {
	// written is the path as its kustomization has it, for origin annotations.
	written string
	place   diag.Place
	// content is called once the whole tree is known. For a folder, it gives the kustomization.
	content func() ([]byte, error)
	// dir is set for a folder: where it lies on disk, which functions run in. file is its kustomization's name.
	dir, file string
	// sources are the objects of a file of manifests.
	sources []*source
	// isChart is set for a chart's objects, and isOwn for what kustomize build does not have.
	isChart, isOwn bool
}

func constant(data []byte) func() ([]byte, error) {
	return func() ([]byte, error) { return data, nil }
}

// add returns the name under which the library finds an entry, in any folder.
func (p *plan) add(e *entry) string {
	p.entries = append(p.entries, e)
	return entryPrefix + strconv.Itoa(len(p.entries)-1)
}

func (p *plan) entry(name string) *entry {
	digits, found := strings.CutPrefix(name, entryPrefix)
	if i, err := strconv.Atoi(digits); found && err == nil && i >= 0 && i < len(p.entries) {
		return p.entries[i]
	}
	return nil
}

// fileSystem serves a plan's entries. A build calls only the two methods that it has.
type fileSystem struct {
	filesys.FileSystem
	plan *plan
	// entered is the last folder that was resolved. The library reads its kustomization next.
	entered *entry
}

func (s *fileSystem) CleanedAbs(name string) (filesys.ConfirmedDir, string, error) {
	e := s.plan.entry(filepath.Base(name))
	if e == nil || e.dir == "" {
		return "", "", fs.ErrNotExist
	}
	s.entered = e
	return filesys.ConfirmedDir(e.dir), "", nil
}

func (s *fileSystem) ReadFile(name string) ([]byte, error) {
	if e := s.plan.entry(filepath.Base(name)); e != nil && e.dir == "" {
		return e.content()
	}
	if e := s.entered; e != nil && name == filepath.Join(e.dir, e.file) {
		return e.content()
	}
	return nil, fs.ErrNotExist
}
