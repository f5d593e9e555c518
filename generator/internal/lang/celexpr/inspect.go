package celexpr

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
)

// facts are what an expression's text shows.
type facts struct {
	// clusterUses lists what only a cluster can answer: "calls time.now()".
	clusterUses []string
	// clusterFields lists the fields read that git does not hold.
	clusterFields []string
	// global is set if it calls globalContext.Get.
	global bool
	// names are the keys and the identities that the text spells out, which a message may quote.
	names []string
	// paths are the chains of keys that it follows from a binding, that binding first.
	paths [][]string
	shape shape
}

// shape tells Kubernetes objects from other values, as only their status is a cluster's.
type shape uint8

const (
	otherValue shape = iota
	oneObject
	manyObjects
	// listResult has many objects as its items.
	listResult
)

type inspector struct {
	facts
	scope *Scope
	// locals are the variables of the macros around the present node.
	locals map[string]shape
}

func (s *Scope) inspect(tree *ast.AST) facts {
	in := inspector{scope: s, locals: map[string]shape{}}
	in.shape = in.visit(ast.NavigateAST(tree))
	return in.facts
}

func (in *inspector) visit(e ast.Expr) (result shape) {
	if operand, key, selects := selection(e); selects {
		in.notePath(e)
		return in.visitSelection(operand, key)
	}
	switch e.Kind() {
	case ast.IdentKind:
		return in.visitIdent(e.AsIdent())
	case ast.ComprehensionKind:
		return in.visitMacro(e.AsComprehension())
	case ast.CallKind:
		return in.visitCall(e.AsCall())
	}
	for _, child := range e.(ast.NavigableExpr).Children() {
		if in.visit(child) == oneObject && e.Kind() == ast.ListKind {
			result = manyObjects
		}
	}
	return result
}

func (in *inspector) visitIdent(name string) shape {
	if local, found := in.locals[name]; found {
		return local
	}
	switch name {
	case "object", "namespaceObject":
		return oneObject
	case "authorizer", "authorizer.requestResource":
		addOnce(&in.clusterUses, "reads authorizer")
	}
	return otherValue
}

func (in *inspector) visitSelection(operand ast.Expr, key string) shape {
	addOnce(&in.names, key)
	from := in.visit(operand)
	_, parent, _ := selection(operand)
	switch binding := in.binding(operand); {
	case binding == "variables" && in.scope.variables[key] != nil:
		return in.scope.variables[key].shape
	case binding == "request" && key == "userInfo":
		addOnce(&in.clusterUses, "reads request.userInfo")
	case from == oneObject && key == "status", parent == "metadata" && key == "creationTimestamp":
		addOnce(&in.clusterFields, key)
	case from == listResult && key == "items":
		return manyObjects
	}
	return otherValue
}

func (in *inspector) visitCall(call ast.CallExpr) shape {
	result, name := otherValue, canonical(call.FunctionName())
	if call.IsMemberFunction() {
		result = in.visit(call.Target())
	}
	for _, arg := range call.Args() {
		result = max(result, in.visit(arg))
		if text, isText := arg.AsLiteral().(types.String); isText && (name == getFunction || name == listFunction || name == globalFunction) {
			addOnce(&in.names, string(text))
		}
	}
	if needs[name] != "" {
		addOnce(&in.clusterUses, "calls "+functionName(call.FunctionName()))
	}
	switch name {
	case globalFunction:
		in.global = true
	case getFunction:
		return oneObject
	case listFunction:
		return listResult
	case operators.Index, operators.OptIndex, "first", "last":
		return element(result)
	case operators.Conditional, operators.Add, "dyn", "orValue", "value":
		return result
	}
	return otherValue
}

func (in *inspector) visitMacro(macro ast.ComprehensionExpr) shape {
	item, start := element(in.visit(macro.IterRange())), in.visit(macro.AccuInit())
	outer := in.locals
	defer func() { in.locals = outer }()
	in.locals = maps.Clone(outer)
	in.locals[macro.AccuVar()], in.locals[macro.IterVar()] = start, item
	in.visit(macro.LoopCondition())
	in.locals[macro.AccuVar()] = in.visit(macro.LoopStep())
	return in.visit(macro.Result())
}

// binding returns the name of an identifier, unless it is a macro's variable.
func (in *inspector) binding(e ast.Expr) string {
	if _, local := in.locals[e.AsIdent()]; local {
		return ""
	}
	return strings.TrimPrefix(e.AsIdent(), ".")
}

// notePath records the chain of keys that ends at a node, unless a longer one holds it.
func (in *inspector) notePath(e ast.Expr) {
	var path []string
	for operand, key, selects := selection(e); selects; operand, key, selects = selection(e) {
		e, path = operand, append(path, key)
	}
	path = append(path, in.binding(e))
	slices.Reverse(path)
	holds := func(known []string) bool { return len(known) >= len(path) && slices.Equal(known[:len(path)], path) }
	if path[0] != "" && path[0] != "variables" && !slices.ContainsFunc(in.paths, holds) {
		in.paths = append(in.paths, path)
	}
}

// selection takes apart x.key, x.?key, x["key"] and x[?"key"].
func selection(e ast.Expr) (operand ast.Expr, key string, selects bool) {
	if e.Kind() == ast.SelectKind {
		return e.AsSelect().Operand(), e.AsSelect().FieldName(), true
	}
	switch call := e.AsCall(); call.FunctionName() {
	case operators.Index, operators.OptIndex, operators.OptSelect:
		text, isText := call.Args()[1].AsLiteral().(types.String)
		return call.Args()[0], string(text), isText
	}
	return nil, "", false
}

func element(of shape) shape {
	if of == manyObjects {
		return oneObject
	}
	return otherValue
}

func addOnce[T comparable](list *[]T, item T) {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
}
