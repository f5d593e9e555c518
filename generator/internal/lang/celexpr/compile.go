package celexpr

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/google/cel-go/checker"
	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/overloads"
	"github.com/google/cel-go/common/types"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Compiler shares programs between scopes. It is safe for concurrent use.
type Compiler struct{ programs sync.Map }

// Scope compiles expressions that share variables, and gathers what it learns of them.
type Scope struct {
	Diagnostics diag.List
	ClusterUses []ClusterUse
	// Taint is that of the expressions' own literals.
	Taint redact.Taint

	compiler  *Compiler
	dialect   Dialect
	variables map[string]*Expression
}

// ClusterUse is a part of an expression that only a cluster can answer.
type ClusterUse = struct{ Text, Field string }

// NewScope returns a scope that has no variables yet.
func (c *Compiler) NewScope(dialect Dialect) *Scope {
	return &Scope{compiler: c, dialect: dialect, variables: map[string]*Expression{}}
}

// Place is where an expression stands.
type Place struct {
	Owner *object.Object
	Field string
	// Line is that of the template in the field, for a placeholder.
	Line int
}

// Expression is a compiled expression at its place. It is safe for concurrent use.
type Expression struct {
	Place
	*program
}

// program is what equal expressions share.
type program struct {
	facts
	result    *types.Type
	positions *ast.SourceInfo
	root      node
}

// Compile compiles an expression that sees the variables defined so far. Its
// errors go to Diagnostics, and then it must not be evaluated.
func (s *Scope) Compile(text string, place Place) *Expression {
	p, errs := s.program(text, place)
	if errs != nil {
		s.Diagnostics = append(s.Diagnostics, errs...)
		return &Expression{place, &program{result: types.ErrorType}}
	}
	// An exception may serve other policies too, so its call fails only when it is made.
	if p.global && s.dialect == Namespaced && !place.Owner.ID.Kind.IsException() {
		s.Diagnostics.Add(errNoGlobalContext.At(place.Owner.Place(place.Field)))
	}
	for _, use := range p.clusterUses {
		addOnce(&s.ClusterUses, ClusterUse{use + " in " + place.Field, place.Field})
	}
	for _, field := range p.clusterFields {
		s.Diagnostics.Add(place.Owner.Place(place.Field).
			Warnf(diag.ClusterField, "reads %s, which only a cluster sets", field).
			Curef("read another field, or leave the policy to the cluster with the annotation %s", object.SkipAnnotation))
	}
	return &Expression{place, p}
}

// Define lets later expressions read one as variables.NAME. It reports whether the name was free.
func (s *Scope) Define(name string, value *Expression) bool {
	_, taken := s.variables[name]
	s.variables[name] = value
	return !taken
}

// Type names the expression's static type: "bool", "dyn". It is "" after an error.
func (x *Expression) Type() string {
	if x.result.Kind() == types.ErrorKind {
		return ""
	}
	return checker.FormatCELType(x.result)
}

type programKey struct {
	dialect         Dialect
	text, variables string
}

func (s *Scope) program(text string, place Place) (*program, diag.List) {
	if strings.TrimSpace(text) == "" {
		return nil, diag.List{place.Owner.Place(place.Field).Errorf("the expression is empty").Curef("write one")}
	}
	key := programKey{s.dialect, text, s.variableTypes(text)}
	if shared, found := s.compiler.programs.Load(key); found {
		return shared.(*program), nil
	}
	env := s.environment()
	parsed, issues := env.Parse(text)
	if errs := issues.Errors(); len(errs) > 0 {
		// What follows the first syntax error is mostly its echo.
		return nil, diag.List{place.locateAt(errs[0].Location, syntaxError(errs[0].Message))}
	}
	loosenKeys(parsed.NativeRep())
	declarations, err := checker.NewEnv(env.Container, withVariables{env.CELTypeProvider(), s},
		checker.CrossTypeNumericComparisons(true), checker.ValidatedDeclarations(env.declarations))
	must(err)
	tree, errs := checker.Check(parsed.NativeRep(), parsed.Source(), declarations)
	if len(errs.GetErrors()) > 0 {
		return nil, s.checkErrors(tree, errs.GetErrors(), place)
	}
	p := &program{facts: s.inspect(tree), result: tree.GetType(tree.Expr().ID()), positions: tree.SourceInfo()}
	if p.root, err = env.plan(tree); err != nil {
		return nil, diag.List{place.locateAt(common.NoLocation, invalid(err.Error()))}
	}
	s.compiler.programs.Store(key, p)
	return p, nil
}

// variableTypes spells all that compiling a text can learn from the scope's variables.
func (s *Scope) variableTypes(text string) string {
	words := strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	var spelt strings.Builder
	for _, name := range append(words, strings.Split(text, "`")...) {
		if variable, defined := s.variables[name]; defined {
			fmt.Fprintln(&spelt, name, variable.result, variable.shape)
		}
	}
	return spelt.String()
}

// loosenKeys wraps the computed keys of map literals in dyn(). Otherwise each
// {x: x} doubles the size of a type, and a few dozen would hang the checker.
func loosenKeys(tree *ast.AST) {
	factory, id := ast.NewExprFactory(), ast.MaxID(tree)
	ast.PostOrderVisit(tree.Expr(), ast.NewExprVisitor(func(e ast.Expr) {
		if e.Kind() != ast.MapKind {
			return
		}
		entries := slices.Clone(e.AsMap().Entries())
		for i, entry := range entries {
			if pair := entry.AsMapEntry(); pair.Key().Kind() != ast.LiteralKind {
				id++
				key := factory.NewCall(id, overloads.TypeConvertDyn, pair.Key())
				entries[i] = factory.NewMapEntry(entry.ID(), key, pair.Value(), pair.IsOptional())
			}
		}
		e.SetKindCase(factory.NewMap(e.ID(), entries))
	}))
}
