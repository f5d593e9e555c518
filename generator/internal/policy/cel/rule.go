package cel

import (
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/lang/celexpr"
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/policy/matchconditions"
)

// rule is one compiled policy.
type rule struct {
	info       policy.Info
	scope      *celexpr.Scope
	match      *matcher
	exceptions []exception
	conditions *matchconditions.Conditions
	entries    []entry
}

// entry is one item of spec.generate, compiled.
type entry func(*evaluation) *diag.Diagnostic

// evaluation is one policy's work on one trigger. It is the expressions' celexpr.Cluster.
type evaluation struct {
	*matchconditions.Evaluation
	request *policy.Request
	targets []policy.Target
}

func (r *rule) Info() *policy.Info { return &r.info }

func (r *rule) Apply(request *policy.Request) policy.Outcome {
	match, matches := r.match.matches(request)
	if !matches {
		return match
	}
	e := &evaluation{matchconditions.Begin(r.scope, request), request, make([]policy.Target, 0, len(r.entries))}
	e.Cluster, e.Namespace = e, r.match.namespace
	outcome := e.End(r.run(e))
	outcome.Diagnostics = append(match.Diagnostics, outcome.Diagnostics...)
	return outcome
}

func (r *rule) run(e *evaluation) policy.Outcome {
	if outcome, stopped := except(r.exceptions, e); stopped {
		return outcome
	}
	if outcome, hold := r.conditions.HoldIn(e.Evaluation); !hold {
		return outcome
	}
	for _, generate := range r.entries {
		if err := generate(e); err != nil {
			return policy.Failure(err)
		}
	}
	return policy.Outcome{Status: policy.Applied, Targets: e.targets}
}
