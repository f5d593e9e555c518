package celexpr

import (
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
	"github.com/google/cel-go/interpreter"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

type (
	node  = interpreter.InterpretableV2
	frame = interpreter.ExecutionFrame
)

// step is a node that stands in for one of cel-go's.
type step struct {
	id   int64
	exec func(*frame) ref.Val
}

func (s *step) ID() int64                                { return s.id }
func (s *step) Exec(f *frame) ref.Val                    { return s.exec(f) }
func (s *step) Eval(vars interpreter.Activation) ref.Val { return s.exec(interpreter.AsFrame(vars)) }

// plan turns a checked tree into nodes that pay for what they do.
func (env *environment) plan(tree *ast.AST) (node, error) {
	hookMacros(tree)
	return env.planner.NewInterpretable(tree, interpreter.CustomDecoratorV2(func(planned node) (node, error) {
		switch planned := planned.(type) {
		case interpreter.InterpretableConstructor:
			return planLiteral(planned), nil
		case interpreter.InterpretableCall:
			switch planned.Function() {
			case overloads.TypeConvertDyn:
				return planned.Args()[0], nil
			case "or", "orValue":
				return planOr(planned), nil
			}
			return env.planCall(planned), nil
		}
		return planned, nil
	}))
}

// Functions that no expression can spell, which hookMacros puts into every macro.
const (
	rangeFunction     = "@range"
	iterationFunction = "@iteration"
)

// intrinsics are the bodies that every dialect has.
var intrinsics = map[string]function{
	operators.Equals:    func(_ *Evaluation, args []ref.Val) ref.Val { return types.Bool(equal(args[0], args[1])) },
	operators.NotEquals: func(_ *Evaluation, args []ref.Val) ref.Val { return types.Bool(!equal(args[0], args[1])) },
	iterationFunction:   func(_ *Evaluation, args []ref.Val) ref.Val { return args[0] },
	rangeFunction: func(e *Evaluation, args []ref.Val) ref.Val {
		switch over := args[0].(type) {
		case missing:
			return types.WrapErr(over.why)
		case traits.Mapper:
			e.Spend(sortCost * count(over))
		}
		return sorted(args[0])
	},
}

// hookMacros passes each macro's range through rangeFunction, and its loop
// condition through iterationFunction along with the size of the loop's body.
func hookMacros(tree *ast.AST) {
	factory, id := ast.NewExprFactory(), ast.MaxID(tree)
	next := func() int64 { id++; return id }
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() != ast.ComprehensionKind {
			return
		}
		m, size := e.AsComprehension(), 0
		ast.PostOrderVisit(m.LoopStep(), ast.NewExprVisitor(func(ast.Expr) { size++ }))
		over := factory.NewCall(next(), rangeFunction, m.IterRange())
		condition := factory.NewCall(next(), iterationFunction, m.LoopCondition(), factory.NewLiteral(next(), types.Int(size)))
		if position, known := tree.SourceInfo().GetOffsetRange(e.ID()); known {
			tree.SourceInfo().SetOffsetRange(over.ID(), position)
			tree.SourceInfo().SetOffsetRange(condition.ID(), position)
		}
		e.SetKindCase(factory.NewComprehensionTwoVar(e.ID(), over, m.IterVar(), m.IterVar2(), m.AccuVar(), m.AccuInit(), condition, m.LoopStep(), m.Result()))
	}))
}

func constant(n node) ref.Val {
	if value, isConstant := n.(interpreter.InterpretableConst); isConstant {
		return value.Value()
	}
	return nil
}

var errLiteralKey = diag.Errorf("a map's key is no string, number or boolean").Curef("convert it with string()")

// planLiteral builds a constant list or map once, and pays for any other each time.
func planLiteral(literal interpreter.InterpretableConstructor) node {
	parts := literal.InitVals()
	cost, computedKeys := listCost+len(parts), false
	if literal.Type() == types.MapType {
		cost = mapCost + len(parts)
		for pair := range slices.Chunk(parts, 2) {
			computedKeys = computedKeys || !isKey(constant(pair[0]))
		}
	}
	isCollection := literal.Type() == types.MapType || literal.Type() == types.ListType
	if isCollection && !computedKeys && !slices.ContainsFunc(parts, func(part node) bool { return constant(part) == nil }) {
		if value := literal.Eval(interpreter.EmptyActivation()); !types.IsError(value) {
			return interpreter.NewConstValue(literal.ID(), sorted(value))
		}
	}
	return &step{literal.ID(), func(f *frame) ref.Val {
		evaluationOf(f).Spend(cost)
		value := literal.Exec(f)
		if fields, isMap := value.(traits.Mapper); isMap && computedKeys {
			for key := range each(fields) {
				if !isKey(key) {
					return types.LabelErrNode(literal.ID(), types.WrapErr(errLiteralKey))
				}
			}
		}
		return sorted(value)
	}}
}

// planOr plans or() and orValue(). As in Kyverno, orValue returns a receiver
// that is no optional as it is.
func planOr(call interpreter.InterpretableCall) node {
	args, unwrap := call.Args(), call.Function() == "orValue"
	return &step{call.ID(), func(f *frame) ref.Val {
		value := args[0].Exec(f)
		switch optional, isOptional := value.(*types.Optional); {
		case !isOptional && !unwrap && !types.IsError(value):
			return types.NewErrWithNodeID(call.ID(), "no such overload: or")
		case isOptional && !optional.HasValue():
			return args[1].Exec(f)
		case isOptional && unwrap:
			return optional.GetValue()
		}
		return value
	}}
}
