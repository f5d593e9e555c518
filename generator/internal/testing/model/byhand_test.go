package model

import (
	"slices"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// The steps here tamper with output for one run, whose result is thrown away.

const ownName = "mine"

// copyOutput copies a generated object into another file, a ConfigMap perhaps under another name.
func (w *world) copyOutput(t *rapid.T) {
	w.settle(t)
	original := w.choose(t, isGenerated)
	copied := &document{path: pick(t, "file", []string{"generated/a-copy.yaml", "generated/the-copy.yaml", "a-copy.yaml"}), value: original.value, style: original.style}
	if original.value["kind"] == "ConfigMap" && chance(t, "renamed") {
		copied.set(ownName, "metadata", "name")
	}
	documents := append(slices.Clone(w.documents), copied)
	result, after := w.renderOnce(t, documents)
	if result.exit != 0 && copied.value["kind"] == "Job" && (!inOutput(original) || !inOutput(copied)) {
		// What lies elsewhere is not pregen's to remove, and two Jobs cannot share a name.
		require.Regexp(t, `both\s+be\s+named`, result.stderr)
		checkRefusal(t, result, documents, after)
		return
	}
	w.checkRestored(t, result, after)
	requireEditWarning(t, result, original.path, copied.path)
	if nameOf(copied.value) == ownName {
		require.True(t, slices.ContainsFunc(after, func(d *document) bool { return nameOf(d.value) == ownName }), "a copy under another name is lost")
	}
}

// renameOutput renames a generated ConfigMap where it lies.
func (w *world) renameOutput(t *rapid.T) {
	w.settle(t)
	original := w.choose(t, func(o fields) bool { return isGenerated(o) && o["kind"] == "ConfigMap" })
	documents := slices.Clone(w.documents)
	documents[slices.Index(documents, original)] = &document{path: original.path, value: with(original.value, ownName, "metadata", "name"), style: original.style}
	result, after := w.renderOnce(t, documents)
	w.checkRestored(t, result, after)
	i := idOf(original.value)
	if !inOutput(original) || original.path == "generated/"+i.namespace+"/configmap_"+i.name+".yaml" {
		requireEditWarning(t, result, original.path)
		return
	}
	// Once it has left its own file, it looks the same as after a change of name in its rule.
	require.Contains(t, result.stderr+result.stdout, "removed:", "a renamed object went in silence")
}

// checkRestored wants every object of the last render back.
func (w *world) checkRestored(t *rapid.T, result outcome, after []*document) {
	require.Zero(t, result.exit, result.stderr)
	want, got := w.expect(), map[id]fields{}
	for _, d := range after {
		got[idOf(d.value)] = d.value
	}
	for _, d := range w.documents {
		i := idOf(d.value)
		require.Contains(t, got, i, "an object is lost")
		// A copy that stays is one more object for a Job to rerun on, so names may differ.
		require.Equal(t, want.unnamed(d.value), want.unnamed(got[i]), "%s changed", i)
	}
}

func requireEditWarning(t *rapid.T, result outcome, files ...string) {
	given := warningsOf(t, result)
	if !slices.ContainsFunc(files, func(file string) bool {
		return given.give(ground{"edited-output", []string{file}}) || given.give(ground{"stale-output", []string{file}})
	}) {
		t.Fatalf("no warning of the edit in %q among %q", files, given)
	}
}
