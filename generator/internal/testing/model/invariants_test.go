package model

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

// render renders the package twice, and wants the second time to change nothing.
func (w *world) render(t *rapid.T) {
	w.settle(t)
	first := w.host.contents()
	w.tally.renders++
	result := w.host.render(t)
	require.Zero(t, result.exit, result.stderr)
	second := w.host.contents()
	for _, path := range slices.Sorted(maps.Keys(first)) {
		require.Equal(t, first[path], second[path], "a second render changed %s", path)
	}
	require.Len(t, second, len(first), "a second render added files")
}

// settle renders the package, checks every invariant, and goes on with the result.
func (w *world) settle(t *rapid.T) {
	want := w.expect()
	// Stale output that was moved out of generated/ is the author's to delete.
	w.documents = slices.DeleteFunc(w.documents, func(d *document) bool {
		return isGenerated(d.value) && !inOutput(d) && !w.stillMakes(want, d.value)
	})
	if slices.ContainsFunc(w.documents, func(d *document) bool { return want.refuses(d.value) }) {
		w.tally.refusals++
		result, after := w.renderOnce(t, w.documents)
		checkRefusal(t, result, w.documents, after)
		require.Contains(t, result.stderr, rerunAnnotation)
		for _, d := range w.documents {
			if want.refuses(d.value) {
				d.set(nil, "metadata", "annotations", rerunAnnotation)
			}
		}
		want = w.expect()
	}

	before := w.documents
	result, after := w.renderOnce(t, w.documents)
	require.Zero(t, result.exit, result.stderr)
	got, given := checkExistence(t, want, after), warningsOf(t, result)
	checkValues(t, want, got)
	did := w.server.apply(t, want, got, given)
	w.tally.started += len(did.started)
	checkAuthored(t, before, after, got)
	w.checkNames(t, want, got)
	w.checkWarnings(t, want, got, given)
	w.checkDiff(t, snapshotOf(before, got), did)
	w.adopt(after)
}

// stillMakes is false also for a Job that an edit of its trigger gives another prefix.
func (w *world) stillMakes(want *expectation, earlier fields) bool {
	i := idOf(earlier)
	return isGenerated(want.objects[i]) && (want.pods[i] == nil || w.versions.results[want.podOf(i)] == prefixOf(earlier))
}

func (e *expectation) podOf(job id) string {
	return canonical(e.refer(e.pods[job], asPrefix))
}

func (w *world) renderOnce(t *rapid.T, documents []*document) (outcome, []*document) {
	w.host.save(t, documents)
	w.input = w.host.contents()
	w.tally.renders++
	result := w.host.render(t)
	return result, w.host.load(t, byText(documents))
}

func byText(documents []*document) map[string]*document {
	known := make(map[string]*document, len(documents))
	for _, d := range documents {
		known[d.text] = d
	}
	return known
}

// byID wants no object twice.
func byID(t *rapid.T, documents []*document) map[id]*document {
	found := make(map[id]*document, len(documents))
	for _, d := range documents {
		i := idOf(d.value)
		if found[i] != nil {
			t.Fatalf("duplicate object: %s is in %s and %s", i, found[i].path, d.path)
		}
		found[i] = d
	}
	return found
}

// checkRefusal wants a render to have failed, and to have changed nothing.
func checkRefusal(t *rapid.T, result outcome, before, after []*document) {
	require.Equal(t, 1, result.exit, "the render must fail")
	for _, d := range before {
		if !slices.ContainsFunc(after, func(a *document) bool { return a.path == d.path && reflect.DeepEqual(a.value, d.value) }) {
			t.Fatalf("a failed render changed %s", idOf(d.value))
		}
	}
	require.Len(t, after, len(before), "a failed render added objects")
}

// checkExistence wants each object exactly once, and no other.
func checkExistence(t *rapid.T, want *expectation, after []*document) map[id]*document {
	got := byID(t, after)
	for _, d := range after {
		if i := idOf(d.value); want.objects[i] == nil {
			t.Fatalf("stale object: %s is in %s", i, d.path)
		}
	}
	for _, i := range sortedIDs(want.objects) {
		if got[i] == nil && isGenerated(want.objects[i]) {
			t.Fatalf("object not generated: %s", i)
		} else if got[i] == nil {
			t.Fatalf("authored object lost: %s", i)
		}
	}
	return got
}

func sortedIDs[V any](objects map[id]V) []id {
	return slices.SortedFunc(maps.Keys(objects), func(a, b id) int { return strings.Compare(a.String(), b.String()) })
}

// checkValues compares whole objects, and so every reference with the live name.
func checkValues(t *rapid.T, want *expectation, got map[id]*document) {
	for _, i := range sortedIDs(got) {
		wanted, actual := want.named(i, got), got[i].value
		if reflect.DeepEqual(wanted, actual) {
			continue
		}
		if reflect.DeepEqual(wanted, want.refer(actual, func(job id) string { return nameOf(got[job].value) })) {
			require.Equal(t, wanted, actual, "a reference in %s is not to the live name", i)
		}
		require.Equal(t, wanted, actual, "wrong content in %s", i)
	}
}

// checkAuthored wants authored documents in their files and order, with their comments.
func checkAuthored(t *rapid.T, before, after []*document, got map[id]*document) {
	layout := func(documents []*document) map[string][]id {
		files := map[string][]id{}
		for _, d := range documents {
			if !isGenerated(d.value) {
				files[d.path] = append(files[d.path], idOf(d.value))
			}
		}
		return files
	}
	require.Equal(t, layout(before), layout(after), "authored documents moved")
	for _, was := range before {
		now := got[idOf(was.value)]
		if isGenerated(was.value) || now.text == was.text {
			continue
		}
		for _, comment := range note.FindAllString(was.text, -1) {
			if !strings.Contains(now.text, comment) {
				t.Fatalf("comment lost: %q in\n%s\nwhich is now\n%s", comment, was.text, now.text)
			}
		}
	}
}

var hash = regexp.MustCompile(`^[0-9a-f]{10}$`)

// checkNames wants names and their causes to go together, over the package's whole history.
func (w *world) checkNames(t *rapid.T, want *expectation, got map[id]*document) {
	for _, i := range sortedIDs(got) {
		if i.kind != "Job" {
			continue
		}
		name, prefix := nameOf(got[i].value), prefixOf(got[i].value)
		if rest, found := strings.CutPrefix(name, stemOf(prefix)); !found || !hash.MatchString(rest) {
			t.Fatalf("%s is not its prefix and a hash: %s", i, name)
		}
		if want.pods[i] != nil {
			w.versions.check(t, want.podOf(i), prefix)
		}
		w.names.check(t, want.cause(i, got), name)
	}
}

// pairing is a one-to-one relation of causes and results.
type pairing struct{ results, causes map[string]string }

func newPairing() pairing { return pairing{map[string]string{}, map[string]string{}} }

func (p pairing) check(t *rapid.T, cause, result string) {
	if earlier, seen := p.results[cause]; seen && earlier != result {
		t.Fatalf("renamed without cause: %s is now %s, for\n%s", earlier, result, cause)
	}
	if earlier, seen := p.causes[result]; seen && earlier != cause {
		t.Fatalf("not renamed despite cause: %s stands for both\n%s\n%s", result, earlier, cause)
	}
	p.results[cause], p.causes[result] = result, cause
}
