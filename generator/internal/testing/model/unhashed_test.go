package model

import (
	"strings"

	"pgregory.net/rapid"
)

// largestExact is the last integer that RFC 8785 tells from the next.
const largestExact = 1<<53 - 1

var variables = []string{"${TAG}", "$(TAG)"}

// addUnplaced adds a ConfigMap or a Job that leaves its namespace to the applier.
func (w *world) addUnplaced(t *rapid.T) {
	o := configMap("", pick(t, "name", configMaps[:2]), pick(t, "setting", settings))
	if chance(t, "a Job") {
		o = with(drawJob(t, w.underKpt()), nil, "metadata", "namespace")
	}
	w.put(t, o)
}

// editNull sets or removes a null in a map of strings.
func (w *world) editNull(t *rapid.T) {
	d := w.choose(t, func(o fields) bool { return authored("Job", "ConfigMap")(o) && idOf(o) != cloneSource })
	path, entries := []any{"spec", "template", "spec", "nodeSelector"}, fields{"os": "linux"}
	if d.value["kind"] == "ConfigMap" {
		path, entries = []any{"data"}, fields{"setting": get(d.value, "data", "setting")}
	}
	if key := pick(t, "null", []string{"disk", "zone", ""}); key != "" {
		entries[key] = nil
	}
	d.set(entries, path...)
}

// editLargeInteger has two values that round to the same, and one that is exact.
func (w *world) editLargeInteger(t *rapid.T) {
	seconds := pick(t, "seconds", list{largestExact + 4, largestExact + 5, largestExact})
	w.choose(t, authored("Job")).set(seconds, "spec", "template", "spec", "terminationGracePeriodSeconds")
}

// editVariable puts a variable in an image, and gives it a new value in the cluster.
func (w *world) editVariable(t *rapid.T) {
	w.choose(t, authored("Job")).set("app:"+pick(t, "variable", variables), "spec", "template", "spec", "containers", 0, "image")
	w.server.tag++
}

// asHashed returns what a digest keeps of a value.
func asHashed(value any) any {
	return mapScalars("", value, func(_ string, scalar any) any {
		if n, isInteger := scalar.(int); isInteger {
			return float64(n)
		}
		return scalar
	}, dropNulls)
}

// escapesHash reports whether a value has a null, an integer that is rounded, or a variable.
func escapesHash(value any) (found bool) {
	mapScalars("", value, func(key string, scalar any) any {
		n, _ := scalar.(int)
		s, _ := scalar.(string)
		found = found || scalar == nil || n > largestExact || (key == "image" && strings.Contains(s, "$"))
		return scalar
	}, keepNulls)
	return found
}

// configMapsOf returns those that a Job uses: the ones in its namespace, and the
// ones that may land there, as only one of the two states a namespace.
func (e *expectation) configMapsOf(job id) (hashed, unhashed []id) {
	for _, name := range configMaps {
		if !uses(e.objects[job]["spec"], name) {
			continue
		}
		if own := (id{"ConfigMap", job.namespace, name}); e.objects[own] != nil {
			hashed = append(hashed, own)
			continue
		}
		for _, namespace := range append([]string{"", cloneSource.namespace}, namespaces...) {
			if other := (id{"ConfigMap", namespace, name}); e.objects[other] != nil && (namespace == "" || job.namespace == "") {
				unhashed = append(unhashed, other)
			}
		}
	}
	return hashed, unhashed
}
