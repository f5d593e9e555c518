package targets

import (
	"errors"
	"io"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

func (r *reader) generatingPolicy(spec any) {
	c := newTracer(r)
	var variables *scope
	for i, variable := range object.List(spec, "variables") {
		r.field = policy.Indexed("spec.variables", i)
		value := c.parse(object.String(variable, "expression"), variables)
		c.findApplies(value)
		variables = variables.with("variables."+object.String(variable, "name"), value)
	}
	for i, entry := range object.List(spec, "generate") {
		r.field = policy.Indexed("spec.generate", i)
		if text := object.String(entry, "expression"); text != "" {
			c.findApplies(c.parse(text, variables))
		} else {
			c.template(object.String(entry, "template", "value"), variables)
		}
	}
}

func (c *tracer) template(text string, variables *scope) {
	if strings.Contains(strings.ToLower(text), "generator.apply") {
		// A placeholder generates more than the template shows.
		c.computed()
	}
	decoder := yaml.NewDecoder(strings.NewReader(text))
	for {
		var root yaml.Node
		if err := decoder.Decode(&root); err != nil {
			if !errors.Is(err, io.EOF) {
				c.computed()
			}
			return
		}
		if value, err := object.Open(&root).Value(&root); err != nil {
			c.computed()
		} else if value != nil {
			c.templated(value, variables)
		}
	}
}

// templated reads an object of a template, a list of them, or a placeholder for either.
func (c *tracer) templated(value any, variables *scope) {
	switch v := value.(type) {
	case string:
		c.objects(c.parse(strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(v), "(("), "))"), variables))
	case []any:
		for _, item := range v {
			c.templated(item, variables)
		}
	default:
		if items := object.Get(value, "items"); items != nil {
			c.templated(items, variables)
		} else {
			c.add(object.String(value, "apiVersion"), object.String(value, "kind"))
		}
	}
}
