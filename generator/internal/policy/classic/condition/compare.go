package condition

import (
	"cmp"
	"math"
	"strconv"
	"time"

	"github.com/blang/semver/v4"

	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath/operand"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

func equals(key, value any) bool {
	switch key := key.(type) {
	case nil:
		return false
	case float64, int64:
		order, ok := compareNumeric(key, value)
		return ok && order == 0
	case string:
		return stringEquals(key, value)
	}
	return operand.Equal(key, value)
}

func notEquals(key, value any) bool {
	return key != nil && !equals(key, value)
}

func stringEquals(key string, value any) bool {
	if order, ok := compareDurations(key, value); ok {
		return order == 0
	}
	text, ok := value.(string)
	if !ok {
		return false
	}
	if quantity, err := operand.Quantity(key); err == nil {
		other, err := operand.Quantity(text)
		return err == nil && quantity.Equal(other)
	}
	return object.Glob(text, key)
}

// A comparer orders two values; ok is false if they are not of its kind.
type comparer func(a, b any) (order int, ok bool)

func greater(order int) bool        { return order > 0 }
func greaterOrEqual(order int) bool { return order >= 0 }
func less(order int) bool           { return order < 0 }
func lessOrEqual(order int) bool    { return order <= 0 }

func ordered(compare comparer, holds func(order int) bool) Operator {
	return func(key, value any) bool {
		order, ok := compare(key, value)
		return ok && holds(order)
	}
}

// compare orders two values as the first kind that fits both.
func compare(a, b any) (int, bool) {
	for _, asKind := range []comparer{compareDurations, compareQuantities, compareNumeric, compareVersions} {
		if order, ok := asKind(a, b); ok {
			return order, true
		}
	}
	return 0, false
}

// compareDurations is compareSeconds where at least one side has a unit. "0"
// parses as a duration, but is left to be compared as a number.
func compareDurations(a, b any) (int, bool) {
	_, textA := a.(string)
	_, textB := b.(string)
	if !textA && !textB || a == "0" || b == "0" {
		return 0, false
	}
	return compareSeconds(a, b)
}

func compareSeconds(a, b any) (int, bool) {
	x, okA := seconds(a)
	y, okB := seconds(b)
	return cmp.Compare(x, y), okA && okB
}

// seconds reads a duration string, or a number less its fraction.
func seconds(value any) (float64, bool) {
	if text, ok := value.(string); ok {
		duration, err := time.ParseDuration(text)
		return duration.Seconds(), err == nil
	}
	number, ok := operand.Float(value)
	return math.Trunc(number), ok
}

func compareQuantities(a, b any) (int, bool) {
	x, y, ok := parseBoth(a, b, operand.Quantity)
	return x.Cmp(y), ok
}

func compareVersions(a, b any) (int, bool) {
	x, y, ok := parseBoth(a, b, semver.Parse)
	return x.Compare(y), ok
}

func parseBoth[T any](a, b any, parse func(string) (T, error)) (x, y T, ok bool) {
	textA, okA := a.(string)
	textB, okB := b.(string)
	if !okA || !okB {
		return x, y, false
	}
	x, errA := parse(textA)
	y, errB := parse(textB)
	return x, y, errA == nil && errB == nil
}

func compareNumeric(a, b any) (int, bool) {
	return operand.CompareNumbers(numeric(a), numeric(b))
}

// numeric turns a numeric string into its number, and leaves other values alone.
func numeric(value any) any {
	text, ok := value.(string)
	if !ok {
		return value
	}
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		return whole
	}
	if number, err := strconv.ParseFloat(text, 64); err == nil && !math.IsNaN(number) {
		return number
	}
	return value
}
