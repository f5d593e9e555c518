package appset

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// combination is a matrix or a merge.
type combination struct {
	Generators []map[string]any `json:"generators"`
	MergeKeys  []string         `json:"mergeKeys"`
	field      string
	depth      int
}

func (c combination) fieldOf(i int) string { return c.field + ".generators[" + strconv.Itoa(i) + "]" }

func (s *set) combine(kind string, value any, field string, depth int) ([]row, *diag.Diagnostic) {
	c := combination{field: field, depth: depth + 1}
	if err := decodeInto(value, &c, field); err != nil {
		return nil, err
	}
	switch place := diag.InField(field); {
	case c.depth > maxNesting:
		return nil, place.Errorf("lies deeper than Argo CD allows").Curef("nest a matrix or a merge only once")
	case kind == "matrix" && len(c.Generators) != 2:
		return nil, place.Errorf("has %s", diag.Count(len(c.Generators), "generator")).Curef("give a matrix exactly two")
	case kind == "matrix":
		return s.matrix(c)
	case len(c.Generators) < 2 || len(c.MergeKeys) == 0:
		return nil, place.Errorf("has nothing to merge").Curef("give it mergeKeys, and two generators or more")
	}
	return s.merge(c)
}

// child returns the rows of one of a combination's entries.
func (s *set) child(c combination, i int, entry map[string]any) ([]row, *diag.Diagnostic) {
	kinds := kindsIn(entry)
	if len(kinds) > 1 {
		return nil, diag.InField(c.fieldOf(i)).Errorf("has both %s and %s", kinds[0], kinds[1]).Curef("make each an entry of its own")
	}
	return s.rows(kinds[0], entry, c.fieldOf(i), c.depth)
}

func (s *set) matrix(c combination) (rows []row, err *diag.Diagnostic) {
	firsts, err := s.child(c, 0, c.Generators[0])
	if err != nil {
		return nil, err
	}
	for _, first := range firsts {
		entry, err := s.interpolated(c.Generators[1], first, c.fieldOf(1))
		if err != nil {
			return nil, err
		}
		seconds, err := s.child(c, 1, entry)
		if err != nil {
			return nil, err
		}
		if len(rows)+len(seconds) > maxRows {
			return nil, tooManyRows(c.field)
		}
		for _, second := range seconds {
			params, err := s.product(first, second, c.field)
			if err != nil {
				return nil, err
			}
			rows = append(rows, params)
		}
	}
	return rows, nil
}

// product returns one row of a matrix.
func (s *set) product(first, second row, field string) (row, *diag.Diagnostic) {
	if err := s.spendOn(first, field); err != nil {
		return nil, err
	}
	if s.GoTemplate {
		return overlaid(second, first), nil
	}
	params := row{}
	for _, layer := range []row{first, second} {
		for _, key := range object.SortedKeys(layer) {
			text := fmt.Sprint(layer[key])
			if earlier, found := params[key]; found && earlier != text {
				return nil, diag.InField(field).Errorf("both generators give the parameter %s", key).Curef("rename one, or set pathParamPrefix")
			}
			params[key] = text
		}
	}
	return params, nil
}

// interpolated returns a matrix's second entry with a row of the first filled in.
// Values that need the second generator's own parameters are left for it.
func (s *set) interpolated(entry map[string]any, params row, field string) (map[string]any, *diag.Diagnostic) {
	filled := maps.Clone(entry)
	for _, kind := range kindsIn(entry) {
		generator := object.Map(entry, kind)
		if generator == nil {
			continue
		}
		rest := object.Without(object.Without(object.Without(generator, "values"), "template"), "generators")
		rendered, err := s.renderMap(rest, params, field+"."+kind)
		if err != nil {
			return nil, err
		}
		values := maps.Clone(object.Map(generator, "values"))
		for _, key := range object.SortedKeys(values) {
			if text, err := s.renderWith(object.Text(values[key]), params, field, "missingkey=error"); err == nil {
				values[key] = text
			}
		}
		var children []any
		for i, child := range object.List(generator, "generators") {
			if child, err = s.interpolated(object.Map(child), params, field+"."+kind+".generators["+strconv.Itoa(i)+"]"); err != nil {
				return nil, err
			}
			children = append(children, child)
		}
		rendered["values"], rendered["generators"], filled[kind] = values, children, rendered
	}
	return filled, nil
}

func (s *set) merge(c combination) (rows []row, err *diag.Diagnostic) {
	positions := map[string]int{}
	for i, entry := range c.Generators {
		layer, err := s.child(c, i, entry)
		if err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		for _, params := range layer {
			encoded, _ := json.Marshal(lists.Map(c.MergeKeys, func(key string) any { return params[key] }))
			key := string(encoded)
			switch at, found := positions[key]; {
			case seen[key]:
				return nil, diag.InField(c.fieldOf(i)).Errorf("two of its rows have the same %s", strings.Join(c.MergeKeys, " and ")).
					Curef("choose top-level mergeKeys that tell the rows apart")
			case i == 0:
				positions[key], rows = len(rows), append(rows, params)
			case found:
				rows[at] = overlaid(rows[at], params)
			}
			seen[key] = true
		}
	}
	return rows, nil
}
