package jmespath

import (
	"errors"
	"fmt"
	"slices"

	gojmespath "github.com/kyverno/go-jmespath"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath/operand"
)

// An evaluator computes one node of an expression from the current value.
type evaluator func(current any) (any, error)

// orNull evaluates e, and gives null for a missing key.
func (e evaluator) orNull(current any) (any, error) {
	value, err := e(current)
	if _, missing := errors.AsType[*MissingKeyError](err); missing {
		return nil, nil
	}
	return value, err
}

// guarded is the type of a node that stands for a read which must fail. Its Value is the error.
const guarded gojmespath.ASTNodeType = -1

func compile(n node) (evaluator, error) {
	switch n.NodeType {
	case guarded:
		return failing(n.Value.(error)), nil
	case gojmespath.ASTFunctionExpression:
		return compileCall(n)
	case gojmespath.ASTExpRef:
		return nil, diag.Errorf(`"&" belongs only before the expression that map, sort_by, min_by or max_by takes`).Curef(`remove it, or write "&&"`)
	case gojmespath.ASTSlice:
		return compileSlice(n)
	}
	parts := make([]evaluator, len(n.Children))
	for i, child := range n.Children {
		var err error
		if parts[i], err = compile(child); err == nil {
			continue
		}
		if i == 0 || !slices.Contains(branching, n.NodeType) {
			return nil, err
		}
		parts[i] = failing(err)
	}
	return combine(n, parts)
}

// branching are the nodes that may evaluate only their first child. Kyverno
// finds a mistake in the others only when it evaluates them.
var branching = []gojmespath.ASTNodeType{
	gojmespath.ASTOrExpression, gojmespath.ASTAndExpression,
	gojmespath.ASTProjection, gojmespath.ASTFilterProjection, gojmespath.ASTValueProjection,
}

// combine makes a node's evaluator from those of its children.
func combine(n node, parts []evaluator) (evaluator, error) {
	switch n.NodeType {
	case gojmespath.ASTIdentity, gojmespath.ASTCurrentNode:
		return func(current any) (any, error) { return current, nil }, nil
	case gojmespath.ASTLiteral:
		return constant(n.Value), nil
	case gojmespath.ASTField:
		return field(n.Value.(string)), nil
	case gojmespath.ASTIndex:
		return interpreted(n), nil
	case gojmespath.ASTSubexpression, gojmespath.ASTIndexExpression:
		return chain(parts[0], parts[1]), nil
	case gojmespath.ASTPipe:
		return chain(parts[0].orNull, parts[1].orNull), nil
	case gojmespath.ASTOrExpression:
		return shortCircuit(parts[0].orNull, true, parts[1].orNull), nil
	case gojmespath.ASTAndExpression:
		return shortCircuit(parts[0].orNull, false, parts[1]), nil
	case gojmespath.ASTNotExpression:
		return chain(parts[0].orNull, func(value any) (any, error) { return !truthy(value), nil }), nil
	case gojmespath.ASTComparator:
		return comparison(parts[0], comparators[fmt.Sprint(n.Value)], parts[1]), nil
	case gojmespath.ASTKeyValPair:
		return parts[0], nil
	case gojmespath.ASTMultiSelectList:
		return selectList(parts), nil
	case gojmespath.ASTMultiSelectHash:
		return selectMap(n.Children, parts), nil
	case gojmespath.ASTFlatten:
		return chain(nullOnError(parts[0]), flatten), nil
	case gojmespath.ASTProjection:
		return chain(parts[0].orNull, project(nil, parts[1], n.Children[1])), nil
	case gojmespath.ASTFilterProjection:
		return chain(nullOnError(parts[0]), project(parts[2], parts[1], n.Children[1])), nil
	case gojmespath.ASTValueProjection:
		return chain(chain(nullOnError(parts[0]), mapValues), project(nil, parts[1], n.Children[1])), nil
	}
	return nil, diag.Errorf("unsupported syntax %s", n.NodeType)
}

func constant(value any) evaluator {
	return func(any) (any, error) { return value, nil }
}

func failing(err error) evaluator {
	return func(any) (any, error) { return nil, err }
}

func field(key string) evaluator {
	missing := &MissingKeyError{Key: key}
	return func(current any) (any, error) {
		fields, isMap := current.(map[string]any)
		value, found := fields[key]
		if isMap && !found {
			return nil, missing
		}
		if err, unavailable := value.(error); unavailable {
			return nil, err
		}
		return value, nil
	}
}

// interpreted leaves a step on a list to the library's interpreter, which has those right.
func interpreted(n node) evaluator {
	return func(current any) (any, error) { return gojmespath.NewInterpreter().Execute(n, current) }
}

func chain(first, second evaluator) evaluator {
	return func(current any) (any, error) {
		value, err := first(current)
		if err != nil {
			return nil, err
		}
		return second(value)
	}
}

// shortCircuit gives left if its truth is decisive, else right.
func shortCircuit(left evaluator, decisive bool, right evaluator) evaluator {
	return func(current any) (any, error) {
		value, err := left(current)
		if err != nil || truthy(value) == decisive {
			return value, err
		}
		return right(current)
	}
}

func truthy(value any) bool {
	switch value := value.(type) {
	case bool:
		return value
	case string:
		return value != ""
	case []any:
		return len(value) > 0
	case map[string]any:
		return len(value) > 0
	}
	return value != nil
}

// comparators is keyed by the names of the parser's tokens, whose type it does not export.
var comparators = map[string]func(a, b any) any{
	"tEQ":  func(a, b any) any { return operand.Equal(a, b) },
	"tNE":  func(a, b any) any { return !operand.Equal(a, b) },
	"tLT":  ordering(func(order int) bool { return order < 0 }),
	"tLTE": ordering(func(order int) bool { return order <= 0 }),
	"tGT":  ordering(func(order int) bool { return order > 0 }),
	"tGTE": ordering(func(order int) bool { return order >= 0 }),
}

func ordering(holds func(order int) bool) func(a, b any) any {
	return func(a, b any) any {
		if order, ok := operand.CompareNumbers(a, b); ok {
			return holds(order)
		}
		return nil
	}
}

func comparison(left evaluator, compare func(a, b any) any, right evaluator) evaluator {
	return func(current any) (any, error) {
		a, err := left.orNull(current)
		if err != nil {
			return nil, err
		}
		b, err := right.orNull(current)
		if err != nil {
			return nil, err
		}
		return compare(a, b), nil
	}
}
