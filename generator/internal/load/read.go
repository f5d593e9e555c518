package load

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

// maxInput is the limit on what one run reads.
const maxInput = 128 << 20

var errTooMuchInput = diag.Errorf("the input passes the limit of %d MiB", maxInput>>20).Curef("render it in parts")

// Read reads files, folders and "-". The errors are about paths that cannot be
// read. What is wrong within a file is in its Diagnostics.
func (l *Loader) Read(paths []string, role object.Role) (*Files, diag.List) {
	files, errs := l.find(paths, "")
	files, readErrs := l.read(files, role)
	return files, append(errs, readErrs...)
}

// read reads the files that were found.
func (l *Loader) read(files *Files, role object.Role) (_ *Files, errs diag.List) {
	contents := make([][]byte, len(files.All))
	for i, f := range files.All {
		var err error
		if contents[i], err = l.content(f); errors.Is(err, errTooMuchInput) {
			return &Files{}, diag.List{unreadable(f.Name(), err)}
		} else if err != nil {
			errs.Add(unreadable(f.Name(), err))
		}
	}
	parallel.Each(len(files.All), func(i int) { l.parse(files.All[i], contents[i], role) })
	return files, errs
}

// ReadItems is Read for the paths that a command was given.
func (l *Loader) ReadItems(paths []string) (*Files, diag.List) {
	files, errs := l.Read(paths, object.Item)
	for _, f := range files.All {
		// In a pipe, these are how a step before pregen fails.
		switch lines := f.NonObjectLines(); {
		case f.Root != nil || len(f.Diagnostics) > 0:
		case f.Empty():
			errs.Add(diag.InFile(f.Name(), 0).Errorf("is empty").Curef("pipe in a ResourceList or Kubernetes objects, or run: pregen render PATH"))
		case len(lines) > 0 && len(f.Objects()) == 0:
			errs.Add(diag.InFile(f.Name(), lines[0]).Errorf("holds no Kubernetes object").Curef("pipe in a ResourceList, or documents with apiVersion and kind"))
		}
	}
	return files, errs
}

func unreadable(name string, err error) *diag.Diagnostic {
	if d, is := errors.AsType[*diag.Diagnostic](err); is {
		return d.At(diag.InFile(name, 0))
	}
	if about, is := errors.AsType[*fs.PathError](err); is {
		err = about.Err
	}
	return diag.InFile(name, 0).Errorf("cannot be read: %v", err).Curef("check the path and its permissions")
}

func (l *Loader) content(f *File) ([]byte, error) {
	if f.refused != nil {
		return nil, f.refused
	}
	source := l.Stdin
	if f.Root != nil {
		file, err := l.FS.Open(filepath.ToSlash(f.Real))
		if err != nil {
			return nil, err
		}
		defer file.Close()
		source = file
	}
	if source == nil {
		return nil, errors.New("the standard input is not available here")
	}
	data, err := io.ReadAll(io.LimitReader(source, int64(maxInput-l.size)+1))
	if l.size += len(data); l.size > maxInput {
		return nil, errTooMuchInput
	}
	return data, err
}

func (l *Loader) parse(f *File, data []byte, role object.Role) {
	origin := object.Origin{File: f.Name(), Path: f.Path, Role: role}
	if f.Root != nil {
		origin.Nested, origin.Partial = object.InFolders(f.Path, f.Root.Subpackages...), f.Root.partial()
	}
	if !isKustomizationName(path.Base(f.Path)) {
		f.File, f.Diagnostics = manifest.Parse(data, origin)
		if role == object.FromFunctionConfig || (f.Root != nil && path.Dir(f.Path) == ".") {
			f.parseAsConfig(data, origin)
		}
		return
	}
	f.File, f.Diagnostics = manifest.ParseUntyped(data, origin)
	f.Kustomization = l.kustomization(f)
}
