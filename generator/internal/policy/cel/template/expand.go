package template

import (
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/lang/celexpr"
	"github.com/pregen-dev/pregen/generator/internal/object/decode"
)

// Expand returns the template's objects. They share structure: never change them.
func (t *Template) Expand(e *celexpr.Evaluation) ([]map[string]any, *diag.Diagnostic) {
	objects := make([]map[string]any, len(t.documents))
	for i, document := range t.documents {
		value, err := document.expand(e)
		if err != nil {
			return nil, err
		}
		var isMap bool
		if objects[i], isMap = value.(map[string]any); !isMap {
			// Compile has checked every other kind of document.
			place := document.(whole).expression.Place
			return nil, place.Locate(diag.Errorf("the placeholder on line %d of the template is a whole document, and gives %s", place.Line, decode.Describe(value)).
				Curef("make it give an object"))
		}
	}
	return objects, nil
}

// part makes one value of a document.
type part interface {
	expand(*celexpr.Evaluation) (any, *diag.Diagnostic)
}

// fixed is a value without placeholders.
type fixed struct{ value any }

func (f fixed) expand(*celexpr.Evaluation) (any, *diag.Diagnostic) { return f.value, nil }

// whole is a scalar that is one placeholder, and takes its type.
type whole struct{ expression *celexpr.Expression }

func (w whole) expand(e *celexpr.Evaluation) (any, *diag.Diagnostic) { return e.Value(w.expression) }

// joined is text with placeholders in it.
type joined []piece

func (j joined) expand(e *celexpr.Evaluation) (any, *diag.Diagnostic) {
	var text strings.Builder
	for _, piece := range j {
		if !piece.placeholder {
			text.WriteString(piece.text)
			continue
		}
		computed, err := e.Text(piece.expression, text.Len())
		if err != nil {
			return nil, err
		}
		text.WriteString(computed)
	}
	return text.String(), nil
}

type list []part

func (l list) expand(e *celexpr.Evaluation) (any, *diag.Diagnostic) {
	items := make([]any, len(l))
	for i, item := range l {
		var err *diag.Diagnostic
		if items[i], err = item.expand(e); err != nil {
			return nil, err
		}
	}
	return items, nil
}

// mapping has its keys in order, so that the same error is always met first.
type mapping struct {
	keys   []string
	values []part
}

func (m mapping) expand(e *celexpr.Evaluation) (any, *diag.Diagnostic) {
	fields := make(map[string]any, len(m.keys))
	for i, key := range m.keys {
		var err *diag.Diagnostic
		if fields[key], err = m.values[i].expand(e); err != nil {
			return nil, err
		}
	}
	return fields, nil
}
