package jmespath

import (
	"errors"
	"fmt"
	"maps"

	gojmespath "github.com/kyverno/go-jmespath"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// A function is called with arguments that its params have checked and converted.
type function struct {
	params []param
	// variadic lets the last param repeat.
	variadic bool
	call     func(args []any) (any, error)
}

// errOffline is how a function says that it cannot run here.
var errOffline = errors.New("not available offline")

// functions has every function. Each fn_*.go file holds those of one subject.
var functions = func() map[string]function {
	all := map[string]function{}
	for _, subject := range []map[string]function{
		arithmeticFunctions, collectionFunctions, conversionFunctions, encodingFunctions, formatFunctions,
		numberFunctions, orderFunctions, patternFunctions, stringFunctions, timeFunctions,
	} {
		maps.Copy(all, subject)
	}
	return all
}()

func compileCall(n node) (evaluator, error) {
	name, _ := n.Value.(string)
	f, known := functions[name]
	if !known {
		return nil, unknownFunction(name)
	}
	if err := f.checkCount(name, len(n.Children)); err != nil {
		return nil, err
	}
	arguments := make([]evaluator, len(n.Children))
	for i, child := range n.Children {
		var err error
		if arguments[i], err = compileArgument(name, i, f.params[min(i, len(f.params)-1)], child); err != nil {
			return nil, err
		}
	}
	return func(current any) (any, error) {
		args := make([]any, len(arguments))
		for i, argument := range arguments {
			var err error
			if args[i], err = argument(current); err != nil {
				return nil, err
			}
		}
		result, err := f.run(args)
		if err != nil {
			return nil, withFunction(name, err)
		}
		// Only a function that picks a value carries a plain no over.
		if text, isText := result.(string); isText && name != "not_null" && name != "lookup" {
			result = object.Quoted(text)
		}
		return result, nil
	}, nil
}

func compileArgument(function string, position int, p param, n node) (evaluator, error) {
	if p.convert == nil {
		if n.NodeType != gojmespath.ASTExpRef {
			return nil, diag.Errorf("argument %d of %s() must be %s", position+1, function, p.want).Curef(`put "&" before it`)
		}
		each, err := compile(n.Children[0])
		return constant(each), err
	}
	convert := func(value any) (any, error) {
		converted, err := p.convert(value)
		if errors.Is(err, errWrongType) {
			err = fmt.Errorf("argument %d must be %s, not %s", position+1, p.want, typeName(value))
		}
		if err != nil {
			return nil, withFunction(function, err)
		}
		return converted, nil
	}
	if n.NodeType == gojmespath.ASTLiteral {
		// Converted once, which is what spares a literal regex from being compiled for each call.
		value, err := convert(n.Value)
		return func(any) (any, error) { return value, err }, nil
	}
	argument, err := compile(n)
	return chain(argument.orNull, convert), err
}

func (f function) checkCount(name string, count int) error {
	want := len(f.params)
	if count == want || f.variadic && count > want {
		return nil
	}
	takes := diag.Count(want, "argument")
	if f.variadic {
		takes = "at least " + takes
	}
	return diag.Errorf("%s() takes %s, not %d", name, takes, count).Curef("correct the call")
}

func unknownFunction(name string) error {
	if name == "" {
		return diag.Errorf(`"(" must follow the name of a function`).Curef("correct the call")
	}
	d, known := diag.Errorf("unknown function %q", name), object.SortedKeys(functions)
	if diag.Nearest(name, known) == "" {
		// There are too many to list.
		return d.Curef("use a function of JMESPath or of Kyverno")
	}
	return d.Suggest(name, known)
}

func (f function) run(args []any) (result any, err error) {
	// The libraries behind functions can panic on bad input, as semver does on "1.0.0 || || 2.0.0".
	defer func() {
		if recover() != nil {
			result, err = nil, errors.New("an argument is malformed")
		}
	}()
	if result, err = f.call(args); err != nil {
		return nil, err
	}
	if text, ok := result.(string); ok && len(text) > maxValueBytes {
		return nil, errTooLarge
	}
	if number, ok := result.(float64); ok && !finite(number) {
		return nil, errors.New("the result is too large for a number")
	}
	return result, nil
}

// withFunction names the function in an error, unless the error is already one that Search returns.
func withFunction(function string, err error) error {
	if errors.Is(err, errOffline) {
		return &OfflineError{Function: function}
	}
	_, named := errors.AsType[*FunctionError](err)
	_, offline := errors.AsType[*OfflineError](err)
	_, limit := errors.AsType[*LimitError](err)
	_, mistake := errors.AsType[*diag.Diagnostic](err)
	if named || offline || limit || mistake {
		return err
	}
	return &FunctionError{Function: function, Err: err}
}
