package redact

import "github.com/pregen-dev/pregen/generator/internal/object"

const hiddenChanged = "(hidden, changed)"

// Object returns an object's value with Secrets' values hidden. earlier is its
// value before the change, or nil.
func (r *Redactor) Object(o *object.Object, earlier map[string]any) map[string]any {
	value := object.Map(object.MapScalars(o.Value, func(scalar any) any {
		if text, isText := scalar.(string); isText {
			return r.Text(text)
		}
		return scalar
	}))
	switch {
	case IsSecret(o.ID.Kind) || r.isTainted(o):
		for field, content := range o.Value {
			if field != "apiVersion" && field != "kind" && field != "metadata" && field != "type" {
				value[field] = hideAll(content, earlier[field])
			}
		}
		const lastApplied = "kubectl.kubernetes.io/last-applied-configuration"
		if o.Annotation(lastApplied) != "" {
			value = object.WithAnnotation(value, lastApplied, hidden)
		}
	case o.ID.Kind.IsPolicy() && mentionsSecret(o):
		hideLiterals(value["spec"])
	}
	return value
}

// hideAll hides every scalar, and tells which differ from an earlier value.
func hideAll(value, earlier any) any {
	switch v := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, field := range v {
			fields[key] = hideAll(field, object.Get(earlier, key))
		}
		return fields
	case []any:
		items, was := make([]any, len(v)), make([]any, len(v))
		copy(was, object.List(earlier))
		for i, item := range v {
			items[i] = hideAll(item, was[i])
		}
		return items
	}
	if earlier != nil && !object.Equal(value, earlier) {
		return hiddenChanged
	}
	return hidden
}

// hideLiterals hides, in place, the parts of a policy that may spell out a Secret.
func hideLiterals(value any) {
	for _, item := range object.List(value) {
		hideLiterals(item)
	}
	fields := object.Map(value)
	for key, field := range fields {
		if key == "data" || key == "expression" || key == "value" {
			fields[key] = hideAll(field, nil)
		} else {
			hideLiterals(field)
		}
	}
}
