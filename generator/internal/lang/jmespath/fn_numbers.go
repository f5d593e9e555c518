package jmespath

import (
	"errors"
	"math"

	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath/operand"
)

var numberFunctions = map[string]function{
	"abs":   total1(aNumber, abs),
	"ceil":  rounding(math.Ceil),
	"floor": rounding(math.Floor),
	"round": fn2(aNumber, aFloat, round),
	"avg":   fn1(anArray, average),
}

func finite(number float64) bool { return !math.IsInf(number, 0) && !math.IsNaN(number) }

func abs(number any) any {
	if whole, ok := number.(int64); ok && whole != math.MinInt64 {
		return max(whole, -whole)
	}
	float, _ := operand.Float(number)
	return math.Abs(float)
}

func rounding(toWhole func(float64) float64) function {
	return total1(aNumber, func(number any) any {
		if float, ok := number.(float64); ok {
			return toWhole(float)
		}
		return number
	})
}

func round(number any, places float64) (any, error) {
	if places < 0 || places != math.Trunc(places) {
		return nil, errors.New("the count of places must be a whole number, 0 or more")
	}
	float, ok := number.(float64)
	if !ok {
		return number, nil
	}
	shift := math.Pow(10, places)
	return math.Round(float*shift) / shift, nil
}

func average(list []any) (any, error) {
	if len(list) == 0 {
		return nil, nil
	}
	total := 0.0
	for _, item := range list {
		number, ok := operand.Float(item)
		if !ok {
			return nil, errors.New("the array must hold only numbers, not " + typeName(item))
		}
		total += number
	}
	return total / float64(len(list)), nil
}
