package classic

import (
	"cmp"
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/policy/classic/condition"
)

// conditions are a rule's or an element's preconditions, or an exception's conditions.
type conditions struct {
	field string
	// anyOf is nil if it is absent. Present and empty, it never holds.
	anyOf, allOf []test
}

type test struct {
	field, operatorName string
	operator            condition.Operator
	key, value          *pattern
	// onOperation is set if the test depends on request.operation alone.
	onOperation bool
}

func (c *compiler) conditions(value any, field string) conditions {
	if _, isList := value.([]any); isList {
		var specs []conditionSpec
		c.decode(value, &specs, field)
		return conditions{field: field, allOf: c.tests(specs, field)}
	}
	var spec conditionsSpec
	c.decode(value, &spec, field)
	return conditions{field, c.tests(spec.Any, field+".any"), c.tests(spec.All, field+".all")}
}

func (c *compiler) tests(specs []conditionSpec, field string) []test {
	if specs == nil {
		return nil
	}
	tests := make([]test, len(specs))
	for i, spec := range specs {
		tests[i] = c.test(spec, policy.Indexed(field, i))
	}
	return tests
}

func (c *compiler) test(spec conditionSpec, field string) test {
	c.require(spec.Key != nil, field, "key")
	c.require(spec.Operator != "", field, "operator")
	c.require(spec.Value != nil, field, "value")
	operator, known := condition.Operators[spec.Operator]
	if !known && spec.Operator != "" {
		c.errorf(field+".operator", "unknown operator %q", spec.Operator).Suggest(spec.Operator, object.SortedKeys(condition.Operators))
	}
	first := len(c.queries)
	t := test{field: field, operatorName: spec.Operator, operator: operator}
	t.key, t.value = c.pattern(spec.Key, field+".key"), c.pattern(spec.Value, field+".value")
	t.onOperation = len(c.queries) > first && !slices.ContainsFunc(c.queries[first:], func(q *query) bool {
		return len(q.reads) != 1 || q.reads[0].name != "request" || q.reads[0].key != "operation"
	})
	return t
}

// check evaluates conditions. The reasons, which are set if the request asks to
// explain, say why they do not hold.
func (ev *evaluation) check(c *conditions) (hold bool, reasons []policy.Reason, err error) {
	hold = c.anyOf == nil
	for i := 0; i < len(c.anyOf) && !hold; i++ {
		if hold, err = ev.test(&c.anyOf[i], &reasons); err != nil {
			return false, nil, err
		}
	}
	if hold {
		reasons = nil
	} else if len(c.anyOf) == 0 {
		reasons = []policy.Reason{policy.Because("%s is empty", policy.Field(c.field+".any"))}
	}
	// Kyverno goes on to all even if any has failed, so an error there still counts.
	for i := range c.allOf {
		if passed, err := ev.test(&c.allOf[i], &reasons); err != nil || !passed {
			return false, reasons, err
		}
	}
	return hold, reasons, nil
}

func (ev *evaluation) test(t *test, reasons *[]policy.Reason) (bool, error) {
	key, err := ev.expand(t.key)
	if err != nil {
		return false, err
	}
	value, err := ev.expand(t.value)
	if err != nil {
		return false, err
	}
	passed := t.operator(key.value, value.value)
	if !passed && ev.request.Explain {
		// What one side was compared with tells much about it.
		taint := cmp.Or(key.taint, value.taint)
		*reasons = append(*reasons, policy.Because("%s is false: %s %s %s", policy.Field(t.field), taint.Quote(key.value), t.operatorName, taint.Quote(value.value)))
	}
	return passed, nil
}

// neverFires says why no CREATE can meet the conditions, or is "".
func (c *conditions) neverFires(p *compiledPolicy) string {
	canPass := func(t test) bool {
		if !t.onOperation {
			return true
		}
		// Any trigger will do.
		ev := evaluation{request: &policy.Request{Trigger: p.resource}, policy: p}
		passed, err := ev.test(&t, nil)
		return passed || err != nil
	}
	const needs = " needs a request.operation other than CREATE"
	for _, t := range c.allOf {
		if !canPass(t) {
			return t.field + needs
		}
	}
	if len(c.anyOf) > 0 && !slices.ContainsFunc(c.anyOf, canPass) {
		return c.field + ".any" + needs
	}
	return ""
}
