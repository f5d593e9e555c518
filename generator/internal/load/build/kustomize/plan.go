package kustomize

import (
	"bytes"
	"errors"
	"io/fs"
	"path"
	"slices"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Limits on one build. The library's time grows with the square of the objects.
const (
	maxFolders = 5000
	maxDepth   = 100
	maxObjects = 10000
	maxBytes   = 256 << 20
)

// plan is one build: what the library may read, and what has been found on the way.
type plan struct {
	r       *build.Repository
	options Options
	result  build.Result
	// failed is set by an error that kustomize build would have too, and leftOut by one that costs only an entry.
	failed, leftOut bool

	entries []*entry
	sources []*source
	// open has the folders that include the one in hand.
	open           []*folder
	folders, bytes int
	// policies are those that were given to pregen as a function's config.
	policies []*object.Object
	// suspects are the errors that pregen's own reader has for files that the library may accept.
	suspects diag.List
	// misses are the library's errors about objects that may have been left out.
	misses []string
	// numbered has the placeholders with a number, by the placeholder without it.
	numbered map[string][]string

	hasLocalConfig, hasSchema, hasFunctions, hasDeprecated bool
	// hasReferences is set if a kustomization teaches the library more fields that refer to objects.
	hasReferences bool
}

// location is a path with no link in it, in the repository or in one that was fetched.
type location struct {
	r    *build.Repository
	name string
}

func (l location) place() diag.Place { return l.r.Place(l.name) }

// folder is one use of a kustomization.
type folder struct {
	location
	// file is the kustomization's path. With isImplied, there is no such file.
	file      string
	isImplied bool
	// text is that file as it was read.
	text []byte
	spec *types.Kustomization
	// namespace is the nearest one that it or a folder that includes it sets.
	namespace string
	isTop     bool
	// jobs are the objects so far whose names are prefixes.
	jobs []job
	// copies are what its replacements so far have written.
	copies []copied
}

func (f *folder) at(field string) diag.Place {
	if f.isImplied {
		return f.place()
	}
	return diag.Place{File: f.r.Name(f.file), Field: field}
}

func (p *plan) fail(errs ...*diag.Diagnostic) {
	p.failed = true
	p.report(errs)
}

func (p *plan) leaveOut(errs ...*diag.Diagnostic) {
	p.leftOut = true
	p.report(errs)
}

// report tells each error once, though a base may be included many times.
func (p *plan) report(errs diag.List) {
	for _, d := range errs {
		if !slices.ContainsFunc(p.result.Errors, func(told *diag.Diagnostic) bool { return told.Place == d.Place && told.Cause == d.Cause }) {
			p.result.Errors.Add(d)
		}
	}
}

// exceeded reports whether the build has passed a limit, and then fails it.
func (p *plan) exceeded() bool {
	var what string
	switch {
	case p.folders > maxFolders:
		what = "5,000 kustomizations"
	case len(p.open) > maxDepth:
		what = "100 levels"
	case len(p.sources) > maxObjects:
		what = "10,000 objects"
	case p.bytes > maxBytes:
		what = "256 MiB"
	default:
		return false
	}
	p.fail(p.open[0].at("").Errorf("the build passes the limit of %s", what).Curef("include each base fewer times, or split the app"))
	return true
}

// stat resolves a path, and takes a hidden one for missing.
func (p *plan) stat(r *build.Repository, name string) (found location, isDir bool, err error) {
	resolved, err := r.Resolve(name)
	if err != nil {
		return found, false, err
	}
	isDir = r.IsDir(resolved)
	if r == p.r && p.options.Hidden != nil {
		for at, dir := name, isDir; at != "."; at, dir = path.Dir(at), true {
			if p.options.Hidden(at, dir) {
				return found, false, fs.ErrNotExist
			}
		}
	}
	return location{r, resolved}, isDir, nil
}

// find resolves an entry that is no address. A folder may lie anywhere, and a file only beneath its kustomization.
func (p *plan) find(f *folder, field, written string) (found location, isDir, ok bool) {
	err := build.ErrOutside
	if !path.IsAbs(written) {
		found, isDir, err = p.stat(f.r, path.Join(f.name, written))
	}
	switch at := f.at(field); {
	case errors.Is(err, build.ErrOutside):
		p.fail(at.Errorf("%s lies outside the repository", written).Curef("move it into the repository; pregen reads nothing else"))
	case errors.Is(err, fs.ErrNotExist):
		p.fail(at.Errorf("%s does not exist", clip(written)).Curef("correct the path, or add what is missing"))
	case err != nil:
		p.fail(at.Errorf("%s cannot be read: %v", clip(written), build.Cause(err)).Curef("check the path and its permissions"))
	case !isDir && (!p.options.LoadAnywhere || f.r != p.r) && !object.InFolders(found.name, f.name):
		p.fail(at.Errorf("%s lies outside the kustomization's folder", written).Curef("move it in, or give its folder a kustomization and list that"))
	default:
		return found, isDir, true
	}
	return found, false, false
}

// findFile resolves or fetches an entry that must be a file.
func (p *plan) findFile(f *folder, field, written string) (location, bool) {
	if isHTTP(written) {
		found, _, ok := p.fetch(f, field, written, asFile)
		return found, ok
	}
	found, isDir, ok := p.find(f, field, written)
	if isDir {
		p.fail(f.at(field).Errorf("%s is a folder", written).Curef("name a file"))
	}
	return found, ok && !isDir
}

func (p *plan) read(file location) ([]byte, bool) {
	data, err := fs.ReadFile(file.r, file.name)
	if err != nil {
		p.fail(file.r.Unreadable(file.name, err))
		return nil, false
	}
	p.noteFile(file)
	p.noteText(data)
	return data, true
}

func (p *plan) noteFile(file location) {
	if file.r == p.r {
		p.result.Files = append(p.result.Files, file.name)
	}
}

func (p *plan) noteText(data []byte) {
	p.bytes += len(data)
	p.hasLocalConfig = p.hasLocalConfig || bytes.Contains(data, []byte("local-config"))
}

// load returns the content of an entry that must be a file.
func (p *plan) load(f *folder, field, written string) (file location, data []byte, ok bool) {
	if file, ok = p.findFile(f, field, written); ok && !p.exceeded() {
		data, ok = p.read(file)
		return file, data, ok
	}
	return file, nil, false
}

// data returns the name under which the library reads a file as it is, or "".
func (p *plan) data(f *folder, field, written string) string {
	file, data, ok := p.load(f, field, written)
	if !ok {
		return ""
	}
	return p.add(&entry{written: written, place: file.place(), content: constant(data)})
}
