package diag

import "github.com/pregen-dev/pregen/generator/internal/util/lists"

// Code names a kind of warning, for users to allow. Released codes never change.
type Code string

// Warnings about rules.
const (
	SecondOwner     Code = "second-owner"
	NoTrigger       Code = "no-trigger"
	ClusterField    Code = "cluster-field"
	ConditionError  Code = "condition-error"
	UserCriteria    Code = "user-criteria"
	NamespaceLabels Code = "namespace-labels"
	OwnerDropped    Code = "owner-dropped"
	ClusterUse      Code = "cluster-only"
)

// Warnings about packages.
const (
	OtherRun      Code = "other-run"
	StaleOutput   Code = "stale-output"
	PartialNaming Code = "partial-naming"
	Unlisted      Code = "unlisted"
)

// Warnings about Jobs.
const (
	TTL              Code = "ttl"
	KeepOld          Code = "keep-old"
	UnclearReference Code = "unclear-reference"
	ImmutableJob     Code = "immutable-job"
)

// Errors that can be allowed.
const (
	PartialNew    Code = "partial-new"
	ContextSecret Code = "context-secret"
)

// Codes lists every code.
func Codes() []string {
	return lists.Map([]Code{
		SecondOwner, NoTrigger, ClusterField, ConditionError, UserCriteria, NamespaceLabels, OwnerDropped, ClusterUse,
		OtherRun, StaleOutput, PartialNaming, Unlisted, TTL, KeepOld, UnclearReference, ImmutableJob, PartialNew, ContextSecret,
	}, func(code Code) string { return string(code) })
}
