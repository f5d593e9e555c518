package classic

import (
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/policy"
)

const (
	maxTargets = 100_000
	// maxDiagnostics is how many elements may have one. More would be folded into one line anyway.
	maxDiagnostics = 100
)

// loop is an entry of foreach.
type loop struct {
	list          *query
	context       []entry
	preconditions conditions
	target        *target
}

func (c *compiler) loop(spec foreachSpec, fields map[string]any, field string) loop {
	var l loop
	c.require(spec.List != "", field, "list")
	if strings.HasPrefix(strings.TrimSpace(spec.List), "{{") {
		c.errorf(field+".list", "takes a bare expression").Curef("remove the {{ and }}")
	} else if spec.List != "" {
		l.list = c.query(spec.List, field+".list", true)
	}
	outside := c.declared
	c.declared = slices.Concat(outside, elementNames)
	objects := l.list != nil && c.readsObjects(l.list)
	c.holdsObjects["element"], c.holdsObjects["element0"] = objects, objects
	l.context = c.context(spec.Context, field+".context")
	l.preconditions = c.conditions(spec.Preconditions, field+".preconditions")
	c.requireOneBody(fields, field)
	l.target = c.target(fields, field)
	c.declared = outside
	return l
}

// runLoops adds to an outcome what each loop makes. An element that fails does not stop the others.
func (ev *evaluation) runLoops(loops []loop, outcome *policy.Outcome) {
	owner, ruleVariables := ev.policy.resource, ev.variables
	for i := range loops {
		l := &loops[i]
		ev.variables = ruleVariables
		list, err := ev.track(func() (any, error) { return ev.Evaluate(l.list) })
		if err != nil {
			fail(outcome, owner, err)
			continue
		}
		elements, isList := list.value.([]any)
		if !isList {
			elements = []any{list.value}
		}
		for index, element := range elements {
			if element == nil {
				continue
			}
			ev.variables = ruleVariables
			for n, value := range []any{element, float64(index), element, float64(index)} {
				ev.variables = &variable{name: elementNames[n], earlier: ev.variables, result: result[any]{value, list.taint}}
			}
			err := ev.runElement(l, outcome)
			if err == nil && len(outcome.Targets) > maxTargets {
				err = ev.Exceeded(errorf(l.list.field, "foreach passes the limit of 100,000 generated objects").Curef("shorten the list"))
			}
			if err != nil {
				if fail(outcome, owner, err); isFatal(err) || len(outcome.Diagnostics) > maxDiagnostics {
					return
				}
			}
		}
	}
}

func (ev *evaluation) runElement(l *loop, outcome *policy.Outcome) error {
	ev.declare(l.context)
	built := ev.built
	hold, reasons, err := ev.check(&l.preconditions)
	// What the conditions built is not kept.
	ev.built = built
	switch {
	case isFatal(err):
		return err
	case err != nil && len(outcome.Diagnostics) < maxDiagnostics:
		outcome.Diagnostics.Add(conditionWarning(ev.policy.resource, err, "the element is passed over"))
	case hold:
		outcome.Targets, err = ev.generate(l.target, outcome.Targets)
		return err
	case outcome.Reasons == nil:
		outcome.Reasons = reasons
	}
	return nil
}
