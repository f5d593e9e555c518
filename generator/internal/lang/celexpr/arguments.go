package celexpr

import (
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// arguments hands out the arguments of a call in order, and keeps the first
// error. Those of type dyn have not been checked yet.
type arguments struct {
	rest []ref.Val
	err  error
}

func withArguments(body func(*Evaluation, *arguments) (any, error)) function {
	return func(e *Evaluation, args []ref.Val) ref.Val { return valueOrError(body(e, &arguments{rest: args})) }
}

func (a *arguments) next() ref.Val {
	if len(a.rest) == 0 {
		return types.NullValue
	}
	value := a.rest[0]
	a.rest = a.rest[1:]
	return value
}

func (a *arguments) check(fits bool, value ref.Val, what, wanted string) {
	if !fits && a.err == nil {
		a.err = wrongType(value, what, wanted)
	}
}

func (a *arguments) text(what string) string {
	value := a.next()
	if value.Type() != types.StringType {
		a.check(false, value, "the argument for "+what, "a string")
	}
	return text(value)
}

// namespace takes that argument, unless the dialect implies it.
func (a *arguments) namespace(e *Evaluation) string {
	if e.scope.dialect == Namespaced {
		return e.Namespace
	}
	return a.text("the namespace")
}

func (a *arguments) gvr() GVR {
	if given, isGVR := a.rest[0].(gvrValue); isGVR {
		a.next()
		return given.GVR
	}
	return GVR{a.text("the apiVersion"), a.text("the plural")}
}

// labels takes an optional map of strings.
func (a *arguments) labels(e *Evaluation) map[string]string {
	if len(a.rest) == 0 || a.err != nil {
		return nil
	}
	fields, isMap := a.rest[0].(traits.Mapper)
	if a.check(isMap, a.rest[0], "the argument for the labels", "a map of strings"); !isMap {
		return nil
	}
	e.Spend(sortCost * count(fields))
	labels := map[string]string{}
	for key := range each(fields) {
		a.rest = []ref.Val{key, fields.Get(key)}
		label := a.text("a label")
		labels[label] = a.text("a label's value")
	}
	return labels
}
