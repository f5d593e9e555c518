package targets

import (
	"slices"
	"strings"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/parser"
)

// tracer follows the argument of generator.Apply back to the map literals and
// the look-ups that it comes from. What it cannot follow counts as computed.
type tracer struct {
	*reader
	// seen keeps the work linear where variables are used many times.
	seen map[ast.Expr]bool
}

func newTracer(r *reader) *tracer { return &tracer{r, map[ast.Expr]bool{}} }

// parse expands no macro, so that map and filter stay calls.
func (c *tracer) parse(text string, variables *scope) term {
	if p, err := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true)); err == nil {
		if tree, errs := p.Parse(common.NewTextSource(text)); len(errs.GetErrors()) == 0 {
			return term{tree.Expr(), variables}
		}
	}
	c.computed()
	return opaque
}

func (c *tracer) findApplies(t term) {
	name, operands := t.call()
	if name == "generator.apply" && len(operands) > 0 {
		c.objects(operands[len(operands)-1])
	}
	for _, operand := range append(operands, t.parts()...) {
		c.findApplies(operand)
	}
}

// objects adds the kinds of an object, or of a list of objects.
func (c *tracer) objects(t term) {
	if t = t.resolved(); t != opaque && c.seen[t.Expr] {
		return
	}
	c.seen[t.Expr] = true
	var sources []term
	switch name, operands := t.call(); {
	case t.Kind() == ast.ListKind:
		sources = t.parts()
	case t.Kind() == ast.MapKind && t.entry("items") != opaque:
		sources = []term{t.entry("items")}
	case t.Kind() == ast.MapKind:
		c.addSpelt(t.entry("apiVersion"), t.entry("kind"))
	case t.Kind() == ast.SelectKind && t.AsSelect().FieldName() == "items":
		sources = t.parts()
	case len(operands) == 0:
		c.computed()
	case name == "resource.get" || name == "resource.list":
		c.lookUp(operands)
	case name == operators.Conditional:
		sources = operands[1:]
	case name == operators.Add || name == "orValue":
		sources = operands
	case name == "map" || name == "cel.bind":
		sources = operands[len(operands)-1:]
	case name == operators.Index && (operands[1].text() == "items" || isNumber(operands[1])),
		slices.Contains([]string{"filter", "flatten", "distinct", "slice", "sortBy", "reverse", "first", "last", "value"}, name):
		sources = operands[:1]
	default:
		c.computed()
	}
	for _, source := range sources {
		c.objects(source)
	}
}

// lookUp takes the arguments of resource.Get or resource.List.
func (c *tracer) lookUp(arguments []term) {
	if name, inner := arguments[0].resolved().call(); strings.EqualFold(name, "resource.ToGVR") {
		arguments = inner
	}
	if len(arguments) < 2 {
		c.computed()
		return
	}
	c.addSpelt(arguments[0], arguments[1])
}

func (c *tracer) addSpelt(apiVersion, name term) {
	if apiVersion.text() == "" {
		c.computed()
		return
	}
	c.add(apiVersion.text(), name.text())
}
