package model

import (
	"maps"
	"math/rand/v2"
	"slices"

	"pgregory.net/rapid"
)

// steps are what an author does. Each works on the documents as pregen left them.
func (w *world) steps() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"add a Namespace":         w.addNamespace,
		"add a ConfigMap":         w.addConfigMap,
		"add a Deployment":        w.addDeployment,
		"add a Job":               w.addJob,
		"add a Role":              func(t *rapid.T) { w.put(t, drawRole(t)) },
		"add a rule":              w.addRule,
		"remove a trigger":        w.removal(authored("Namespace", "Deployment")),
		"remove a Job":            w.removal(authored("Job")),
		"remove an input":         w.removal(func(o fields) bool { return authored("ConfigMap", "Role")(o) && idOf(o) != cloneSource }),
		"remove output":           w.removal(isGenerated),
		"remove a rule":           func(t *rapid.T) { w.setRule(t, w.chooseRule(t).name, nil) },
		"edit a template":         w.editTemplate,
		"edit an immutable field": w.editImmutable,
		"edit a mutable field":    w.editMutable,
		"edit metadata":           w.editMetadata,
		"edit a ConfigMap":        w.editConfigMap,
		"edit a policy":           w.editPolicy,
		"edit when a Job reruns":  w.editRerun,
		"edit output":             w.editOutput,
		"reorder documents":       w.reorder,
		"move a document":         w.move,
		"reformat a document":     w.reformatDocument,
		"reformat a file":         w.reformatFile,
		"write a script":          w.writeScript,
		"leave out a namespace":   w.addUnplaced,
		"edit a null":             w.editNull,
		"edit a large integer":    w.editLargeInteger,
		"edit a variable":         w.editVariable,
		"empty a path":            w.emptyPath,
		"empty a file":            w.emptyFile,
		"render a subfolder":      w.renderSubfolder,
		"render a selection":      w.renderSelection,
		"copy output":             w.copyOutput,
		"rename output":           w.renameOutput,
		"render":                  w.render,
	}
}

func (w *world) addNamespace(t *rapid.T)  { w.put(t, drawNamespace(t)) }
func (w *world) addConfigMap(t *rapid.T)  { w.put(t, drawConfigMap(t)) }
func (w *world) addDeployment(t *rapid.T) { w.put(t, drawDeployment(t)) }
func (w *world) addJob(t *rapid.T)        { w.put(t, drawJob(t, w.underKpt())) }

func (w *world) addRule(t *rapid.T) {
	r := drawRule(t, pick(t, "rule", ruleNames))
	w.setRule(t, r.name, &r)
}

func (w *world) chooseRule(t *rapid.T) rule {
	if len(w.rules) == 0 {
		t.Skip("no rule")
	}
	return w.rules[pick(t, "rule", slices.Sorted(maps.Keys(w.rules)))]
}

func (w *world) editPolicy(t *rapid.T) {
	r := w.chooseRule(t)
	if chance(t, "only the family") {
		r.cel = !r.cel
	} else {
		r = drawRule(t, r.name)
	}
	w.setRule(t, r.name, &r)
}

func (w *world) removal(fits func(fields) bool) func(*rapid.T) {
	return func(t *rapid.T) { w.remove(w.choose(t, fits)) }
}

func (w *world) editTemplate(t *rapid.T) {
	d, prefixes := w.choose(t, authored("Job", "Deployment")), jobPrefixes
	if d.value["kind"] == "Job" {
		prefixes = prefixes[:slices.Index(prefixes, prefixOf(d.value))+1]
	}
	switch pick(t, "part", []string{"image", "pod", "annotation"}) {
	case "image":
		d.set(pick(t, "image", images), "spec", "template", "spec", "containers", 0, "image")
	case "pod":
		d.set(drawPod(t, prefixes), "spec", "template", "spec")
	case "annotation":
		d.set(pick(t, "value", list{"a", "b", nil}), "spec", "template", "metadata", "annotations", "revision")
	}
}

// editSpec gives a Job's field one of its values, or removes it.
func (w *world) editSpec(t *rapid.T, values map[string]list) {
	d, field := w.choose(t, authored("Job")), pick(t, "field", slices.Sorted(maps.Keys(values)))
	d.set(pick(t, "value", append(values[field], nil)), "spec", field)
}

func (w *world) editImmutable(t *rapid.T) {
	w.editSpec(t, map[string]list{"completions": {2, 1}, "managedBy": {"example.com/queue"}})
}

// editMutable includes parallelism, which can change the default of completions.
func (w *world) editMutable(t *rapid.T) {
	w.editSpec(t, map[string]list{
		"parallelism": {1, 2}, "backoffLimit": {0, 3}, "activeDeadlineSeconds": {7200000}, "ttlSecondsAfterFinished": {60},
		"suspend": {true, false}, "podReplacementPolicy": {"Failed"},
	})
}

func (w *world) editMetadata(t *rapid.T) {
	d := w.choose(t, authored("Job", "Deployment", "ConfigMap"))
	if d.value["kind"] == "Deployment" && chance(t, "scale") {
		d.set(rapid.IntRange(1, 3).Draw(t, "replicas"), "spec", "replicas")
		return
	}
	d.set(pick(t, "team", list{"red", "blue", nil}), "metadata", pick(t, "in", []string{"labels", "annotations"}), "team")
}

func (w *world) editConfigMap(t *rapid.T) {
	w.choose(t, authored("ConfigMap")).set(pick(t, "setting", settings), "data", "setting")
}

func (w *world) editRerun(t *rapid.T) {
	d := w.choose(t, authored("Job"))
	switch pick(t, "annotation", []string{"rerun-on", "salt", "no rerun-on"}) {
	case "rerun-on":
		d.set(pick(t, "on", reruns), "metadata", "annotations", rerunAnnotation)
	case "salt":
		d.set(pick(t, "salt", list{"1", "2", nil}), "metadata", "annotations", saltAnnotation)
	default:
		d.set(nil, "metadata", "annotations", rerunAnnotation)
	}
}

// editOutput makes a change that the next render must undo.
func (w *world) editOutput(t *rapid.T) {
	if d := w.choose(t, isGenerated); d.value["kind"] == "Job" {
		d.set("patched", "spec", "template", "spec", "containers", 0, "image")
	} else {
		d.set("patched", "data", "setting")
	}
}

func (w *world) reorder(t *rapid.T) {
	w.documents = shuffled(t, w.documents)
}

func shuffled[V any](t *rapid.T, items []V) []V {
	items = slices.Clone(items)
	rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "order"), 0)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func (w *world) move(t *rapid.T) {
	d := w.choose(t, anyObject)
	if isApart(d.path) {
		t.Skip("not in the package")
	}
	d.path = pick(t, "file", files)
}

func (w *world) reformatDocument(t *rapid.T) {
	d := w.choose(t, anyObject)
	d.style, d.text = drawStyle(t), ""
}

func (w *world) reformatFile(t *rapid.T) {
	path, s := w.choose(t, anyObject).path, drawStyle(t)
	for _, d := range w.documents {
		if d.path == path {
			d.style, d.text = s, ""
		}
	}
}
