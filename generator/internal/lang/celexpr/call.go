package celexpr

import (
	"regexp"
	"strings"
	"time"

	"github.com/google/cel-go/common/functions"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/interpreter"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// function is the body of a call. It must not keep args.
type function func(e *Evaluation, args []ref.Val) ref.Val

// callError names the function that an error came from. Its cause may quote values.
type callError struct {
	function string
	cause    error
}

func (e *callError) Error() string { return e.cause.Error() }
func (e *callError) Unwrap() error { return e.cause }

// planCall returns a call that pays before it runs, so that nothing too large is ever built.
func (env *environment) planCall(call interpreter.InterpretableCall) node {
	id, name, args := call.ID(), call.Function(), call.Args()
	run, strict, pricedAs := env.bodies[name], true, canonical(name)
	if run == nil {
		binding := env.binding(call)
		if binding == nil {
			return call
		}
		run, strict = withoutLocalZone(name, libraryFunction(binding)), !binding.NonStrict
	}
	return &step{id, func(f *frame) ref.Val {
		e := evaluationOf(f)
		base := len(e.stack)
		for _, arg := range args {
			value := arg.Exec(f)
			if strict && types.IsError(value) {
				e.stack = e.stack[:base]
				return value
			}
			e.stack = append(e.stack, value)
		}
		e.node = id
		e.Spend(1)
		e.pay(pricedAs, e.stack[base:])
		result := run(e, e.stack[base:])
		e.stack = e.stack[:base]
		if s, isText := result.(types.String); isText && name == overloads.TypeConvertString {
			// Who asks for a string gets one, even of a plain no.
			return types.String(object.Quoted(string(s)))
		}
		if err, isError := result.(*types.Err); isError {
			// A new error, since the library shares some between goroutines.
			return types.LabelErrNode(id, types.WrapErr(&callError{name, err.Unwrap()}))
		}
		return result
	}}
}

// binding finds the library's body for a call. A literal pattern is compiled once, here.
func (env *environment) binding(call interpreter.InterpretableCall) *functions.Overload {
	binding, found := env.functions.FindOverload(call.OverloadID())
	if !found {
		binding, _ = env.functions.FindOverload(call.Function())
	}
	if call.Function() != overloads.Matches {
		return binding
	}
	literal, isText := constant(call.Args()[1]).(types.String)
	pattern, err := regexp.Compile(string(literal))
	if !isText || err != nil {
		return binding
	}
	return &functions.Overload{OperandTrait: binding.OperandTrait, Binary: func(subject, _ ref.Val) ref.Val {
		return types.Bool(pattern.MatchString(text(subject)))
	}}
}

// libraryFunction calls a binding of cel-go's, to which a missing object is null.
func libraryFunction(binding *functions.Overload) function {
	return func(_ *Evaluation, args []ref.Val) ref.Val {
		var absent missing
		for i, arg := range args {
			if m, isMissing := arg.(missing); isMissing {
				absent, args[i] = m, types.NullValue
			}
		}
		var result ref.Val
		switch {
		case binding.OperandTrait != 0 && !args[0].Type().HasTrait(binding.OperandTrait):
			result = types.NoSuchOverloadErr()
		case len(args) == 1 && binding.Unary != nil:
			result = binding.Unary(args[0])
		case len(args) == 2 && binding.Binary != nil:
			result = binding.Binary(args[0], args[1])
		case binding.Function != nil:
			result = binding.Function(args...)
		default:
			result = types.NoSuchOverloadErr()
		}
		if absent.why != nil && types.IsError(result) {
			return types.WrapErr(absent.why)
		}
		return sorted(result)
	}
}

// withoutLocalZone keeps the machine's time zone out of a function on timestamps.
func withoutLocalZone(name string, run function) function {
	switch {
	case name == overloads.TypeConvertTimestamp:
		return func(e *Evaluation, args []ref.Val) ref.Val {
			result := run(e, args)
			// Go gives a parsed time the local zone, daylight saving included, if their offsets agree.
			if t, isTime := result.(types.Timestamp); isTime && t.Location() == time.Local {
				_, offset := t.Zone()
				return types.Timestamp{Time: t.In(time.FixedZone("", offset))}
			}
			return result
		}
	case strings.HasPrefix(name, "get"):
		return func(e *Evaluation, args []ref.Val) ref.Val {
			if _, isTime := args[0].(types.Timestamp); isTime && len(args) == 2 {
				e.Spend(zoneCost)
				if zone := text(args[1]); zone == "Local" || zone == "localtime" {
					args[1] = types.String("UTC")
				}
			}
			return run(e, args)
		}
	}
	return run
}
