package targets

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/types"
)

// term is a CEL expression, with the names that it sees.
type term struct {
	ast.Expr
	scope *scope
}

// opaque is a value of which the text tells nothing.
var opaque = term{Expr: ast.NewExprFactory().NewUnspecifiedExpr(0)}

// scope binds a name, in front of an outer scope. The variable of a macro is
// bound to its whole list, which has the same kinds.
type scope struct {
	name  string
	value term
	outer *scope
}

func (s *scope) with(name string, value term) *scope { return &scope{name, value, s} }

func (t term) at(child ast.Expr) term { return term{child, t.scope} }

// parts returns the terms inside a list, a map or a selection.
func (t term) parts() (parts []term) {
	if t.Kind() == ast.SelectKind {
		return []term{t.at(t.AsSelect().Operand())}
	}
	for _, element := range t.AsList().Elements() {
		parts = append(parts, t.at(element))
	}
	for _, entry := range t.AsMap().Entries() {
		parts = append(parts, t.at(entry.AsMapEntry().Key()), t.at(entry.AsMapEntry().Value()))
	}
	return parts
}

// resolved looks through names and dyn().
func (t term) resolved() term {
	name := t.AsIdent()
	if t.Kind() == ast.SelectKind {
		name = t.AsSelect().Operand().AsIdent() + "." + t.AsSelect().FieldName()
	}
	for s := t.scope; s != nil && name != ""; s = s.outer {
		if s.name == name {
			return s.value.resolved()
		}
	}
	if function, operands := t.call(); function == "dyn" && len(operands) == 1 {
		return operands[0].resolved()
	}
	return t
}

// text returns the string that a term spells out, or "".
func (t term) text() string {
	text, _ := t.resolved().AsLiteral().(types.String)
	return string(text)
}

func isNumber(t term) bool {
	_, is := t.resolved().AsLiteral().(types.Int)
	return is
}

// entry returns what a map literal has under a key.
func (t term) entry(key string) term {
	for _, entry := range t.AsMap().Entries() {
		if pair := entry.AsMapEntry(); t.at(pair.Key()).text() == key {
			return t.at(pair.Value())
		}
	}
	return opaque
}

var (
	libraries = []string{"generator", "resource", "cel"}
	macros    = []string{"all", "exists", "exists_one", "existsOne", "filter", "map", "sortBy", "transformList", "transformMap", "transformMapEntry", "optMap", "optFlatMap"}
)

// call takes a call apart, and gives nothing for any other term. A method's
// receiver is its first operand. A library's function is named in lower case, as
// Kyverno takes both resource.Get and resource.get.
func (t term) call() (name string, operands []term) {
	if t.Kind() != ast.CallKind {
		return "", nil
	}
	call, inner := t.AsCall(), t.scope
	name, arguments := call.FunctionName(), call.Args()
	if call.IsMemberFunction() && slices.Contains(libraries, call.Target().AsIdent()) && !t.binds(call.Target().AsIdent()) {
		name = call.Target().AsIdent() + "." + strings.ToLower(name)
	} else if call.IsMemberFunction() {
		operands = []term{t.at(call.Target())}
	}
	switch {
	case name == "cel.bind" && len(arguments) == 3:
		value := t.at(arguments[1])
		return name, []term{value, {arguments[2], inner.with(arguments[0].AsIdent(), value)}}
	case !slices.Contains(macros, name) || len(operands) == 0 || len(arguments) < 2:
	case len(arguments) > 2 && name != "map":
		inner = inner.with(arguments[0].AsIdent(), opaque).with(arguments[1].AsIdent(), operands[0])
	default:
		inner = inner.with(arguments[0].AsIdent(), operands[0])
	}
	for _, argument := range arguments {
		operands = append(operands, term{argument, inner})
	}
	return name, operands
}

func (t term) binds(name string) bool {
	for s := t.scope; s != nil; s = s.outer {
		if s.name == name {
			return true
		}
	}
	return false
}
