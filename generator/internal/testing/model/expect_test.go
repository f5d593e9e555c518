package model

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// expectation is what must exist after a render, up to the Jobs' hashes.
type expectation struct {
	// objects have every reference to a Job that exists as its prefix.
	objects map[id]fields
	// pods has the stand-in Pod whose resourceVersion is in a Job's prefix.
	pods map[id]fields
	// matched has the rules with a trigger, and causes the policies and triggers of what is generated.
	matched map[string]bool
	causes  map[id]bool
}

func expect(authored []fields, rules map[string]rule) *expectation {
	e := &expectation{objects: map[id]fields{}, pods: map[id]fields{}, matched: map[string]bool{}, causes: map[id]bool{}}
	for _, o := range authored {
		e.objects[idOf(o)] = o
	}
	for _, name := range ruleNames {
		if r, found := rules[name]; found {
			for _, trigger := range slices.Collect(maps.Values(e.objects)) {
				e.generate(r, trigger)
			}
		}
	}
	for i, o := range e.objects {
		e.objects[i] = e.refer(o, asPrefix)
	}
	return e
}

func (e *expectation) generate(r rule, trigger fields) {
	kind, label, value := r.match()
	source, seen := idOf(trigger), trigger
	if kind == "Pod" && source.kind == "Deployment" {
		seen = with(trigger, "Pod", "kind")
		seen["metadata"] = fields{
			"name": source.name, "namespace": source.namespace, "resourceVersion": anyVersion,
			"labels": get(trigger, "spec", "template", "metadata", "labels"),
		}
	}
	if seen["kind"] != kind || text(seen, "metadata", "labels", label) != value || (isGenerated(trigger) && !r.chains) {
		return
	}
	e.matched[r.name] = true
	o := r.target(func(path ...any) any { return get(seen, path...) })
	if r.name == "copy" {
		o = with(e.objects[cloneSource], get(o, "metadata", "namespace"), "metadata", "namespace")
	}
	if o["kind"] == "Job" {
		o = annotated(o, prefixAnnotation, nameOf(o)+"-")
	}
	by := strings.NewReplacer("Deployment/", "Deployment.apps/", "//", "/").Replace(source.String())
	o = annotated(annotated(with(o, "true", "metadata", "labels", generatedLabel), "pregen.dev/rule", r.mark()), "pregen.dev/trigger", by)
	if made := idOf(o); e.objects[made] == nil {
		e.causes[r.policy()], e.causes[source] = true, true
		if e.objects[made] = o; kind == "Pod" {
			e.pods[made] = with(with(trigger, seen["metadata"], "metadata"), fields{"template": get(trigger, "spec", "template")}, "spec")
		}
	}
}

// named returns an object as it must come out, given the Jobs that did.
func (e *expectation) named(i id, got map[id]*document) fields {
	o := e.refer(e.objects[i], func(job id) string { return nameOf(got[job].value) })
	if i.kind == "Job" {
		o = with(with(o, nil, "metadata", "generateName"), nameOf(got[i].value), "metadata", "name")
		o = annotated(o, prefixAnnotation, prefixOf(got[i].value))
	}
	return o
}

// unnamed returns an object with Jobs' prefixes in place of their names.
func (e *expectation) unnamed(o fields) fields {
	if o = e.refer(o, asPrefix); o["kind"] == "Job" {
		return with(o, prefixOf(o), "metadata", "name")
	}
	return o
}

// cause is all that may decide a Job's name.
func (e *expectation) cause(job id, got map[id]*document) string {
	o := e.refer(e.objects[job], func(other id) string {
		if other == job {
			return job.name
		}
		return nameOf(got[other].value)
	})
	inputs, _ := e.rerunOn(job)
	used, _ := e.configMapsOf(job)
	contents := fields{}
	for _, input := range append(inputs, used...) {
		var content any = with(with(e.objects[input], nil, "metadata"), nil, "apiVersion")
		if input.kind == "Job" || input.kind == "Deployment" {
			content = get(content, "spec", "template")
		}
		name := input.name
		if input.kind == "Job" {
			name = prefixOf(got[input].value)
		}
		contents[canonical(list{input.kind, name, asHashed(content)})] = true
	}
	return canonical(list{prefixOf(got[job].value), asHashed(immutablePart(o)), annotation(o, saltAnnotation), contents})
}

// uses goes by the name alone, which no other field of a pod holds.
func uses(spec any, configMap string) (found bool) {
	mapStrings("", spec, func(_, s string) string {
		found = found || s == configMap
		return s
	})
	return found
}

// rerunOn returns the objects that a Job lists, and whether each entry has one.
func (e *expectation) rerunOn(job id) (inputs []id, complete bool) {
	complete = true
	for entry := range strings.FieldsSeq(strings.ReplaceAll(annotation(e.objects[job], rerunAnnotation), ",", " ")) {
		var near, all []id
		for i, o := range e.objects {
			if fits, _ := path.Match(entry, i.kind+"/"+i.name); (fits || entry == "*") && i != job && isApplied(o) {
				if all = append(all, i); i.namespace == job.namespace && entry != "*" {
					near = append(near, i)
				}
			}
		}
		if near == nil {
			near = all
		}
		inputs, complete = append(inputs, near...), complete && near != nil
	}
	return inputs, complete
}

// refuses reports whether an object must fail the render.
func (e *expectation) refuses(o fields) bool {
	if annotation(o, rerunAnnotation) == "" {
		return false
	}
	_, complete := e.rerunOn(idOf(o))
	return !complete
}
