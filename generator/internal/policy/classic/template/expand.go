package template

import (
	"encoding/json"
	"maps"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/object/decode"
)

const (
	// maxRounds is how often placeholders may give rise to more placeholders.
	maxRounds = 10
	// nodeSize is what a value counts for, beside its text.
	nodeSize = 2
)

var errTooManyRounds = diag.Errorf("variables expand to more variables, past the limit of %d levels", maxRounds).
	Curef("look for a value that holds its own placeholder, or write {{- to keep a result as it is")

// Scope evaluates placeholders. Expand returns its errors as they are.
type Scope[Q any] interface {
	Evaluate(query *Q) (any, error)
	// EvaluateText evaluates an expression that was made of results, at a field.
	EvaluateText(expression, field string) (any, error)
	// Exceeded returns the error for a value that is too large, or expands too often.
	Exceeded(*diag.Diagnostic) error
}

// Expand returns the value with its placeholders replaced, and roughly its
// size in bytes. The value shares memory with the template and with results.
// Errors of substitution itself are diagnostics at a field, and quote no value.
func (t *Template[Q]) Expand(scope Scope[Q]) (value any, size int, err error) {
	x := expansion[Q]{scope: scope, size: t.size}
	value, err = x.expand(&t.root, 0)
	return value, x.size, err
}

type expansion[Q any] struct {
	scope Scope[Q]
	size  int
}

func (x *expansion[Q]) grow(size int, field string) error {
	if x.size += size; x.size > object.MaxValueSize {
		return x.scope.Exceeded(object.ErrTooLarge.At(diag.InField(field)))
	}
	return nil
}

func (x *expansion[Q]) expand(n *node[Q], round int) (any, error) {
	switch {
	case n.text != nil:
		return x.expandText(*n.text, round)
	case n.entries != nil:
		return x.expandMap(n, round)
	case n.items == nil:
		return n.constant, nil
	}
	list := make([]any, len(n.items))
	for i := range n.items {
		var err error
		if list[i], err = x.expand(&n.items[i], round); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (x *expansion[Q]) expandMap(n *node[Q], round int) (any, error) {
	fields := maps.Clone(n.constant.(map[string]any))
	for i := range n.entries {
		e := &n.entries[i]
		key, err := x.expand(&e.key, round)
		if err != nil {
			return nil, err
		}
		name, isString := key.(string)
		if key == nil {
			name = e.written
		} else if !isString {
			return nil, diag.InField(e.key.text.field).Errorf("a key comes out as %s", decode.Describe(key)).Curef("make it a string, as to_string() does")
		}
		if fields[name], err = x.expand(&e.value, round); err != nil {
			return nil, err
		}
	}
	return fields, nil
}

func (x *expansion[Q]) expandText(t text[Q], round int) (any, error) {
	for ; ; round++ {
		if len(t.placeholders) == 1 && t.placeholders[0].before == "" && t.tail == "" {
			return x.expandWhole(&t.placeholders[0], t.field, round)
		}
		joined, err := x.join(t, round)
		if err != nil {
			return nil, err
		}
		if !t.placeholders[len(t.placeholders)-1].shallow {
			if t.placeholders, t.tail = scan[Q](joined); len(t.placeholders) > 0 {
				continue
			}
		}
		return unescape(joined), x.grow(len(joined), t.field)
	}
}

// expandWhole gives a result with its own type. A string is final, but the
// strings in a map or list are expanded in turn.
func (x *expansion[Q]) expandWhole(p *placeholder[Q], field string, round int) (any, error) {
	result, err := x.evaluate(p, field, round)
	if err != nil {
		return nil, err
	}
	var found measurement
	found.add(result)
	if _, final := result.(string); final || !found.braces || found.size > object.MaxValueSize {
		return result, x.grow(found.size, field)
	}
	var b builder[Q]
	root := b.build(result, field)
	if err := x.grow(b.size, field); err != nil {
		return nil, err
	}
	return x.expand(&root, round+1)
}

func (x *expansion[Q]) join(t text[Q], round int) (string, error) {
	var joined strings.Builder
	for i := range t.placeholders {
		p := &t.placeholders[i]
		result, err := x.evaluate(p, t.field, round)
		if err != nil {
			return "", err
		}
		spelt, isString := result.(string)
		if !isString {
			encoded, err := json.Marshal(result)
			if err != nil {
				return "", diag.InField(t.field).Errorf("%v", err)
			}
			spelt = string(encoded)
		}
		if p.shallow {
			spelt = escape(spelt)
		}
		if size := joined.Len() + len(p.before) + len(spelt); x.size+size > object.MaxValueSize {
			return "", x.grow(size, t.field)
		}
		joined.WriteString(p.before)
		joined.WriteString(spelt)
	}
	joined.WriteString(t.tail)
	return joined.String(), nil
}

func (x *expansion[Q]) evaluate(p *placeholder[Q], field string, round int) (any, error) {
	if round == 0 {
		return x.scope.Evaluate(p.query)
	}
	if round > maxRounds {
		return nil, x.scope.Exceeded(errTooManyRounds.At(diag.InField(field)))
	}
	// The placeholder itself counts, or ones that give nothing could multiply freely.
	if err := x.grow(len(p.expression)+len("{{  }}"), field); err != nil {
		return nil, err
	}
	return x.scope.EvaluateText(p.expression, field)
}

// measurement is the size of a result, and whether it may hold placeholders. A
// part that is shared counts each time.
type measurement struct {
	size   int
	braces bool
}

func (m *measurement) add(value any) {
	if m.size += nodeSize; m.size > object.MaxValueSize {
		return
	}
	switch v := value.(type) {
	case string:
		m.addText(v)
	case []any:
		for _, item := range v {
			m.add(item)
		}
	case map[string]any:
		for key, item := range v {
			m.addText(key)
			m.add(item)
		}
	}
}

func (m *measurement) addText(text string) {
	m.size += len(text)
	m.braces = m.braces || strings.Contains(text, "{{")
}
