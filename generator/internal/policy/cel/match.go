package cel

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/policy/matchconditions"
)

// matches reports whether the constraints select the trigger. If not, the
// outcome is the rule's. It may have a warning either way.
func (m *matcher) matches(request *policy.Request) (outcome policy.Outcome, matches bool) {
	trigger, namespace := request.Trigger, request.Trigger.RequestNamespace()
	unmatched := func(why func() policy.Reason) (policy.Outcome, bool) {
		if request.Explain {
			outcome.Reasons = []policy.Reason{why()}
		}
		outcome.Status = policy.Unmatched
		return outcome, false
	}
	passes := func(r resourceRule) bool { return r.firstMismatch(request) == allCriteria }
	if m.namespace != "" && namespace != m.namespace {
		return unmatched(func() policy.Reason { return policy.Because("the policy sees only its own namespace, %q", m.namespace) })
	}
	if !slices.ContainsFunc(m.include, passes) {
		return unmatched(func() policy.Reason { return m.nearestMismatch(request) })
	}
	if i := slices.IndexFunc(m.exclude, passes); i >= 0 {
		return unmatched(func() policy.Reason { return policy.Excluded(m.owner, indexed(excludeField, i)) })
	}
	if m.objects != nil && !m.objects.Matches(trigger.Labels()) {
		return unmatched(func() policy.Reason {
			return selectorMismatch(objectSelectorField, m.objects, "the trigger", trigger.Labels())
		})
	}
	// Cluster-scoped objects other than Namespaces always pass.
	if m.namespaces == nil || namespace == "" {
		return outcome, true
	}
	set := trigger.Labels()
	if trigger.ID.Kind != object.Namespace {
		var warning *diag.Diagnostic
		if set, warning = request.NamespaceLabels(namespace, m.owner, namespaceSelectorField); warning != nil {
			outcome.Diagnostics.Add(warning)
		}
	}
	if !m.namespaces.Matches(set) {
		return unmatched(func() policy.Reason {
			return selectorMismatch(namespaceSelectorField, m.namespaces, fmt.Sprintf("Namespace %q", namespace), set)
		})
	}
	return outcome, true
}

func selectorMismatch(field policy.Field, selector labels.Selector, subject string, set labels.Set) policy.Reason {
	requirements, _ := selector.Requirements()
	unmet := requirements[slices.IndexFunc(requirements, func(r labels.Requirement) bool { return !r.Matches(set) })]
	wants := "%s wants " + matchconditions.Verbatim(unmet.String())
	if value, found := set[unmet.Key()]; found {
		return policy.Because(wants+", and %s has %s=%s", field, subject, unmet.Key(), redact.Untainted.Quote(value))
	}
	return policy.Because(wants+", and %s has no label %s", field, subject, unmet.Key())
}

// criterion is one of a resource rule's tests. They run in this order.
type criterion uint8

const (
	byGroup criterion = iota
	byResource
	byOperation
	byVersion
	byScope
	byName
	allCriteria
)

// firstMismatch returns the first criterion that the trigger fails, or allCriteria.
func (r resourceRule) firstMismatch(request *policy.Request) criterion {
	trigger := request.Trigger
	_, version := object.SplitAPIVersion(trigger.APIVersion)
	switch {
	case !includes(r.APIGroups, trigger.ID.Kind.Group):
		return byGroup
	case !r.coversResource(trigger.ID.Kind, request.Cluster.Kinds):
		return byResource
	case !includes(r.Operations, create):
		return byOperation
	case !includes(r.APIVersions, version):
		return byVersion
	case r.Scope != "" && r.Scope != wildcard && r.Scope != scopeOf(trigger):
		return byScope
	case !r.coversName(trigger):
		return byName
	}
	return allCriteria
}

// nearestMismatch explains the resource rule that came closest to matching.
func (m *matcher) nearestMismatch(request *policy.Request) policy.Reason {
	nearest := 0
	for i, r := range m.include {
		if r.firstMismatch(request) > m.include[nearest].firstMismatch(request) {
			nearest = i
		}
	}
	r, trigger := m.include[nearest], request.Trigger
	_, version := object.SplitAPIVersion(trigger.APIVersion)
	mismatch := [allCriteria]struct {
		key    string
		wanted any
		has    string
	}{
		byGroup:     {"apiGroups", r.APIGroups, trigger.ID.Kind.Group},
		byResource:  {"resources", r.Resources, request.Cluster.Plural(trigger.ID.Kind)},
		byOperation: {"operations", r.Operations, create},
		byVersion:   {"apiVersions", r.APIVersions, version},
		byScope:     {"scope", r.Scope, scopeOf(trigger)},
		byName:      {"resourceNames", r.ResourceNames, trigger.ID.Name},
	}[r.firstMismatch(request)]
	field := policy.Field(indexed(includeField, nearest) + "." + mismatch.key)
	return policy.Because("%s is %s, and the trigger has %q", field, redact.Untainted.Quote(mismatch.wanted), mismatch.has)
}

func includes(items []string, item string) bool {
	return slices.Contains(items, item) || slices.Contains(items, wildcard)
}

// plural returns the plural whose objects an item of resources covers: "pods"
// for pods and pods/*, and "" for pods/exec.
func plural(resource string) string {
	name, subresource, _ := strings.Cut(resource, "/")
	if subresource != "" && subresource != wildcard {
		return ""
	}
	return name
}

func (r resourceRule) coversResource(kind object.Kind, kinds *cluster.Kinds) bool {
	return slices.ContainsFunc(r.Resources, func(resource string) bool {
		name := plural(resource)
		return name == wildcard || kinds.IsPlural(kind, name)
	})
}

func (r resourceRule) coversName(trigger *cluster.Resource) bool {
	if len(r.ResourceNames) == 0 || trigger.ID.Name != "" {
		return len(r.ResourceNames) == 0 || slices.Contains(r.ResourceNames, trigger.ID.Name)
	}
	prefix := object.String(trigger.Value(), "metadata", "generateName")
	return slices.ContainsFunc(r.ResourceNames, func(name string) bool { return strings.HasPrefix(prefix, name) })
}

func scopeOf(trigger *cluster.Resource) string {
	if trigger.ID.Namespace == "" {
		return clusterScope
	}
	return namespacedScope
}
