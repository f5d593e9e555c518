// Package template substitutes Kyverno's {{ }} placeholders and $( ) references
// in the strings and keys of a value. What an expression means is the caller's
// business: Q is the type of a compiled one.
package template

import (
	"strconv"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Compiler is shown each expression of a template once.
type Compiler[Q any] interface {
	Placeholder(expression, field string) *Q
	// Outline is shown an expression that has others inside it, and so cannot
	// be compiled yet. The key _ stands for each of those.
	Outline(expression, field string)
}

// Template is a compiled value. It is safe for concurrent use.
type Template[Q any] struct {
	// Field is the path of the template in its policy.
	Field string
	root  node[Q]
	// size is that of the parts that are constant.
	size int
}

// node is a constant, unless one of text, items and entries is set.
type node[Q any] struct {
	// constant also holds the entries of a map that are constant.
	constant any
	text     *text[Q]
	items    []node[Q]
	entries  []entry[Q]
}

type entry[Q any] struct {
	written    string
	key, value node[Q]
}

type text[Q any] struct {
	field        string
	placeholders []placeholder[Q]
	tail         string
}

func (n *node[Q]) isConstant() bool { return n.text == nil && n.items == nil && n.entries == nil }

// Compile prepares a value that lies at a field of a policy. Its references
// must have been resolved.
func Compile[Q any](value any, field string, compiler Compiler[Q]) *Template[Q] {
	b := builder[Q]{compiler: compiler}
	root := b.build(value, field)
	return &Template[Q]{Field: field, root: root, size: b.size}
}

// Constant returns the template's value, if it has no placeholders.
func (t *Template[Q]) Constant() (value any, constant bool) {
	return t.root.constant, t.root.isConstant()
}

// builder makes nodes. Without a compiler it works on a result, whose keys are
// data and so are kept out of field paths.
type builder[Q any] struct {
	compiler Compiler[Q]
	size     int
}

func (b *builder[Q]) build(value any, field string) node[Q] {
	b.size += nodeSize
	switch v := value.(type) {
	case string:
		return b.buildText(v, field)
	case []any:
		return b.buildList(v, field)
	case map[string]any:
		return b.buildMap(v, field)
	}
	return node[Q]{constant: value}
}

func (b *builder[Q]) below(field, step string) string {
	if b.compiler == nil {
		return field
	}
	return field + step
}

func (b *builder[Q]) buildText(source, field string) node[Q] {
	found, tail := scan[Q](source)
	if len(found) == 0 {
		b.size += len(source)
		return node[Q]{constant: unescape(source)}
	}
	if b.compiler != nil {
		for i := range found {
			found[i].query = b.compiler.Placeholder(found[i].expression, field)
		}
		for _, expression := range outlines(found, tail) {
			b.compiler.Outline(expression, field)
		}
	}
	return node[Q]{text: &text[Q]{field, found, tail}}
}

func (b *builder[Q]) buildList(list []any, field string) node[Q] {
	items, constants, constant := make([]node[Q], len(list)), make([]any, len(list)), true
	for i, item := range list {
		items[i] = b.build(item, b.below(field, "["+strconv.Itoa(i)+"]"))
		constants[i], constant = items[i].constant, constant && items[i].isConstant()
	}
	if constant {
		return node[Q]{constant: constants}
	}
	return node[Q]{items: items}
}

func (b *builder[Q]) buildMap(fields map[string]any, field string) node[Q] {
	constants := map[string]any{}
	var entries []entry[Q]
	for _, key := range object.SortedKeys(fields) {
		inner := b.below(field, "."+key)
		e := entry[Q]{key, b.buildText(key, inner), b.build(fields[key], inner)}
		if e.key.isConstant() && e.value.isConstant() {
			constants[e.key.constant.(string)] = e.value.constant
		} else {
			entries = append(entries, e)
		}
	}
	return node[Q]{constant: constants, entries: entries}
}
