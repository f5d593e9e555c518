package model

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The steps here hide a part of a rendered package for one run. Its result is
// then thrown away, as by git checkout, and so what was hidden comes back.

// onDisk renders the package and returns its folder. It skips the step under kpt.
func (w *world) onDisk(t *rapid.T) *folder {
	f, isFolder := w.host.(*folder)
	if !isFolder {
		t.Skip("no folder")
	}
	w.settle(t)
	f.save(t, w.documents)
	return f
}

// renderUnchanged wants a render to leave every file as it is.
func (f *folder) renderUnchanged(t *rapid.T) outcome {
	before := maps.Clone(f.saved)
	result := f.render(t)
	require.Equal(t, before, f.contents(), "files changed on account of missing input\n%s", result.stderr)
	return result
}

// emptyPath is a submodule that is not checked out, or a failed build into a file.
func (w *world) emptyPath(t *rapid.T) {
	if !w.apart {
		t.Skip("no such path")
	}
	f, dir, deleted := w.onDisk(t), pick(t, "path", []string{policiesDir, triggersDir}), chance(t, "deleted")
	for file := range f.saved {
		if path.Dir(file) != dir {
			continue
		}
		if f.saved[file] = ""; deleted {
			delete(f.saved, file)
		}
	}
	result := f.renderUnchanged(t)
	require.Equal(t, 1, result.exit, "a path that yields no object must fail the render")
	require.Contains(t, result.stderr, path.Base(dir))
}

// emptyFile gives a policy or a trigger a file of its own, and empties that.
// It passes over what a Job reruns on: an empty file holds back pruning, but not a rename.
func (w *world) emptyFile(t *rapid.T) {
	if w.underKpt() {
		t.Skip("kpt sends no empty file")
	}
	w.settle(t)
	whole := w.expect()
	hidden := w.choose(t, func(o fields) bool {
		return authored("ClusterPolicy", "GeneratingPolicy", "Namespace", "Deployment")(o) && nameOf(o) != keeper && !whole.feedsHash(idOf(o))
	})
	defer func(home string) { hidden.path = home }(hidden.path)
	file := "alone.yaml"
	if isApart(hidden.path) {
		file = path.Join(path.Dir(hidden.path), file)
	}
	hidden.path = file
	f := w.host.(*folder)
	f.save(t, w.documents)
	f.saved[file] = pick(t, "leaves", []string{"", "\n", "# nothing\n", "---\n"})

	result := f.renderUnchanged(t)
	require.Zero(t, result.exit, result.stderr)
	if whole.causes[idOf(hidden.value)] {
		warningsOf(t, result).require(t, ground{"empty-file", []string{"alone.yaml"}})
	}
}

// feedsHash reports whether a Job reruns on an object.
func (e *expectation) feedsHash(input id) bool {
	return slices.ContainsFunc(sortedIDs(e.objects), func(job id) bool {
		inputs, _ := e.rerunOn(job)
		return slices.Contains(inputs, input)
	})
}

// renderSubfolder renders one folder beneath the Kptfile.
func (w *world) renderSubfolder(t *rapid.T) {
	if w.underKpt() || w.find(idOf(kptfile())) < 0 {
		t.Skip("no kpt package in a folder")
	}
	f := w.onDisk(t)
	dir := path.Dir(w.choose(t, anyObject).path)
	if dir == "." || strings.HasPrefix(dir, "..") {
		dir = "more"
	}
	// An empty folder is a path that yields no object.
	require.NoError(t, os.MkdirAll(filepath.Join(f.dir, dir), 0o700))
	result := f.renderPart(t, dir)
	inSight := func(d *document) bool { return strings.HasPrefix(d.path, dir+"/") }
	w.checkPart(t, result, w.documents, f.load(t, byText(w.documents)), inSight)
}

var selectedAnnotations = []string{"internal.config.k8s.io/kpt-resource-id", "internal.config.kubernetes.io/kpt-resource-id"}

// renderSelection sends only the items that kpt's selectors have picked.
func (w *world) renderSelection(t *rapid.T) {
	if !w.underKpt() {
		t.Skip("no kpt")
	}
	w.settle(t)
	mark, documents := pick(t, "mark", selectedAnnotations), shuffled(t, w.documents)
	var selected []*document
	for i, d := range documents[rapid.IntRange(0, len(documents)-1).Draw(t, "left out"):] {
		selected = append(selected, &document{path: d.path, style: d.style, value: annotated(d.value, mark, canonical(i))})
	}
	part := &resourceList{}
	part.save(t, selected)
	w.input = part.contents()
	result := part.render(t)
	w.checkPart(t, result, selected, part.load(t, nil), func(*document) bool { return true })
}

// checkPart wants a run on a part of a rendered package to add, lose and change
// nothing. Only a Job in sight may get another name, as the run warns.
func (w *world) checkPart(t *rapid.T, result outcome, before, after []*document, inSight func(*document) bool) {
	want, got, given := w.expect(), byID(t, after), warningsOf(t, result)
	require.Equal(t, sortedIDs(byID(t, before)), sortedIDs(got), "objects came or went on account of what is out of sight")
	if result.exit != 0 {
		require.Regexp(t, `partial-new|empty-input|rerun-on|`+cloneSource.name, result.stderr, "a part was refused for no known reason")
	}
	for _, was := range before {
		i := idOf(was.value)
		old, now := was.value, got[i].value
		if result.exit == 0 && inSight(was) {
			old, now = want.unnamed(old), want.unnamed(now)
			if i.kind == "Job" {
				given.require(t, about("partial-naming", i))
			}
		}
		require.Equal(t, was.path, got[i].path, "%s moved", i)
		require.Equal(t, old, now, "%s changed on account of what is out of sight", i)
	}
}
