package classic

import (
	"cmp"
	"maps"
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

// entry is a compiled entry of a context.
type entry struct {
	name, field string
	load        loader
	// merges is set if the value joins a map of the same name, rather than replace it.
	merges bool
}

type loader func(*evaluation) (any, error)

// variable is an entry, or a foreach's element, in one evaluation. It is loaded on first use.
type variable struct {
	name    string
	earlier *variable
	pending *entry
	result[any]
	err error
}

func (v *variable) find(name string) *variable {
	for v != nil && v.name != name {
		v = v.earlier
	}
	return v
}

func (ev *evaluation) declare(entries []entry) {
	for i := range entries {
		ev.variables = &variable{name: entries[i].name, earlier: ev.variables, pending: &entries[i]}
	}
}

func (ev *evaluation) load(v *variable) (any, error) {
	if e := v.pending; e != nil {
		inScope := ev.variables
		ev.variables, v.pending = v.earlier, nil
		v.result, v.err = ev.track(func() (any, error) { return ev.loadEntry(e) })
		ev.variables = inScope
	}
	ev.taint = cmp.Or(ev.taint, v.taint)
	return v.value, v.err
}

func (ev *evaluation) loadEntry(e *entry) (any, error) {
	value, err := e.load(ev)
	if err != nil {
		return nil, err
	}
	if earlier := ev.variables.find(e.name); e.merges && earlier != nil {
		base, err := ev.load(earlier)
		return merge(base, value), err
	}
	text, _ := value.(string)
	return value, ev.spend(len(text), e.field)
}

func merge(base, over any) any {
	baseFields, overFields := object.Map(base), object.Map(over)
	if baseFields == nil || overFields == nil {
		return over
	}
	merged := maps.Clone(baseFields)
	for key, value := range overFields {
		merged[key] = merge(merged[key], value)
	}
	return merged
}

func (c *compiler) declare(specs []entrySpec) {
	for _, spec := range specs {
		if !slices.Contains(c.declared, spec.Name) {
			c.declared = append(c.declared, spec.Name)
		}
	}
}

func (c *compiler) context(specs []entrySpec, field string) []entry {
	c.declare(specs)
	entries := make([]entry, len(specs))
	for i, spec := range specs {
		entries[i] = c.entry(spec, policy.Indexed(field, i))
	}
	return entries
}

func (c *compiler) entry(spec entrySpec, field string) entry {
	var loaders []loader
	first := len(c.queries)
	if spec.Variable != nil {
		loaders = append(loaders, c.variable(spec.Variable, field+".variable"))
	}
	if spec.ConfigMap != nil {
		loaders = append(loaders, c.configMap(spec.ConfigMap, field+".configMap"))
	}
	if spec.APICall != nil {
		loaders = append(loaders, c.apiCall(spec.APICall, field+".apiCall"))
	}
	if spec.GlobalReference != nil {
		loaders = append(loaders, c.globalReference(spec.GlobalReference, field+".globalReference"))
	}
	if spec.ImageRegistry != nil {
		loaders = append(loaders, c.offline("asks an image registry (imageRegistry)", field+".imageRegistry"))
	}
	c.holdsObjects[spec.Name] = spec.Variable == nil || slices.ContainsFunc(c.queries[first:], c.readsObjects)
	e := entry{name: spec.Name, field: field, merges: spec.Variable == nil}
	if len(loaders) == 1 {
		if e.load = loaders[0]; spec.Variable == nil && len(c.queries) == first {
			e.load = cached(e.load)
		}
	} else {
		c.errorOnce(field, "has %d sources", len(loaders)).Curef("give it one of variable, configMap, apiCall, globalReference and imageRegistry")
	}
	c.require(spec.Name != "", field, "name")
	if slices.Contains(builtInNames, spec.Name) || spec.Name == "element" || spec.Name == "elementIndex" {
		c.errorf(field+".name", "%q is a built-in variable", spec.Name).Curef("choose another name")
	}
	return e
}

func (c *compiler) variable(spec *variableSpec, field string) loader {
	value, fallback := c.pattern(spec.Value, field+".value"), c.pattern(spec.Default, field+".default")
	path := c.jmesPath(spec.JMESPath, field+".jmesPath", value == nil)
	if value == nil && path == nil {
		c.errorOnce(field, "has neither value nor jmesPath").Curef("add one")
	}
	return func(ev *evaluation) (any, error) {
		// As in Kyverno, a broken default fails the entry even if it is not needed.
		otherwise, fallbackErr := ev.expand(fallback)
		if fallbackErr != nil && !isFatal(fallbackErr) {
			return nil, fallbackErr
		}
		found, useDefault, err := ev.variableValue(value, path)
		if useDefault && (otherwise.value != nil || fallbackErr != nil) {
			found, err = otherwise.value, fallbackErr
		}
		if found == nil && err == nil {
			err = errorf(field, "the variable comes out as null").Curef("%s", nullCure(value, path))
		}
		return found, err
	}
}

// nullCure offers a default only where one would stand in for null.
func nullCure(value *pattern, path *jmesPath) string {
	switch {
	case path == nil:
		return "end its placeholder with || ''"
	case value != nil:
		return "end its jmesPath with || ''"
	}
	return "give it a default, or end its jmesPath with || ''"
}

// variableValue also says whether the outcome is one that a default stands in for.
func (ev *evaluation) variableValue(value *pattern, path *jmesPath) (found any, useDefault bool, err error) {
	base, err := ev.expand(value)
	if err != nil || path == nil {
		return base.value, false, err
	}
	q, err := ev.queryOf(path)
	switch {
	case err != nil:
		return nil, false, err
	case value != nil:
		found, err = ev.search(q, base.value)
		return found, err != nil && !isFatal(err), err
	}
	found, err = ev.Evaluate(q)
	return found, found == nil && !isFatal(err), err
}
