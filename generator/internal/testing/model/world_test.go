package model

import (
	"path/filepath"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// files are where an author puts documents, the folder for output included.
var files = []string{"app.yaml", "more/other.yaml", "more/generated/kept.yaml", "generated/mine.yaml", "generated/alpha/configmap_defaults.yaml"}

// These folders lie beside the package, for --policies and --triggers.
const (
	policiesDir = "../platform"
	triggersDir = "../tenants"
	// keeper names an object in each that does nothing, so that only a mishap empties it.
	keeper = "keeper"
)

func isApart(path string) bool { return strings.HasPrefix(path, "../") }

func inOutput(d *document) bool { return strings.HasPrefix(d.path, "generated/") }

// world is a package, with what is remembered of its renders.
type world struct {
	host      host
	documents []*document
	// rules are those of the policies among the documents.
	rules map[string]rule
	// apart is set if the policies, and some Namespaces, lie beside the package.
	apart bool

	server server
	// names are the Jobs', and versions the prefixes that hold a resourceVersion.
	names, versions pairing
	// input is what the last render was given.
	input map[string]string
	tally *tally

	// last is the package at the last apply, and scratch a folder for diff to read it in.
	last    *snapshot
	applies int
	scratch string
}

func drawWorld(t *rapid.T, h host, counts *tally) *world {
	w := &world{host: h, rules: map[string]rule{}, names: newPairing(), versions: newPairing(), tally: counts}
	if w.underKpt() || chance(t, "Kptfile") {
		w.documents = []*document{{path: "Kptfile", value: kptfile(), style: style{indent: 2}}}
	}
	if f, isFolder := h.(*folder); isFolder && chance(t, "apart") {
		w.apart, f.flags = true, []string{"--policies", filepath.Join(f.dir, policiesDir), "--triggers", filepath.Join(f.dir, triggersDir)}
		w.putIn(t, policiesDir+"/keeper.yaml", validatingPolicy(keeper))
		w.putIn(t, triggersDir+"/keeper.yaml", newObject("v1", "ServiceAccount", cloneSource.namespace, keeper))
	}
	w.put(t, configMap(cloneSource.namespace, cloneSource.name, settings[0]))
	for _, add := range []func(*rapid.T){w.addNamespace, w.addConfigMap, w.addDeployment, w.addRule} {
		for range rapid.IntRange(1, 4).Draw(t, "count") {
			add(t)
		}
	}
	// A package without a Job may still wait for another build's.
	for range pick(t, "Jobs", []int{2, 1, 0, 3, 4}) {
		w.addJob(t)
	}
	return w
}

func (w *world) underKpt() bool {
	_, isList := w.host.(*resourceList)
	return isList
}

func (w *world) expect() *expectation {
	var authored []fields
	for _, d := range w.documents {
		if !isGenerated(d.value) {
			authored = append(authored, d.value)
		}
	}
	return expect(authored, w.rules)
}

// find returns the index of an authored document, or -1.
func (w *world) find(i id) int {
	return slices.IndexFunc(w.documents, func(d *document) bool {
		return d.value["kind"] == i.kind && !isGenerated(d.value) && idOf(d.value) == i
	})
}

// put writes an object over the authored one with its id, or else into any file.
func (w *world) put(t *rapid.T, o fields) {
	switch at := w.find(idOf(o)); {
	case at >= 0:
		w.documents[at].value, w.documents[at].text = inFile(w.documents[at].path, o), ""
	case w.apart && strings.HasSuffix(text(o, "kind"), "Policy"):
		w.putIn(t, policiesDir+"/policies.yaml", o)
	case w.apart && o["kind"] == "Namespace" && chance(t, "apart"):
		w.putIn(t, triggersDir+"/namespaces.yaml", o)
	default:
		w.putIn(t, pick(t, "file", files), o)
	}
}

func (w *world) putIn(t *rapid.T, path string, o fields) {
	w.documents = append(w.documents, &document{path: path, value: inFile(path, o), style: drawStyle(t)})
}

// inFile marks what lies beside the package as local-config, since it is not applied with it.
func inFile(path string, o fields) fields {
	if isApart(path) {
		return annotated(o, localAnnotation, "true")
	}
	return o
}

// setRule adds or replaces a rule, or with nil removes it, and rewrites the policies concerned.
func (w *world) setRule(t *rapid.T, name string, r *rule) {
	var policies []id
	if old, found := w.rules[name]; found {
		policies = append(policies, old.policy())
	}
	if delete(w.rules, name); r != nil {
		r.apart = w.apart
		w.rules[name], policies = *r, append(policies, r.policy())
	}
	for _, policy := range slices.Compact(policies) {
		if o := policyOf(policy, w.rules); o != nil {
			w.put(t, o)
		} else {
			at := w.find(policy)
			w.documents = slices.Delete(w.documents, at, at+1)
		}
	}
}

// adopt goes on with a render's documents. Each keeps its author's style for the next edit.
func (w *world) adopt(rendered []*document) {
	styles := map[id]style{}
	for _, d := range w.documents {
		styles[idOf(d.value)] = d.style
	}
	for _, d := range rendered {
		d.style = styles[idOf(d.value)]
		d.style.indent = max(d.style.indent, 2)
	}
	w.documents = rendered
}

// choose draws one of the documents that fit, and skips the step if there is none.
func (w *world) choose(t *rapid.T, fits func(o fields) bool) *document {
	var among []*document
	for _, d := range w.documents {
		if d.path != "Kptfile" && fits(d.value) {
			among = append(among, d)
		}
	}
	if among == nil {
		t.Skip("no such document")
	}
	d := among[rapid.IntRange(0, len(among)-1).Draw(t, "document")]
	t.Log(idOf(d.value), "in", d.path)
	return d
}

func anyObject(fields) bool { return true }

func authored(kinds ...string) func(fields) bool {
	return func(o fields) bool { return slices.Contains(kinds, text(o, "kind")) && !isGenerated(o) }
}

func (w *world) remove(d *document) {
	w.documents = slices.DeleteFunc(w.documents, func(other *document) bool { return other == d })
}

func (d *document) set(leaf any, path ...any) { d.value, d.text = with(d.value, leaf, path...), "" }
