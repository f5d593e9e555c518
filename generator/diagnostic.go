package generator

import (
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// Severity says whether a diagnostic fails the render.
type Severity string

// The severities. With Config.Strict, a warning becomes an error.
const (
	SeverityError   Severity = "error"
	SeverityWarning Severity = "warning"
	SeverityInfo    Severity = "info"
)

// Diagnostic is an error, a warning or a note. It holds no Secret's value.
// Any field but Severity and Cause may be empty.
type Diagnostic struct { //nolint:errname // Most diagnostics are no errors.
	Severity Severity
	// Code is what Config.Allow takes to silence it. Codes never change; texts may.
	Code string

	// File, Line, Object and Field say what it is about. Field is a path such as spec.rules[0].name.
	File   string
	Line   int
	Object yaml.ResourceIdentifier
	Field  string
	// Rule is the name of a rule in the policy at Object, and Trigger what it ran on.
	Rule, Trigger string

	// Cause says what is wrong, and Cure what to do.
	Cause, Cure string
	// Repeats counts the others like it that it stands for.
	Repeats int
}

// Error returns all but the severity, in one line.
func (d Diagnostic) Error() string {
	ref := diag.ObjectRef{APIVersion: d.Object.APIVersion, Kind: d.Object.Kind, Namespace: d.Object.Namespace, Name: d.Object.Name}
	return (&diag.Diagnostic{
		Code: diag.Code(d.Code), Place: diag.Place{File: d.File, Line: d.Line, Object: ref, Field: d.Field},
		Rule: d.Rule, Trigger: d.Trigger, Cause: d.Cause, Cure: d.Cure, Repeats: d.Repeats,
	}).Line()
}

func publicDiagnostic(d *diag.Diagnostic) Diagnostic {
	place, ref := d.Place, d.Place.Object
	return Diagnostic{
		Severity: Severity(d.Severity), Code: string(d.Code), File: place.File, Line: place.Line, Field: place.Field,
		Object: yaml.ResourceIdentifier{
			TypeMeta: yaml.TypeMeta{APIVersion: ref.APIVersion, Kind: ref.Kind}, NameMeta: yaml.NameMeta{Namespace: ref.Namespace, Name: ref.Name},
		},
		Rule: d.Rule, Trigger: d.Trigger, Cause: d.Cause, Cure: d.Cure, Repeats: d.Repeats,
	}
}
