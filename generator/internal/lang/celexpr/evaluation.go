package celexpr

import (
	"fmt"
	"slices"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// Evaluation is one run of a scope's expressions. They share a cost budget and
// the values of variables.
type Evaluation struct {
	// Cluster is not needed in the Webhook dialect.
	Cluster Cluster
	// Namespace is what the functions of the Namespaced dialect imply.
	Namespace string
	// AllowedImages and AllowedValues make up the binding exceptions.
	AllowedImages, AllowedValues []string
	// PassedLimit is set once an expression has run into a limit.
	PassedLimit bool

	scope    *Scope
	bindings Bindings
	frame    frame
	computed map[string]any
	values   map[*Expression]ref.Val
	spent    int
	fatal    diag.List
	// stack holds the arguments of the calls under way.
	stack []ref.Val
	// running and node are the expression under way, and its latest call.
	running *Expression
	node    int64
}

// Begin starts to evaluate the scope's expressions.
func (s *Scope) Begin(bindings Bindings) *Evaluation {
	e := &Evaluation{scope: s, bindings: bindings, computed: map[string]any{}, values: map[*Expression]ref.Val{}, stack: make([]ref.Val, 0, 8)}
	e.frame.Activation = activation{e}
	return e
}

// Run evaluates an expression for what it passes to generator.Apply.
func (e *Evaluation) Run(x *Expression) *diag.Diagnostic {
	return e.evaluate(x, func(ref.Val) error { return nil })
}

// Bool evaluates a condition.
func (e *Evaluation) Bool(x *Expression) (truth bool, err *diag.Diagnostic) {
	err = e.evaluate(x, func(value ref.Val) error {
		if truth = value == types.True; truth || value == types.False {
			return nil
		}
		return wrongType(value, "the condition", "true or false")
	})
	return truth, err
}

// Value evaluates an expression to a plain value, which may share structure with the input.
func (e *Evaluation) Value(x *Expression) (plain any, err *diag.Diagnostic) {
	err = e.evaluate(x, func(value ref.Val) (err error) {
		plain, err = e.plain(value, 0)
		return err
	})
	return plain, err
}

// Text evaluates an expression to a part of a string, which has reached a size so far.
func (e *Evaluation) Text(x *Expression, size int) (part string, err *diag.Diagnostic) {
	err = e.evaluate(x, func(value ref.Val) error {
		if optional, isOptional := value.(*types.Optional); isOptional && optional.HasValue() {
			value = optional.GetValue()
		}
		if !isKey(value) {
			return wrongType(value, "a placeholder within text", "a string, a number or a boolean")
		}
		if part = text(value); part == "" {
			part = fmt.Sprint(value.Value())
		}
		e.limitSize(size + len(part))
		e.reserve(len(part))
		return nil
	})
	return part, err
}

// evaluate passes an expression's value to use.
func (e *Evaluation) evaluate(x *Expression, use func(ref.Val) error) (described *diag.Diagnostic) {
	outer, node, depth := e.running, e.node, len(e.stack)
	e.running, e.node = x, 0
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *diag.Diagnostic:
			described = cause
		default:
			// The libraries panic on some values of the wrong type, and leave it to their caller.
			described = e.describe(fmt.Errorf("%v", cause), e.node)
		}
		e.running, e.node, e.stack = outer, node, e.stack[:depth]
	}()
	value := x.root.Exec(&e.frame)
	if err, isError := value.(*types.Err); isError {
		return e.describe(err, err.NodeID())
	}
	e.node = 0
	if err := use(value); err != nil {
		return e.describe(err, 0)
	}
	return nil
}

// Abort ends the running expression at once: an error value could be absorbed by || or all().
func (e *Evaluation) Abort(err *diag.Diagnostic) {
	panic(e.fatal.Add(e.describe(err, e.node)))
}

// Fatal reports whether an error came from Abort: a limit was passed or
// a cluster is needed. That says nothing of the object under test.
func (e *Evaluation) Fatal(err *diag.Diagnostic) bool { return slices.Contains(e.fatal, err) }
