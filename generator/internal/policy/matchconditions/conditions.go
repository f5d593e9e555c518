// Package matchconditions compiles and tests the CEL match conditions that both
// policy families and their exceptions have, and binds CEL's variables to a request.
package matchconditions

import (
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/lang/celexpr"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/object/decode"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

// NamedExpression is a condition or a variable, as a policy writes it.
type NamedExpression struct {
	Name       string `json:"name"`
	Expression string `json:"expression"`
}

// Conditions are a compiled list of match conditions.
type Conditions struct {
	scope *celexpr.Scope
	list  []condition
}

type condition struct {
	NamedExpression
	field    string
	compiled *celexpr.Expression
}

// Compile compiles the conditions of a webhook, at a field of a policy. An
// empty list gives nil, which always holds, and so does one with an error.
func Compile(owner *object.Object, value any, field string) (*Conditions, diag.List) {
	var written []NamedExpression
	scope := new(celexpr.Compiler).NewScope(celexpr.Webhook)
	scope.Diagnostics = owner.Locate(decode.Strict(value, &written, field))
	c := CompileIn(scope, owner, written, field)
	if len(written) == 0 || scope.Diagnostics.Fails() {
		c = nil
	}
	return c, scope.Diagnostics
}

// CompileIn compiles conditions that share a scope with a policy's other expressions.
func CompileIn(scope *celexpr.Scope, owner *object.Object, written []NamedExpression, field string) *Conditions {
	c := &Conditions{scope: scope}
	for i, spec := range written {
		field := policy.Indexed(field, i)
		compiled := scope.Compile(spec.Expression, celexpr.Place{Owner: owner, Field: field + ".expression"})
		if result := compiled.Type(); result != "" && result != "bool" && result != "dyn" {
			scope.Diagnostics.Add(owner.Place(compiled.Field).Errorf("the condition has type %s", result).Curef("make it give true or false"))
		}
		c.list = append(c.list, condition{spec, field, compiled})
	}
	return c
}

// ClusterUses lists what the conditions' scope asks for that only a cluster has.
func (c *Conditions) ClusterUses() []policy.ClusterUse {
	if c == nil {
		return nil
	}
	return slices.Clone(c.scope.ClusterUses)
}

// Hold reports whether all conditions hold for a request. If not, the outcome
// is the rule's. It may have warnings either way.
func (c *Conditions) Hold(request *policy.Request) (outcome policy.Outcome, hold bool) {
	if c == nil {
		return outcome, true
	}
	e := Begin(c.scope, request)
	outcome, hold = c.HoldIn(e)
	return e.End(outcome), hold
}

// HoldIn is Hold within an evaluation that goes on. A false condition decides,
// whatever the others do, and then the outcome has no diagnostics.
func (c *Conditions) HoldIn(e *Evaluation) (outcome policy.Outcome, hold bool) {
	for _, condition := range c.list {
		switch truth, err := e.Bool(condition.compiled); {
		case err == nil && !truth:
			return condition.unmet(e), false
		case err == nil, outcome.Status == policy.Failed:
		case e.Fatal(err):
			outcome = policy.Failure(err)
		case outcome.Diagnostics == nil:
			outcome = declinedBy(err)
		}
	}
	return outcome, outcome.Diagnostics == nil
}

// declinedBy makes a warning of an error that may be due to this one trigger.
func declinedBy(err *diag.Diagnostic) policy.Outcome {
	field := policy.Field(err.Place.Field)
	// explain groups reasons by their format. Missing objects differ only in their names.
	cause := policy.Because("%s fails: "+policy.Verbatim(err.Cause), field)
	if err.Topic == diag.MissingSource {
		cause = policy.Because("%s fails: %s", field, err.Cause)
	}
	return policy.Outcome{
		Status:      policy.Declined,
		Reasons:     []policy.Reason{cause, policy.Because("%s", err.Cure)},
		Diagnostics: diag.List{policy.ConditionWarning(err, "nothing is generated")},
	}
}

func (c condition) unmet(e *Evaluation) policy.Outcome {
	if !e.request.Explain {
		return policy.Outcome{Status: policy.Declined}
	}
	// A condition on a Secret may spell out the value that it compares with.
	taint := e.Taint()
	format, args := "match condition %q (%s) is false: %s", []any{c.Name, policy.Field(c.field), taint.Text(strings.Join(strings.Fields(c.Expression), " "))}
	separator := ", where "
	for path, value := range e.Inputs(c.compiled) {
		if value == nil {
			format, args = format+separator+"%s is not set", append(args, path)
		} else {
			format, args = format+separator+"%s is %s", append(args, path, taint.Quote(value))
		}
		separator = ", "
	}
	return policy.Outcome{Status: policy.Declined, Reasons: []policy.Reason{policy.Because(format, args...)}}
}
