package matchconditions

import (
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/lang/celexpr"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

// Evaluation evaluates a scope's expressions for a request. It is their celexpr.Bindings.
type Evaluation struct {
	*celexpr.Evaluation
	request  *policy.Request
	warnings diag.List
}

// Begin starts an evaluation.
func Begin(scope *celexpr.Scope, request *policy.Request) *Evaluation {
	e := &Evaluation{request: request}
	e.Evaluation = scope.Begin(e)
	return e
}

// End returns the outcome with the evaluation's warnings, and tells the request of a passed limit.
func (e *Evaluation) End(outcome policy.Outcome) policy.Outcome {
	e.request.PassedLimit = e.request.PassedLimit || e.PassedLimit
	outcome.Diagnostics = append(e.warnings, outcome.Diagnostics...)
	return outcome
}

// Object returns the trigger.
func (e *Evaluation) Object() (object.ID, map[string]any) {
	return e.request.Trigger.ID, e.request.Trigger.Value()
}

// Request returns the admission request.
func (e *Evaluation) Request() map[string]any {
	fields := e.request.Admission()
	fields["object"] = e.request.Trigger.Value()
	return fields
}

// NamespaceObject returns the trigger's Namespace, or with a warning a stand-in for it.
func (e *Evaluation) NamespaceObject(reader celexpr.Place) any {
	name := e.request.Trigger.RequestNamespace()
	if name == "" {
		return nil
	}
	if found := e.request.Cluster.All(object.Namespace, "", name); len(found) > 0 {
		return found[0].Value()
	}
	labels := map[string]any{}
	for key, value := range e.request.NamespaceLabels(name, reader.Owner, reader.Field, &e.warnings) {
		labels[key] = value
	}
	return map[string]any{"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": name, "labels": labels}}
}

// Taint returns the request's.
func (e *Evaluation) Taint() redact.Taint { return e.request.Taint() }
