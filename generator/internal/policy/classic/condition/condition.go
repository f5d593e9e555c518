// Package condition has the operators of Kyverno's preconditions.
package condition

// An Operator tests a key against a value. Both are JSON values, with numbers
// as float64 or int64. Types that do not fit give false, and so does a null
// key, under the negated operators too.
type Operator func(key, value any) bool

// Operators has every operator, by its case-sensitive name.
var Operators = map[string]Operator{
	"Equals":    equals,
	"NotEquals": notEquals,

	"GreaterThan":         ordered(compare, greater),
	"GreaterThanOrEquals": ordered(compare, greaterOrEqual),
	"LessThan":            ordered(compare, less),
	"LessThanOrEquals":    ordered(compare, lessOrEqual),

	"AnyIn":    func(key, value any) bool { return some(key, value, true) },
	"AnyNotIn": func(key, value any) bool { return some(key, value, false) },
	"AllIn":    func(key, value any) bool { return every(key, value, true) },
	"AllNotIn": func(key, value any) bool { return every(key, value, false) },

	// Kyverno has deprecated the rest.
	"Equal":    equals,
	"NotEqual": notEquals,
	"In":       func(key, value any) bool { in, ok := subset(key, value); return ok && in },
	"NotIn":    func(key, value any) bool { in, ok := subset(key, value); return ok && !in },

	"DurationGreaterThan":         ordered(compareSeconds, greater),
	"DurationGreaterThanOrEquals": ordered(compareSeconds, greaterOrEqual),
	"DurationLessThan":            ordered(compareSeconds, less),
	"DurationLessThanOrEquals":    ordered(compareSeconds, lessOrEqual),
}
