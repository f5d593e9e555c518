// Package refs finds the places where an object may refer to a Job, and
// rewrites them. Which Job a name stands for is its caller's business.
package refs

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Mention is a name in a place where a Job's name may stand.
type Mention struct {
	Field string
	Kind  object.Kind
	Name  string
	// Namespace is "" for the referrer's own, or Anywhere.
	Namespace string
	Certainty Certainty
	// InText is set for a word in a command or another text, and not for a field of its own.
	InText bool
	// MayBeElsewhere is set if the text chooses a namespace in a way that cannot be read.
	MayBeElsewhere bool
}

// Certainty says how surely a place holds a Job's name.
type Certainty uint8

// The certainties. With all but the first two, a name counts only if it LooksNamed.
const (
	// Certain: a typed field, a kubectl command on Jobs, or an API path.
	Certain Certainty = iota
	// Awaited: k8s-wait-for's first argument. In that Job itself it is the program's own, as none waits for itself.
	Awaited
	// Likely: job/NAME, for another program.
	Likely
	// Possible: after a word, a flag or a variable that has job in it.
	Possible
	// Printed: as the last two, but in what a script prints.
	Printed
	// Word: anywhere else. Its Kind is not known.
	Word
)

// IsCertain reports whether a name counts in any form.
func (c Certainty) IsCertain() bool { return c <= Awaited }

// Anywhere is the namespace of a mention that holds in all of them.
const Anywhere = "*"

// Plurals maps the kinds that get named to their resource names.
type Plurals map[object.Kind]string

// Rewrite returns a value with every mention replaced by what rename says of
// it, in no set order. It copies only what changes.
func Rewrite(value map[string]any, plurals Plurals, rename func(Mention) string) map[string]any {
	w := &walker{kind: object.IDOf(value).Kind, plurals: plurals, rename: rename}
	edited, _ := w.walk(value)
	return edited.(map[string]any)
}

type walker struct {
	kind    object.Kind
	plurals Plurals
	rename  func(Mention) string
	path    []step
}

// step is a map key, or with key "" a list index.
type step struct {
	key   string
	index int
}

// mention asks about a name at the current path, followed by more.
func (w *walker) mention(m Mention, more string) string {
	var field strings.Builder
	for i, s := range w.path {
		switch {
		case s.key == "":
			field.WriteString("[" + strconv.Itoa(s.index) + "]")
		case i > 0:
			field.WriteString("." + s.key)
		default:
			field.WriteString(s.key)
		}
	}
	m.Field = field.String() + more
	return w.rename(m)
}

func (w *walker) walk(value any) (edited any, changed bool) {
	switch v := value.(type) {
	case map[string]any:
		fields := v
		for key, field := range v {
			if next, differs := w.descend(step{key: key}, field); differs {
				if !changed {
					fields, changed = maps.Clone(v), true
				}
				fields[key] = next
			}
		}
		if place := w.placeAt(); place != nil {
			next := place(w, fields)
			return next, changed || !object.Equal(next, fields)
		}
		return fields, changed
	case []any:
		items := v
		for i, item := range v {
			if next, differs := w.descend(step{index: i}, item); differs {
				if !changed {
					items, changed = slices.Clone(v), true
				}
				items[i] = next
			}
		}
		if changed {
			return items, true
		}
	}
	return value, false
}

func (w *walker) descend(s step, value any) (edited any, changed bool) {
	w.path = append(w.path, s)
	edited, changed = w.walk(value)
	w.path = w.path[:len(w.path)-1]
	return edited, changed
}

// key returns the nth map key from the end of the path, or "".
func (w *walker) key(n int) string {
	for _, s := range slices.Backward(w.path) {
		if s.key == "" {
			continue
		}
		if n == 0 {
			return s.key
		}
		n--
	}
	return ""
}

// setText returns fields with a string set, copied only if that changes it.
func setText(fields map[string]any, key, text string) map[string]any {
	if fields[key] == text {
		return fields
	}
	return object.With(fields, text, key)
}

// setTexts returns fields with each string of one of its lists passed through edit.
func setTexts(fields map[string]any, key string, edit func(i int, text string) string) map[string]any {
	var edited []any
	for i, item := range object.List(fields, key) {
		if text, isText := item.(string); isText {
			if next := edit(i, text); next != text {
				if edited == nil {
					edited = slices.Clone(object.List(fields, key))
				}
				edited[i] = next
			}
		}
	}
	if edited == nil {
		return fields
	}
	return object.With(fields, edited, key)
}

func indexed(key string, i int) string { return "." + key + "[" + strconv.Itoa(i) + "]" }
