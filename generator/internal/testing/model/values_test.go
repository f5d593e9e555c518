package model

import (
	"encoding/json"
	"maps"
	"regexp"
	"strings"
)

// A value is never changed once it is built, so documents and the model share them.
type (
	fields = map[string]any
	list   = []any
)

const (
	generatedLabel    = "pregen.dev/generated"
	prefixAnnotation  = "pregen.dev/generate-name"
	rerunAnnotation   = "pregen.dev/rerun-on"
	saltAnnotation    = "pregen.dev/salt"
	localAnnotation   = "config.kubernetes.io/local-config"
	dependsAnnotation = "config.kubernetes.io/depends-on"
)

// get follows a path of keys and indexes.
func get(value any, path ...any) any {
	for _, step := range path {
		switch v := value.(type) {
		case fields:
			value = v[step.(string)]
		case list:
			value = v[step.(int)]
		default:
			return nil
		}
	}
	return value
}

func text(value any, path ...any) string {
	s, _ := get(value, path...).(string)
	return s
}

// with returns a copy that has leaf at a path. A nil leaf removes the key, and the maps that this empties.
func with(value fields, leaf any, path ...any) fields {
	edited, _ := replaced(value, leaf, path).(fields)
	return edited
}

func replaced(value, leaf any, path []any) any {
	if len(path) == 0 {
		return leaf
	}
	if i, isIndex := path[0].(int); isIndex {
		items := append(list{}, value.(list)...)
		items[i] = replaced(items[i], leaf, path[1:])
		return items
	}
	old, _ := value.(fields)
	edited, key := make(fields, len(old)+1), path[0].(string)
	maps.Copy(edited, old)
	if edited[key] = replaced(old[key], leaf, path[1:]); edited[key] == nil {
		delete(edited, key)
	}
	if len(edited) == 0 {
		return nil
	}
	return edited
}

// nulls says what becomes of a map's null entries.
type nulls bool

const (
	keepNulls nulls = false
	dropNulls nulls = true
)

// mapScalars returns a copy with each scalar passed through edit, with the nearest key above it.
func mapScalars(key string, value any, edit func(key string, scalar any) any, n nulls) any {
	switch v := value.(type) {
	case fields:
		edited := make(fields, len(v))
		for key, field := range v {
			if field != nil || n == keepNulls {
				edited[key] = mapScalars(key, field, edit, n)
			}
		}
		return edited
	case list:
		edited := make(list, len(v))
		for i, item := range v {
			edited[i] = mapScalars(key, item, edit, n)
		}
		return edited
	}
	return edit(key, value)
}

func mapStrings(key string, value any, edit func(key, s string) string) any {
	return mapScalars(key, value, func(key string, scalar any) any {
		if s, isString := scalar.(string); isString {
			return edit(key, s)
		}
		return scalar
	}, keepNulls)
}

// canonical is equal for equal values.
func canonical(value any) string {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(encoded)
}

func annotation(o fields, key string) string { return text(o, "metadata", "annotations", key) }

func annotated(o fields, key string, value any) fields {
	return with(o, value, "metadata", "annotations", key)
}

func nameOf(o fields) string { return text(o, "metadata", "name") }

func isGenerated(o fields) bool { return text(o, "metadata", "labels", generatedLabel) == "true" }

func isApplied(o fields) bool { return annotation(o, localAnnotation) == "" }

// id is what an object is known by from render to render. A Job's name is its prefix.
type id struct{ kind, namespace, name string }

func (i id) String() string { return i.kind + "/" + i.namespace + "/" + i.name }

// anyVersion stands for the stand-in resourceVersion in a prefix: the model cannot compute it.
const anyVersion = "VERSION"

var resourceVersion = regexp.MustCompile(`-[0-9]{10}-$`)

func idOf(o fields) id {
	i := id{text(o, "kind"), text(o, "metadata", "namespace"), nameOf(o)}
	if i.kind == "Job" {
		if i.name = prefixOf(o); strings.HasPrefix(i.name, "smoke-") {
			i.name = resourceVersion.ReplaceAllLiteralString(i.name, "-"+anyVersion+"-")
		}
	}
	return i
}

func prefixOf(job fields) string {
	for _, prefix := range []string{text(job, "metadata", "generateName"), annotation(job, prefixAnnotation)} {
		if prefix != "" {
			return prefix
		}
	}
	return nameOf(job)
}

// stemOf returns what of a prefix fits in a name beside the hash.
func stemOf(prefix string) string { return prefix[:min(len(prefix), 53)] }
