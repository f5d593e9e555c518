// Package operand has the comparing and parsing of values that expressions and
// preconditions have in common.
package operand

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"
)

// Float returns a number, whether it is held as a float64 or an int64.
func Float(value any) (float64, bool) {
	switch number := value.(type) {
	case float64:
		return number, true
	case int64:
		return float64(number), true
	}
	return 0, false
}

// CompareNumbers orders two numbers; ok is false if either is something else.
// Two int64s compare exactly, since a float64 cannot tell them all apart.
func CompareNumbers(a, b any) (order int, ok bool) {
	if x, ok := a.(int64); ok {
		if y, ok := b.(int64); ok {
			return cmp.Compare(x, y), true
		}
	}
	x, okX := Float(a)
	y, okY := Float(b)
	return cmp.Compare(x, y), okX && okY
}

// Equal reports whether two JSON values are deeply equal, all numbers alike.
func Equal(a, b any) bool {
	switch x := a.(type) {
	case []any:
		y, ok := b.([]any)
		return ok && slices.EqualFunc(x, y, Equal)
	case map[string]any:
		y, ok := b.(map[string]any)
		return ok && maps.EqualFunc(x, y, Equal)
	case float64, int64:
		order, ok := CompareNumbers(a, b)
		return ok && order == 0
	}
	return a == b
}

// MaxDigits bounds the length of a quantity, and its exponent.
const MaxDigits = 1000

// ErrHugeQuantity is the error for a quantity beyond MaxDigits.
var ErrHugeQuantity = errors.New("the quantity has too many digits")

// Quantity parses a Kubernetes quantity. It rejects one such as 1e1000000000,
// which apimachinery would write out digit by digit.
func Quantity(text string) (resource.Quantity, error) {
	suffix := strings.TrimLeft(text, "+-.0123456789")
	if len(text)-len(suffix) > MaxDigits {
		return resource.Quantity{}, ErrHugeQuantity
	}
	if strings.HasPrefix(suffix, "e") || strings.HasPrefix(suffix, "E") {
		exponent, err := strconv.ParseInt(suffix[1:], 10, 64)
		if err == nil && (exponent > MaxDigits || exponent < -MaxDigits) {
			return resource.Quantity{}, ErrHugeQuantity
		}
	}
	return resource.ParseQuantity(text)
}
