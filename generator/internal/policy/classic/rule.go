package classic

import (
	"cmp"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/policy/classic/match"
)

// rule is a compiled generate rule.
type rule struct {
	info   policy.Info
	policy *compiledPolicy
	// earlier are the generate rules before it in its policy.
	earlier []*rule
	// undecidable is set if an error hides which triggers the rule takes.
	undecidable bool

	match, exclude *match.Block
	exceptions     []*exception
	context        []entry
	preconditions  conditions
	// A rule has a target or loops.
	target *target
	loops  []loop
}

func (r *rule) Info() *policy.Info { return &r.info }

func (r *rule) Apply(request *policy.Request) policy.Outcome {
	var outcome policy.Outcome
	if !r.matches(request, &outcome) || r.shadowed(request, &outcome) {
		return outcome
	}
	ev := &evaluation{request: request, policy: r.policy}
	if runs, _ := r.admit(ev, &outcome); !runs {
		return outcome
	}
	outcome.Status = policy.Applied
	var err error
	if r.target == nil {
		ev.runLoops(r.loops, &outcome)
	} else if outcome.Targets, err = ev.generate(r.target, nil); err != nil {
		fail(&outcome, ev.policy.resource, err)
	}
	switch {
	case outcome.Status == policy.Failed:
		outcome.Targets, outcome.Reasons = nil, nil
	case len(outcome.Targets) > 0:
		outcome.Reasons = nil
	case outcome.Reasons == nil && request.Explain:
		outcome.Reasons = []policy.Reason{r.whyNoTargets()}
	}
	return outcome
}

func (r *rule) whyNoTargets() policy.Reason {
	switch {
	case r.target == nil:
		return policy.Because("no element of foreach makes an object")
	case r.target.clone != nil:
		return policy.Because("the copy would be its own source")
	}
	return policy.Because("cloneList finds no source outside the target's namespace")
}

// matches tests the policy's namespace, match and exclude.
func (r *rule) matches(request *policy.Request, outcome *policy.Outcome) bool {
	if own := r.policy.namespace; own != "" && request.Trigger.ID.Namespace != own {
		if request.Explain {
			outcome.Reasons = []policy.Reason{policy.Because("a Policy sees only what lies in its own namespace, %q", own)}
		}
		return false
	}
	matched := r.match.Test(request)
	if outcome.Diagnostics = matched.Warnings; !matched.Holds {
		outcome.Reasons = matched.Reasons
		return false
	}
	excluded := r.exclude.Test(request)
	if outcome.Diagnostics = append(outcome.Diagnostics, excluded.Warnings...); excluded.Holds {
		outcome.Reasons = excluded.Reasons
	}
	return !excluded.Holds
}

// admit tests the policy's match conditions, the exceptions and the
// preconditions. A rule takes a trigger even if a precondition cannot be
// evaluated: it does not run then, but Kyverno counts it under applyRules: One.
func (r *rule) admit(ev *evaluation, outcome *policy.Outcome) (runs, takes bool) {
	unmet, hold := r.policy.conditions.Hold(ev.request)
	outcome.Status, outcome.Reasons = cmp.Or(unmet.Status, policy.Declined), unmet.Reasons
	if outcome.Diagnostics = append(outcome.Diagnostics, unmet.Diagnostics...); !hold || r.excepted(ev, outcome) {
		return false, false
	}
	ev.declare(r.context)
	hold, reasons, err := ev.check(&r.preconditions)
	switch {
	case err == nil:
		outcome.Reasons = reasons
		return hold, hold
	case isFatal(err):
		fail(outcome, r.info.Policy, err)
		return false, false
	}
	outcome.Diagnostics.Add(conditionWarning(r.info.Policy, err, "nothing is generated"))
	inner := diag.From(err)
	outcome.Reasons = []policy.Reason{
		policy.Because("%s: a condition cannot be evaluated, so the rule generates nothing here: %s", policy.Field(inner.Place.Field), inner.Cause),
	}
	if inner.Cure != "" {
		outcome.Reasons = append(outcome.Reasons, policy.Because("%s", inner.Cure))
	}
	return false, true
}

// shadowed reports whether, under applyRules: One, an earlier rule takes the trigger.
func (r *rule) shadowed(request *policy.Request, outcome *policy.Outcome) bool {
	if !r.policy.firstOnly {
		return false
	}
	for _, earlier := range r.earlier {
		switch takes, known := earlier.takes(request); {
		case takes:
			outcome.Status = policy.Declined
			outcome.Reasons = []policy.Reason{policy.Because("spec.applyRules is One, and the earlier rule %q takes the trigger", earlier.info.Name)}
			return true
		case !known && earlier.info.Skipped: // One that runs reports its own error.
			outcome.Diagnostics.Add(r.info.Policy.Object.Place("spec.applyRules").
				Warnf(diag.ConditionError, "the skipped rule %q may take the trigger first", earlier.info.Name).
				Curef("only a cluster can tell, so this rule runs; let no trigger match both, or skip both"))
		}
	}
	return false
}

// takes tests a trigger for the sake of a later rule, and leaves no trace in that rule's request.
func (r *rule) takes(later *policy.Request) (takes, known bool) {
	request := &policy.Request{Trigger: later.Trigger, Cluster: later.Cluster}
	var outcome policy.Outcome
	switch {
	case request.Trigger.Generated && !r.info.Chains, !r.matches(request, &outcome):
		return false, true
	case r.undecidable:
		return false, false
	}
	_, takes = r.admit(&evaluation{request: request, policy: r.policy}, &outcome)
	return takes, outcome.Status != policy.Failed
}
