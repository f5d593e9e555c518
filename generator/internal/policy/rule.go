// Package policy is what both of Kyverno's policy families look like to the
// rest of pregen: a Rule takes a Request and gives an Outcome.
package policy

import (
	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// Rule is one generate rule of a ClusterPolicy or Policy, or one whole
// GeneratingPolicy. It is compiled once, and safe for concurrent use.
type Rule interface {
	Info() *Info
	// Apply treats the request's trigger as an admission CREATE.
	Apply(*Request) Outcome
}

// Compiler compiles the policies of one family, with that family's exceptions.
// It returns their generate rules, in the order of the policies and of their
// rules, and the diagnostics that belong to no one rule. Policies that are
// skipped whole are not passed to it.
type Compiler func(policies, exceptions []*cluster.Resource, kinds *cluster.Kinds) ([]Rule, diag.List)

// Info is what a rule's text shows, before it is applied to a trigger.
type Info struct {
	Policy *cluster.Resource
	// Name and Index are the rule's in spec.rules. A GeneratingPolicy has "" and 0.
	Name  string
	Index int
	// Field is the path of the rule in its policy.
	Field string

	// Filters cover every trigger that the rule can match. WaitsFor names
	// their kinds as the rule spells them.
	Filters  []cluster.TriggerFilter
	WaitsFor []string
	// Chains is set by skipBackgroundRequests: false.
	Chains bool
	// Synchronize is set if Kyverno keeps the rule's objects in step, and
	// Orphans if it leaves them when the rule is deleted.
	Synchronize, Orphans bool

	// Skipped is set if the policy's skip annotation covers the rule.
	Skipped bool
	// NeverFires says why no CREATE can fire the rule, or is "": "it fires only on DELETE".
	NeverFires string
	// ClusterUses lists what the rule asks for that only a cluster has. Evaluating one is an error.
	ClusterUses []ClusterUse
	// Diagnostics are about the rule's text.
	Diagnostics diag.List
}

// Runnable reports whether the rule is applied to triggers at all.
func (i *Info) Runnable() bool { return !i.Skipped && i.NeverFires == "" && !i.Diagnostics.Fails() }

// ClusterUse is a part of a rule that only a cluster can answer.
type ClusterUse = struct {
	// Text follows "it": "calls time_now() in spec.rules[0].generate.name".
	Text string
	// Field is where the policy says so, and "" if an exception does.
	Field string
}
