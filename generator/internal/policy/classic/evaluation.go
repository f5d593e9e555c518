package classic

import (
	"cmp"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/object/decode"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

// maxBuilt bounds all the values that one rule builds for one trigger. More
// could not be read back as input.
const maxBuilt = 128 << 20

// evaluation is the state of one rule while it runs on one trigger.
type evaluation struct {
	request *policy.Request
	policy  *compiledPolicy
	// variables are those in scope, the latest first.
	variables *variable
	// taint is that of the value under way. The request's own covers all that the rule has read.
	taint redact.Taint
	built int

	images   map[string]any
	computed map[string]*query
}

// result is a computed value, with the taint of what it was computed from.
type result[T any] struct {
	value T
	taint redact.Taint
}

// track runs a step, and tells its own taint apart from that of the value under way.
func (ev *evaluation) track(step func() (any, error)) (result[any], error) {
	outer := ev.taint
	ev.taint = redact.Untainted
	value, err := step()
	inner := ev.taint
	ev.taint = cmp.Or(outer, inner)
	return result[any]{value, inner}, err
}

// expand substitutes a pattern. An absent one gives null.
func (ev *evaluation) expand(p *pattern) (result[any], error) {
	if p == nil {
		return result[any]{}, nil
	}
	return ev.track(func() (any, error) {
		value, size, err := p.Expand(ev)
		if err != nil {
			return nil, err
		}
		return value, ev.spend(size, p.Field)
	})
}

func (ev *evaluation) spend(size int, field string) error {
	if ev.built += size; ev.built > maxBuilt {
		return ev.Exceeded(errorf(field, "what the rule builds for one trigger passes the limit of %d MiB", maxBuilt>>20).Curef("make it smaller"))
	}
	return nil
}

// expandString substitutes a pattern that must give a string. null counts as "".
func (ev *evaluation) expandString(p *pattern) (result[string], error) {
	got, err := ev.expand(p)
	switch got.value.(type) {
	case []any, map[string]any:
		return result[string]{}, errorf(p.Field, "comes out as %s, where one string is needed", decode.Describe(got.value)).
			Curef("pick one item, or use foreach for an object per item")
	}
	return result[string]{object.Text(got.value), got.taint}, err
}

// expandName is expandString for a field that must not be empty.
func (ev *evaluation) expandName(p *pattern) (result[string], error) {
	got, err := ev.expandString(p)
	if err == nil && got.value == "" && p != nil {
		err = errorf(p.Field, "comes out empty").Curef("add a default, as in || 'name', or rule the trigger out with a precondition")
	}
	return got, err
}

// Evaluate runs an expression on the variables in scope.
func (ev *evaluation) Evaluate(q *query) (any, error) {
	if text := identityField(q.text, ev.request.Trigger); text != "" {
		return text, nil
	}
	data := map[string]any{}
	for _, r := range q.reads {
		if err := ev.provide(r, data, q.field); err != nil {
			return nil, err
		}
	}
	return ev.search(q, data)
}

// EvaluateText is Evaluate for an expression that was made of results.
func (ev *evaluation) EvaluateText(expression, field string) (any, error) {
	q, err := ev.parse(expression, field, true)
	if err != nil {
		return nil, err
	}
	return ev.Evaluate(q)
}

func (ev *evaluation) parse(expression, field string, onVariables bool) (*query, error) {
	const mostCached = 1000
	if q := ev.computed[expression]; q != nil && q.field == field && q.onVariables == onVariables {
		return q, nil
	}
	q, err := parseQuery(expression, field, onVariables)
	if err != nil {
		inner := ev.redacted(err)
		return nil, withCureOf(inner, errorf(field, "the computed expression %s is not valid: %s", ev.taint.Quote(expression), inner.Cause).
			Curef(`if a result holds {{ as text, insert it with {{- }}, or if it is a map or a list, write \{{ in its source`))
	}
	q.computed = true
	if ev.computed == nil || len(ev.computed) == mostCached {
		ev.computed = map[string]*query{}
	}
	ev.computed[expression] = q
	return q, nil
}

func (ev *evaluation) search(q *query, data any) (any, error) {
	value, err := q.expression.Search(data)
	if err != nil {
		return nil, ev.searchError(q, err)
	}
	return value, nil
}

// queryOf returns the expression of a jmesPath, with its placeholders filled in.
func (ev *evaluation) queryOf(s *jmesPath) (*query, error) {
	if s.query != nil {
		return s.query, nil
	}
	expression, err := ev.expandName(s.text)
	if err != nil {
		return nil, err
	}
	return ev.parse(expression.value, s.text.Field, s.onVariables)
}

// applyJMESPath runs a jmesPath, if there is one, on a value.
func (ev *evaluation) applyJMESPath(value any, s *jmesPath) (any, error) {
	if s == nil {
		return value, nil
	}
	q, err := ev.queryOf(s)
	if err != nil {
		return nil, err
	}
	return ev.search(q, value)
}

// provide puts into data what a path needs. Nothing else is computed.
func (ev *evaluation) provide(r read, data map[string]any, field string) (err error) {
	switch r.name {
	case "request":
		if data[r.name] == nil {
			data[r.name] = map[string]any{}
		}
		if value, found := requestField(ev.request, r.key); found {
			object.Map(data, r.name)[r.key] = value
		}
		if r.key == "object" {
			ev.taint = cmp.Or(ev.taint, redact.Reading(ev.request.Trigger.ID.Kind, r.rest...))
		}
	case "images":
		if ev.images == nil {
			if ev.images, err = imagesOf(ev.request.Trigger); err != nil {
				return errorf(field, "images cannot be read: %v", err).Curef("correct the trigger")
			}
		}
		if ev.images != nil {
			data[r.name] = ev.images
		}
	default:
		if v := ev.variables.find(r.name); v != nil {
			data[r.name], err = ev.load(v)
		}
		if isFatal(err) && diag.From(err).Topic == diag.ClusterOnly {
			// A cluster would have the value, so only an expression that comes to it fails.
			data[r.name], err = err, nil
		}
	}
	return err
}

// confine rejects a namespace that is not a namespaced Policy's own.
func (ev *evaluation) confine(namespace result[string], field string) error {
	own := ev.policy.namespace
	if own == "" || namespace.value == own {
		return nil
	}
	d := errorf(field, "leads to the namespace %s, but a Policy is confined to its own, %q", namespace.taint.Quote(namespace.value), own)
	if ev.policy.resource.AssumedNamespace {
		return fatalError{d.Curef("give the Policy its namespace, or set defaultNamespace")}
	}
	return fatalError{d.Curef("use that, or make it a ClusterPolicy")}
}
