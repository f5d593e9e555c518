// Package plain reads and merges plain values, as Applications and ApplicationSets both need.
package plain

import (
	"maps"
	"slices"

	"sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/object/decode"
)

// Decode fills a struct, ignoring the keys that it lacks. The errors have only a field as their place.
func Decode(value, into any, field string) diag.List {
	return slices.DeleteFunc(decode.Strict(value, into, field), func(d *diag.Diagnostic) bool { return d.Topic == diag.UnknownKey })
}

// Parse reads YAML 1.1 or JSON. It gives no reason for a failure, as the parser's may quote a secret.
func Parse(text []byte) (value any, ok bool) {
	if yaml.Unmarshal(text, &value) != nil {
		return nil, false
	}
	value, _, err := object.Plain(value)
	return value, err == nil
}

// ParseMap is Parse for a text that must be a map, or empty.
func ParseMap(text []byte) (fields map[string]any, ok bool) {
	value, ok := Parse(text)
	fields, isMap := value.(map[string]any)
	return fields, ok && (isMap || value == nil)
}

// Patch applies a JSON merge patch, with the directive $patch of a strategic one.
// Argo CD's lists have no merge keys, so the two are otherwise the same.
func Patch(base, patch map[string]any) map[string]any {
	const directive = "$patch"
	patched := map[string]any{}
	if patch[directive] != "replace" {
		maps.Copy(patched, base)
	}
	for key, value := range patch {
		switch fields, isMap := value.(map[string]any); {
		case key == directive:
		case value == nil, fields[directive] == "delete":
			delete(patched, key)
		case isMap:
			patched[key] = Patch(object.Map(patched[key]), fields)
		default:
			patched[key] = value
		}
	}
	return patched
}

// IsEmpty reports whether a value holds nothing but zero values.
func IsEmpty(value any) bool {
	switch value := value.(type) {
	case map[string]any:
		for _, entry := range value {
			if !IsEmpty(entry) {
				return false
			}
		}
		return true
	case []any:
		return len(value) == 0
	}
	return value == nil || value == "" || value == false
}
