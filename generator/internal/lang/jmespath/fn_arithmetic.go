package jmespath

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"gopkg.in/inf.v0"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath/operand"
)

// anAmount is taken as a float64, a resource.Quantity or a time.Duration.
var anAmount = param{"a number, a quantity or a duration", toAmount}

var arithmeticFunctions = map[string]function{
	"sum":      fn1(anArray, sum),
	"add":      fn2(anAmount, anAmount, add),
	"subtract": fn2(anAmount, anAmount, subtract),
	"multiply": fn2(anAmount, anAmount, multiply),
	"divide":   fn2(anAmount, anAmount, divide),
	"modulo":   fn2(anAmount, anAmount, modulo),
}

var (
	errZeroDivisor  = errors.New("the divisor is zero")
	errNotWhole     = errors.New("both arguments must be whole")
	errLongDuration = errors.New("the result is too long for a duration")
)

func toAmount(value any) (any, error) {
	text, ok := value.(string)
	if !ok {
		return aFloat.convert(value)
	}
	quantity, err := parseQuantity(text)
	if err == nil || errors.Is(err, errTooManyDigits) {
		return quantity, err
	}
	if duration, err := time.ParseDuration(text); err == nil {
		return duration, nil
	}
	return nil, errors.New("a string must be a quantity, such as 512Mi, or a duration, such as 1h30m")
}

func parseQuantity(text string) (resource.Quantity, error) {
	quantity, err := operand.Quantity(text)
	if errors.Is(err, operand.ErrHugeQuantity) {
		return quantity, errTooManyDigits
	}
	return quantity, err
}

// both returns two amounts as the given types, if that is what they are.
func both[X, Y any](a, b any) (X, Y, bool) {
	x, okX := a.(X)
	y, okY := b.(Y)
	return x, y, okX && okY
}

func mismatch(a, b any) error {
	kind := func(amount any) string {
		switch amount.(type) {
		case resource.Quantity:
			return "quantity"
		case time.Duration:
			return "duration"
		}
		return "number"
	}
	return fmt.Errorf("cannot combine a %s with a %s", kind(a), kind(b))
}

func add(a, b any) (any, error) {
	if x, y, ok := both[float64, float64](a, b); ok {
		return x + y, nil
	}
	if x, y, ok := both[resource.Quantity, resource.Quantity](a, b); ok {
		x = x.DeepCopy() // A literal's digits are shared between calls.
		x.Add(y)
		return x.String(), nil
	}
	if x, y, ok := both[time.Duration, time.Duration](a, b); ok {
		if (x+y > x) != (y > 0) {
			return nil, errLongDuration
		}
		return (x + y).String(), nil
	}
	return nil, mismatch(a, b)
}

func subtract(a, b any) (any, error) {
	switch y := b.(type) {
	case float64:
		b = -y
	case time.Duration:
		b = -y
	case resource.Quantity:
		y = y.DeepCopy()
		y.Neg()
		b = y
	}
	return add(a, b)
}

func sum(list []any) (any, error) {
	if len(list) == 0 {
		return nil, errors.New("the array is empty")
	}
	total := list[0]
	for _, item := range list[1:] {
		x, errX := toAmount(total)
		y, errY := toAmount(item)
		err := cmp.Or(errX, errY)
		if errors.Is(err, errWrongType) {
			err = errors.New("the array must hold numbers, quantities or durations")
		}
		if err != nil {
			return nil, err
		}
		if total, err = add(x, y); err != nil {
			return nil, err
		}
	}
	return total, nil
}

func multiply(a, b any) (any, error) {
	if _, isNumber := b.(float64); !isNumber {
		a, b = b, a
	}
	if x, y, ok := both[float64, float64](a, b); ok {
		return x * y, nil
	}
	if x, y, ok := both[resource.Quantity, float64](a, b); ok {
		factor, err := decimal(y)
		if err != nil {
			return nil, err
		}
		return resource.NewDecimalQuantity(*new(inf.Dec).Mul(x.AsDec(), factor), x.Format).String(), nil
	}
	if x, y, ok := both[time.Duration, float64](a, b); ok {
		return durationText(x.Seconds() * y)
	}
	return nil, mismatch(b, a)
}

func divide(a, b any) (any, error) {
	if isZero(b) {
		return nil, errZeroDivisor
	}
	if x, y, ok := both[float64, float64](a, b); ok {
		return x / y, nil
	}
	if x, y, ok := both[resource.Quantity, resource.Quantity](a, b); ok {
		return x.AsApproximateFloat64() / y.AsApproximateFloat64(), nil
	}
	if x, y, ok := both[time.Duration, time.Duration](a, b); ok {
		return x.Seconds() / y.Seconds(), nil
	}
	if x, y, ok := both[resource.Quantity, float64](a, b); ok {
		divisor, err := decimal(y)
		if err != nil {
			return nil, err
		}
		scale := max(x.AsDec().Scale(), divisor.Scale())
		quotient := new(inf.Dec).QuoRound(x.AsDec(), divisor, scale, inf.RoundDown)
		return resource.NewDecimalQuantity(*quotient, x.Format).String(), nil
	}
	if x, y, ok := both[time.Duration, float64](a, b); ok {
		return durationText(x.Seconds() / y)
	}
	return nil, mismatch(a, b)
}

func modulo(a, b any) (any, error) {
	if isZero(b) {
		return nil, errZeroDivisor
	}
	if x, y, ok := both[float64, float64](a, b); ok {
		rest, err := remainder(x, y)
		return float64(rest), err
	}
	if x, y, ok := both[resource.Quantity, resource.Quantity](a, b); ok {
		rest, err := remainder(x.AsApproximateFloat64(), y.AsApproximateFloat64())
		return resource.NewQuantity(rest, x.Format).String(), err
	}
	if x, y, ok := both[time.Duration, time.Duration](a, b); ok {
		return (x % y).String(), nil
	}
	return nil, mismatch(a, b)
}

func remainder(x, y float64) (int64, error) {
	if x != math.Trunc(x) || y != math.Trunc(y) || !fitsInt64(x) || !fitsInt64(y) {
		return 0, errNotWhole
	}
	return int64(x) % int64(y), nil
}

func isZero(amount any) bool {
	if quantity, ok := amount.(resource.Quantity); ok {
		return quantity.IsZero()
	}
	return amount == 0.0 || amount == time.Duration(0)
}

// decimal gives a number the digits and scale that it has as a quantity.
func decimal(number float64) (*inf.Dec, error) {
	quantity, err := parseQuantity(fmt.Sprint(number))
	return quantity.AsDec(), err
}

func durationText(seconds float64) (any, error) {
	nanoseconds := seconds * float64(time.Second)
	if !fitsInt64(nanoseconds) {
		return nil, errLongDuration
	}
	return time.Duration(nanoseconds).String(), nil
}

// fitsInt64 guards conversions, whose result out of range depends on the processor.
func fitsInt64(number float64) bool {
	return math.Abs(number) < 1<<63
}
