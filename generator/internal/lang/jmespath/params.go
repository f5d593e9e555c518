package jmespath

import (
	"errors"
	"slices"
	"strconv"

	gojmespath "github.com/kyverno/go-jmespath"

	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath/operand"
)

// A param describes one parameter of a function.
type param struct {
	want string
	// convert checks an argument and returns what the function takes. It is nil
	// for an "&" expression, which the function takes as an evaluator.
	convert func(value any) (any, error)
}

var errWrongType = errors.New("wrong type")

var (
	anyValue     = param{"any value", func(value any) (any, error) { return value, nil }}
	anExpression = param{want: "an expression after an ampersand, such as &name"}
	aString      = ofType("a string", "string")
	anArray      = ofType("an array", "array")
	anObject     = ofType("an object", "object")
	aCollection  = ofType("an object or an array", "object", "array")
	aSequence    = ofType("a string or an array", "string", "array")
	// aNumber is a float64 or an int64, where aFloat is always a float64.
	aNumber = ofType("a number", "number")
	aFloat  = param{"a number", func(value any) (any, error) {
		if number, ok := operand.Float(value); ok {
			return number, nil
		}
		return nil, errWrongType
	}}
	aText = param{"a string or a number", func(value any) (any, error) {
		if text, ok := scalarText(value); ok && typeName(value) != "boolean" {
			return text, nil
		}
		return nil, errWrongType
	}}
)

func ofType(want string, names ...string) param {
	return param{want, func(value any) (any, error) {
		if slices.Contains(names, typeName(value)) {
			return value, nil
		}
		return nil, errWrongType
	}}
}

// parsedBy is a string parameter that the function takes in parsed form.
func parsedBy[T any](parse func(string) (T, error)) param {
	return param{"a string", func(value any) (any, error) {
		text, ok := value.(string)
		if !ok {
			return nil, errWrongType
		}
		return parse(text)
	}}
}

func typeName(value any) string {
	switch value.(type) {
	case string:
		return "string"
	case float64, int64:
		return "number"
	case bool:
		return "boolean"
	case []any:
		return "array"
	case map[string]any:
		return "object"
	}
	return "null"
}

// scalarText writes a scalar as Kyverno's functions do, a float64 at float32 precision.
func scalarText(value any) (string, bool) {
	switch value := value.(type) {
	case string:
		return value, true
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 32), true
	case int64:
		return strconv.FormatInt(value, 10), true
	case bool:
		return strconv.FormatBool(value), true
	}
	return "", false
}

// fn1, fn2 and fn3 make a function from typed Go code. Each param must convert to the matching type.
func fn1[A, R any](a param, call func(A) (R, error)) function {
	return function{params: []param{a}, call: func(args []any) (any, error) {
		return call(as[A](args[0]))
	}}
}

func fn2[A, B, R any](a, b param, call func(A, B) (R, error)) function {
	return function{params: []param{a, b}, call: func(args []any) (any, error) {
		return call(as[A](args[0]), as[B](args[1]))
	}}
}

func fn3[A, B, C, R any](a, b, c param, call func(A, B, C) (R, error)) function {
	return function{params: []param{a, b, c}, call: func(args []any) (any, error) {
		return call(as[A](args[0]), as[B](args[1]), as[C](args[2]))
	}}
}

// total1 and total2 are fn1 and fn2 for code that cannot fail.
func total1[A, R any](a param, call func(A) R) function {
	return fn1(a, func(x A) (R, error) { return call(x), nil })
}

func total2[A, B, R any](a, b param, call func(A, B) R) function {
	return fn2(a, b, func(x A, y B) (R, error) { return call(x, y), nil })
}

// as is a type assertion that lets null through as an "any".
func as[T any](value any) T {
	typed, _ := value.(T)
	return typed
}

// standard is a function of the JMESPath standard that the library has right.
func standard(name string, params ...param) function {
	return function{params: params, call: func(args []any) (any, error) {
		return gojmespath.DefaultFunctionCaller.CallFunction(name, args, nil)
	}}
}

// offline is a function that never runs at render time.
func offline(params ...param) function {
	return function{params: params, call: func([]any) (any, error) { return nil, errOffline }}
}

func variadic(f function) function {
	f.variadic = true
	return f
}
