package jmespath

import (
	"fmt"

	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath/operand"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

const (
	maxValueBytes = object.MaxValueSize
	maxDepth      = object.MaxDepth
	// maxSyntaxBytes bounds the parser's recursion, which has no limit of its own.
	maxSyntaxBytes = 16 << 10
)

var (
	errTooLarge      = &LimitError{fmt.Sprintf("%d MiB for one value", maxValueBytes>>20)}
	errTooDeep       = &LimitError{fmt.Sprintf("%d levels of nesting", maxDepth)}
	errTooLong       = &LimitError{fmt.Sprintf("%d KiB for an expression, not counting quoted text", maxSyntaxBytes>>10)}
	errTooManyDigits = &LimitError{fmt.Sprintf("%d digits for a quantity", operand.MaxDigits)}
)

// A meter adds up the size of a value as it is built, in about the bytes of
// its JSON. A part that is shared counts each time: a short expression can
// otherwise describe a value that no machine could write out.
type meter struct {
	bytes   int
	tooDeep bool
}

// add counts a value in. Size is reported before depth, whichever the walk
// met first, so that the error does not depend on a map's order.
func (m *meter) add(value any) error {
	m.walk(value, 0)
	switch {
	case m.bytes > maxValueBytes:
		return errTooLarge
	case m.tooDeep:
		return errTooDeep
	}
	return nil
}

func (m *meter) walk(value any, depth int) {
	m.tooDeep = m.tooDeep || depth > maxDepth
	if m.bytes > maxValueBytes {
		return
	}
	m.bytes += len("0,")
	switch value := value.(type) {
	case string:
		m.bytes += len(value)
	case []any:
		for _, item := range value {
			m.walk(item, depth+1)
		}
	case map[string]any:
		for key, item := range value {
			m.bytes += len(key)
			m.walk(item, depth+1)
		}
	}
}

// withinLimits returns value, unless it is too large or too deep.
func withinLimits(value any) (any, error) {
	if err := new(meter).add(value); err != nil {
		return nil, err
	}
	return value, nil
}

// mapWithinLimits returns what compute makes of each item, and stops once that is too large or too deep.
func mapWithinLimits[T any](items []T, compute func(T) (any, error)) (any, error) {
	var size meter
	results := make([]any, len(items))
	for i, item := range items {
		var err error
		if results[i], err = compute(item); err != nil {
			return nil, err
		}
		if err := size.add(results[i]); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// fits reports whether a text of base bytes may take count more pieces of each bytes.
func fits(base, count, each int) bool {
	return int64(base)+int64(count)*int64(each) <= maxValueBytes
}
