package classic

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/policy/classic/match"
)

func compileRule(p *compiledPolicy, value any, info policy.Info, known []object.Kind) *rule {
	c, field := newCompiler(p.resource.Object, known), info.Field
	r := &rule{info: info, policy: p, earlier: p.rules}
	var spec ruleSpec
	c.decode(value, &spec, field)
	r.match = c.match(spec.Match, match.ForMatch, field+".match")
	r.exclude = c.match(spec.Exclude, match.ForExclude, field+".exclude")
	r.context = c.context(spec.Context, field+".context")
	r.preconditions = c.conditions(spec.Preconditions, field+".preconditions")
	r.undecidable = slices.ContainsFunc(c.diagnostics, func(d *diag.Diagnostic) bool { return d.Fails() && !within(d.Place.Field, field+".generate") })
	c.generate(r, spec.Generate, object.Map(value, "generate"), field+".generate")
	c.checkShape(r, object.Map(value))

	r.info.Chains = spec.SkipBackgroundRequests != nil && !*spec.SkipBackgroundRequests
	r.info.Synchronize, r.info.Orphans = spec.Generate.Synchronize, spec.Generate.Orphan
	r.info.WaitsFor, r.info.Filters = r.match.WaitsFor, r.match.TriggerFilters()
	if p.namespace != "" {
		for i := range r.info.Filters {
			r.info.Filters[i].Namespaces = []string{p.namespace}
		}
	}
	if !r.undecidable {
		r.info.NeverFires = cmp.Or(r.match.NeverFires(), r.exclude.NeverFires(), r.preconditions.neverFires(p))
	}
	r.info.ClusterUses = c.clusterUses
	if !info.Skipped {
		r.info.Diagnostics = c.diagnostics
	}
	return r
}

func (c *compiler) match(spec match.Spec, use match.Use, field string) *match.Block {
	block, diagnostics := match.Compile(spec, use, c.owner, field, c.known)
	decoded := c.diagnostics
	for _, d := range diagnostics {
		// A misspelt key leaves its filter without kinds; one message will do.
		if !d.Fails() || !overlaps(decoded, strings.TrimSuffix(d.Place.Field, ".resources")) {
			c.diagnostics.Add(d)
		}
	}
	return block
}

func (c *compiler) generate(r *rule, spec generateSpec, fields map[string]any, field string) {
	c.requireOneBody(fields, field)
	if len(spec.Foreach) == 0 {
		r.target = c.target(fields, field)
	}
	// Kyverno admits a name from any loop's context in all of them, where it may have a default.
	for _, each := range spec.Foreach {
		c.declare(each.Context)
	}
	for i, entry := range object.List(fields, "foreach") {
		r.loops = append(r.loops, c.loop(spec.Foreach[i], object.Map(entry), policy.Indexed(field+".foreach", i)))
	}
}

// checkShape reports what Kyverno rejects in a generate rule, and leaves its meaning open.
func (c *compiler) checkShape(r *rule, fields map[string]any) {
	field, name := r.info.Field, r.info.Name
	c.require(name != "", field, "name")
	if name != "" && slices.ContainsFunc(r.earlier, func(other *rule) bool { return other.info.Name == name }) {
		c.errorf(field+".name", "an earlier rule has this name too").Curef("rename one")
	}
	for _, key := range otherActions {
		if !isBlank(fields[key]) {
			c.errorf(field+"."+key, "stands beside generate, and a rule has one action").Curef("move it to a rule of its own")
		}
	}
	if !isBlank(fields["celPreconditions"]) {
		c.errorf(field+".celPreconditions", "works only in a validate rule").Curef("use preconditions")
	}
	if !isBlank(fields["imageExtractors"]) {
		c.errorf(field+".imageExtractors", "works only in a verifyImages rule").Curef("remove it")
	}
}
