package classic

import (
	"errors"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath"
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/policy/apicall"
)

// An evaluation's errors are diagnostics that have only a field as their place.

// fatalError marks a diagnostic where a cluster might not have failed, or a limit
// is passed: no default stands in for the value, and no condition passes over it.
type fatalError struct{ *diag.Diagnostic }

func (e fatalError) Unwrap() error { return e.Diagnostic }

func isFatal(err error) bool {
	_, fatal := errors.AsType[fatalError](err)
	return fatal
}

func errorf(field, format string, args ...any) *diag.Diagnostic {
	return diag.InField(field).Errorf(format, args...)
}

// Exceeded returns the error for a limit that is passed.
func (ev *evaluation) Exceeded(d *diag.Diagnostic) error {
	ev.request.PassedLimit = true
	return fatalError{d}
}

// withCureOf completes a new diagnostic whose cause quotes that of inner. Its own cure comes last.
func withCureOf(inner, d *diag.Diagnostic) *diag.Diagnostic {
	if inner.Cure != "" && d.Cure != "" {
		d.Cure = "; " + d.Cure
	}
	d.Cure, d.Topic, d.Suggestion = inner.Cure+d.Cure, inner.Topic, inner.Suggestion
	return d
}

// fail adds an evaluation's error to an outcome. All errors get one format, so that those of a field fold together.
func fail(outcome *policy.Outcome, owner *cluster.Resource, err error) {
	inner := diag.From(err)
	outcome.Status = policy.Failed
	outcome.Diagnostics.Add(withCureOf(inner, owner.Object.Place(inner.Place.Field).Errorf("%s", inner.Cause)))
}

// conditionWarning makes a warning of a condition's error that is not fatal.
func conditionWarning(owner *cluster.Resource, err error, effect string) *diag.Diagnostic {
	inner := diag.From(err)
	return policy.ConditionWarning(inner.At(owner.Object.Place(inner.Place.Field)), effect)
}

// redacted makes a diagnostic of an error that may quote a Secret's value.
func (ev *evaluation) redacted(err error) *diag.Diagnostic {
	if text := ev.request.Taint().Text(err.Error()); text != err.Error() {
		return diag.Errorf("%s", text)
	}
	return diag.From(err)
}

// searchError words an error of an expression.
func (ev *evaluation) searchError(q *query, err error) error {
	if isFatal(err) {
		return err
	}
	subject, taint := excerpt(q.text), redact.Untainted
	if q.computed {
		subject, taint = "the computed expression "+ev.taint.Quote(q.text), ev.taint
	}
	if missing, is := errors.AsType[*jmespath.MissingKeyError](err); is {
		return errorf(q.field, "%s: the key %s is missing", subject, taint.Quote(missing.Key)).Curef("correct the path, or add a default, as in || ''")
	}
	if _, mistake := errors.AsType[*diag.Diagnostic](err); mistake {
		// A default would hide a misspelt function.
		return fatalError{diag.From(ev.libraryError(q.field, subject, err))}
	}
	return ev.libraryError(q.field, subject, err)
}

// libraryError words an error of package jmespath or apicall.
func (ev *evaluation) libraryError(field, subject string, err error) error {
	if offline, is := errors.AsType[*apicall.OfflineError](err); is {
		return fatalError{errorf(field, "%s: %v", subject, offline).NeedsCluster()}
	}
	if errors.Is(err, apicall.ErrNotFound) {
		return errorf(field, "%s: %v", subject, apicall.ErrNotFound).NeedsSource()
	}
	if offline, is := errors.AsType[*jmespath.OfflineError](err); is {
		return fatalError{errorf(field, "%v", offline).NeedsCluster()}
	}
	if limit, is := errors.AsType[*jmespath.LimitError](err); is {
		return ev.Exceeded(errorf(field, "%s: %v", subject, limit).Curef("make it smaller"))
	}
	if call, is := errors.AsType[*jmespath.FunctionError](err); is {
		return errorf(field, "%s: %s() fails: %s", subject, call.Function, ev.redacted(call.Err)).Curef("check its arguments")
	}
	return ev.redacted(err).Prefixf("%s: ", subject).At(diag.InField(field))
}
