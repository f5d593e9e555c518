package cel

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// matches reports whether the constraints select the trigger. If not, the
// outcome is the rule's. It may have a warning either way.
func (m *matcher) matches(request *policy.Request) (outcome policy.Outcome, matches bool) {
	trigger, namespace := request.Trigger, request.Trigger.RequestNamespace()
	passes := func(r resourceRule) bool { return r.firstMismatch(request) == allCriteria }
	// why stays nil for a match. It is a function, as few requests ask for the reason.
	var why func() policy.Reason
	switch {
	case m.namespace != "" && namespace != m.namespace:
		why = func() policy.Reason { return policy.Because("the policy sees only its own namespace, %q", m.namespace) }
	case !slices.ContainsFunc(m.include, passes):
		why = func() policy.Reason { return m.nearestMismatch(request) }
	case slices.ContainsFunc(m.exclude, passes):
		why = func() policy.Reason {
			return policy.Excluded(m.owner, policy.Indexed(excludeField, slices.IndexFunc(m.exclude, passes)))
		}
	case m.objects != nil && !m.objects.Matches(trigger.Labels()):
		why = func() policy.Reason {
			return selectorMismatch(objectSelectorField, m.objects, "the trigger", trigger.Labels())
		}
	// Cluster-scoped objects other than Namespaces always pass.
	case m.namespaces != nil && namespace != "":
		set := trigger.Labels()
		if trigger.ID.Kind != object.Namespace {
			set = request.NamespaceLabels(namespace, m.owner, namespaceSelectorField, &outcome.Diagnostics)
		}
		if !m.namespaces.Matches(set) {
			why = func() policy.Reason {
				return selectorMismatch(namespaceSelectorField, m.namespaces, fmt.Sprintf("Namespace %q", namespace), set)
			}
		}
	}
	if why != nil && request.Explain {
		outcome.Reasons = []policy.Reason{why()}
	}
	return outcome, why == nil
}

func selectorMismatch(field policy.Field, selector labels.Selector, subject string, set labels.Set) policy.Reason {
	requirements, _ := selector.Requirements()
	unmet := requirements[slices.IndexFunc(requirements, func(r labels.Requirement) bool { return !r.Matches(set) })]
	wants := "%s wants " + policy.Verbatim(unmet.String())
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
	mismatches := lists.Map(m.include, func(r resourceRule) criterion { return r.firstMismatch(request) })
	nearest := slices.Index(mismatches, slices.Max(mismatches))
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
	}[mismatches[nearest]]
	field := policy.Field(policy.Indexed(includeField, nearest) + "." + mismatch.key)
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
