package match

import (
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

// Use says what a block is for. The three differ in what they make of
// criteria that cannot be tested.
type Use uint8

// The uses.
const (
	ForMatch Use = iota
	ForExclude
	ForException
)

var operations = []string{"CREATE", "UPDATE", "DELETE", "CONNECT"}

// Block is a compiled match or exclude block. It is safe for concurrent use.
type Block struct {
	// WaitsFor has the kinds as the block spells them, each with a hint if it looks like a typo.
	WaitsFor []string
	filters  []*filter
	needsAll bool
	use      Use
	owner    *object.Object
}

type compiler struct {
	*Block
	known       []object.Kind
	diagnostics diag.List
}

// Compile prepares a block that lies at a field of owner. known are the kinds
// that a misspelt one is compared with.
func Compile(spec Spec, use Use, owner *object.Object, field string, known []object.Kind) (*Block, diag.List) {
	c := compiler{Block: &Block{use: use, owner: owner, needsAll: len(spec.All) > 0}, known: known}
	for i, f := range spec.Any {
		c.add(f, policy.Indexed(field+".any", i))
	}
	for i, f := range spec.All {
		c.add(f, policy.Indexed(field+".all", i))
	}
	if !spec.isEmpty() {
		c.add(spec.Filter, field)
	}
	if largestForm := max(len(spec.Any), len(spec.All), 1); len(c.filters) > largestForm {
		c.errorf(field, "mixes any, all and criteria of its own, and Kyverno takes only one of these").
			Curef("put every filter under any, or under all")
	} else if use == ForMatch {
		c.requireKinds(field)
	}
	return c.Block, c.diagnostics
}

func (c *compiler) errorf(field, format string, args ...any) *diag.Diagnostic {
	return c.diagnostics.Add(c.owner.Place(field).Errorf(format, args...))
}

func (c *compiler) requireKinds(field string) {
	if len(c.filters) == 0 {
		c.errorf(field, "selects no trigger").Curef("add any, with a filter that has resources.kinds")
	}
	if c.needsAll && slices.ContainsFunc(c.filters, func(f *filter) bool { return len(f.kinds) > 0 }) {
		return
	}
	for _, f := range c.filters {
		if len(f.kinds) == 0 {
			c.errorf(f.field+".resources", "names no kind").Curef("add kinds")
		}
	}
}

func (c *compiler) add(spec Filter, field string) {
	resources, at := spec.Resources, field+".resources."
	f := &filter{field: field, spec: resources, names: resources.Names, empty: spec.isEmpty()}
	c.filters = append(c.filters, f)
	if resources.Name != "" {
		if f.names = []string{resources.Name}; len(resources.Names) > 0 {
			c.errorf(at+"name", "stands beside names").Curef("move it into that list")
		}
	}
	for i, text := range resources.Kinds {
		f.kinds = append(f.kinds, c.kind(text, policy.Indexed(at+"kinds", i)))
	}
	for _, key := range object.SortedKeys(resources.Annotations) {
		f.annotations = append(f.annotations, globPair{key, resources.Annotations[key]})
		c.rejectVariables(at+"annotations", key, resources.Annotations[key])
	}
	c.rejectVariables(at+"kinds", resources.Kinds...)
	c.rejectVariables(at+"name", resources.Name)
	c.rejectVariables(at+"names", resources.Names...)
	c.rejectVariables(at+"namespaces", resources.Namespaces...)
	f.labels = c.selector(resources.Selector, at+"selector")
	f.namespaceLabels = c.selector(resources.NamespaceSelector, at+"namespaceSelector")
	for i, operation := range resources.Operations {
		if !slices.Contains(operations, operation) {
			c.errorf(policy.Indexed(at+"operations", i), "unknown operation %q", operation).Suggest(operation, operations)
		}
	}
	f.otherOperations = c.use != ForException && len(resources.Operations) > 0 && !slices.Contains(resources.Operations, policy.Operation)
	if key := spec.userKey(); key != "" {
		c.dropUser(f, key)
	}
}

func (c *compiler) dropUser(f *filter, key string) {
	effect := "the rule fires for everyone"
	if c.use != ForMatch {
		effect, f.needsUser = "this filter selects nothing", true
	}
	c.diagnostics.Add(c.owner.Place(f.field+"."+key).Warnf(diag.UserCriteria, "a render has no user, so %s", effect).
		Curef("select by labels instead, or " + diag.SkipCure))
}

func (c *compiler) kind(text, field string) kindPattern {
	pattern := parseKind(text)
	switch hint, certain := pattern.hint(c.known); {
	case text == "":
		c.errorf(field, "is empty").Curef("name a kind")
	case certain:
		c.errorf(field, "there is no kind %q", text).Curef("%s", hint)
	case hint != "":
		text += " (" + hint + ")"
	}
	if !slices.Contains(c.WaitsFor, text) {
		c.WaitsFor = append(c.WaitsFor, text)
	}
	return pattern
}

func (c *compiler) rejectVariables(field string, texts ...string) {
	if slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, "{{") }) {
		c.errorf(field, "holds a variable, which is not substituted in match or exclude").Curef("test it in a precondition")
	}
}
