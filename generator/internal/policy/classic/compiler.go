package classic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/object/decode"
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/policy/classic/template"
)

// pattern is a value of a policy that may hold placeholders.
type pattern = template.Template[query]

// compiler compiles the parts of one rule or exception, and gathers what it learns on the way.
type compiler struct {
	owner       *object.Object
	known       []object.Kind
	diagnostics diag.List
	clusterUses []policy.ClusterUse
	// declared are the variables that placeholders may start with, beside the
	// built-in ones. holdsObjects marks those that may hold objects of the cluster.
	declared     []string
	holdsObjects map[string]bool
	// anyVariable lets an unknown variable through, to fail when it is evaluated.
	anyVariable bool
	// queries are all that were compiled so far, outlines included.
	queries []*query
}

func newCompiler(owner *object.Object, known []object.Kind) *compiler {
	return &compiler{owner: owner, known: known, holdsObjects: map[string]bool{}}
}

func (c *compiler) errorf(field, format string, args ...any) *diag.Diagnostic {
	return c.diagnostics.Add(c.owner.Place(field).Errorf(format, args...))
}

// errorOnce is errorf, but drops an error that could follow from one at, above or below the same field.
func (c *compiler) errorOnce(field, format string, args ...any) *diag.Diagnostic {
	if overlaps(c.diagnostics, field) {
		return diag.Errorf(format, args...)
	}
	return c.errorf(field, format, args...)
}

func overlaps(diagnostics diag.List, field string) bool {
	return slices.ContainsFunc(diagnostics, func(d *diag.Diagnostic) bool {
		return d.Fails() && (within(d.Place.Field, field) || within(field, d.Place.Field))
	})
}

func within(inner, outer string) bool {
	rest, found := strings.CutPrefix(inner, outer)
	return found && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func (c *compiler) decode(value, into any, field string) {
	c.diagnostics = append(c.diagnostics, c.owner.Locate(decode.Strict(value, into, field))...)
}

// require reports a key that the map at a field lacks, unless it is there misspelt.
func (c *compiler) require(present bool, field, key string) {
	if !present && !slices.ContainsFunc(c.diagnostics, func(d *diag.Diagnostic) bool {
		return d.Topic == diag.UnknownKey && d.Suggestion == key && strings.HasPrefix(d.Place.Field, field+".")
	}) {
		c.errorOnce(field+"."+key, "is missing").Curef("add it")
	}
}

func (c *compiler) resolve(value any, field string) any {
	resolved, errs := template.Resolve(value, field)
	c.diagnostics = append(c.diagnostics, c.owner.Locate(errs)...)
	return resolved
}

// pattern compiles a value that references may not lead out of. It is nil for an absent one.
func (c *compiler) pattern(value any, field string) *pattern {
	if value == nil {
		return nil
	}
	return template.Compile(c.resolve(value, field), field, c)
}

// Placeholder compiles the expression of a {{ }}.
func (c *compiler) Placeholder(expression, field string) *query {
	const escapeCure = `if it is meant as text, write \{{`
	q, err := parseQuery(expression, field, true)
	switch {
	case err != nil:
		inner := diag.From(err)
		withCureOf(inner, c.errorf(field, "{{ %s }}: %v", excerpt(expression), inner.Cause).Curef(escapeCure))
		return nil
	case expression == "@":
		c.errorf(field, "{{ @ }} has no meaning in a generate rule").Curef("write the path from request.object")
	case c.anyVariable, len(q.reads) == 0, strings.Contains(expression, "("), slices.ContainsFunc(q.reads, c.isKnown):
	case slices.Contains(elementNames, q.reads[0].name):
		c.errorf(field, "{{ %s }}: %s is known only inside foreach", excerpt(expression), q.reads[0].name).Curef("move the expression there")
	default:
		name, known := q.reads[0].name, slices.Concat([]string{"request", "images"}, c.declared)
		c.errorf(field, "{{ %s }}: unknown variable %q", excerpt(expression), name).Suggest(name, known).Cure += " (" + escapeCure + ")"
	}
	c.record(q)
	return q
}

// Outline records what is used by an expression that has others inside it.
func (c *compiler) Outline(expression, field string) {
	q, err := parseQuery(expression, field, true)
	if err != nil {
		// It may well parse once it is filled in, and then read anything.
		q = &query{text: expression, field: field, reads: []read{{}}}
	}
	c.record(q)
}

func (c *compiler) isKnown(r read) bool {
	return r.name == "" || slices.Contains(builtInNames, r.name) || slices.Contains(c.declared, r.name)
}

// jmesPath is a field of that name. It is compiled, unless it holds placeholders.
type jmesPath struct {
	query       *query
	text        *pattern
	onVariables bool
}

// jmesPath compiles that field, and is nil for an absent one. onVariables says
// that it runs on the rule's variables, not on a value of its own.
func (c *compiler) jmesPath(expression, field string, onVariables bool) *jmesPath {
	if expression == "" {
		return nil
	}
	text := c.pattern(expression, field)
	constant, isConstant := text.Constant()
	if !isConstant {
		if onVariables {
			c.Outline(expression, field)
		}
		return &jmesPath{text: text, onVariables: onVariables}
	}
	return &jmesPath{query: c.query(object.Text(constant), field, onVariables)}
}

func (c *compiler) query(expression, field string, onVariables bool) *query {
	q, err := parseQuery(expression, field, onVariables)
	switch {
	case err != nil:
		inner := diag.From(err)
		d := withCureOf(inner, c.errorf(field, "%s: %v", excerpt(expression), inner.Cause))
		d.Cure = cmp.Or(d.Cure, "correct the expression")
	case onVariables:
		c.record(q)
	default:
		c.recordCalls(q)
	}
	return q
}

// excerpt shortens an expression of the policy to a part of one line.
func excerpt(expression string) string {
	const most = 160
	if expression = strings.Join(strings.Fields(expression), " "); len(expression) > most {
		return strings.ToValidUTF8(expression[:most], "") + "..."
	}
	return expression
}
