package cel

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

const (
	constraintsField       = "spec.matchConstraints"
	includeField           = constraintsField + ".resourceRules"
	excludeField           = constraintsField + ".excludeResourceRules"
	objectSelectorField    = constraintsField + ".objectSelector"
	namespaceSelectorField = constraintsField + ".namespaceSelector"

	wildcard        = "*"
	create          = policy.Operation
	clusterScope    = "Cluster"
	namespacedScope = "Namespaced"
)

// matcher is a policy's match constraints.
type matcher struct {
	owner *object.Object
	// namespace confines a namespaced policy.
	namespace        string
	include, exclude []resourceRule
	// A nil selector selects all.
	objects, namespaces labels.Selector
}

func (c compiler) matcher(spec constraintsSpec, namespace string) *matcher {
	if len(spec.ResourceRules) == 0 {
		c.required(includeField, "the policy matches nothing", "add a resource rule")
	}
	for i, r := range spec.ResourceRules {
		c.checkRule(r, policy.Indexed(includeField, i), true)
	}
	for i, r := range spec.ExcludeResourceRules {
		c.checkRule(r, policy.Indexed(excludeField, i), false)
	}
	return &matcher{
		owner: c.owner, namespace: namespace, include: spec.ResourceRules, exclude: spec.ExcludeResourceRules,
		objects:    c.selector(spec.ObjectSelector, objectSelectorField),
		namespaces: c.selector(spec.NamespaceSelector, namespaceSelectorField),
	}
}

// checkRule reports what could never match. An exclusion may be incomplete: it then excludes nothing.
func (c compiler) checkRule(r resourceRule, field string, complete bool) {
	for _, list := range []struct {
		key, example string
		items        []string
	}{
		{"apiGroups", `[""] for the core group`, r.APIGroups},
		{"apiVersions", "[v1]", r.APIVersions},
		{"resources", "[namespaces]", r.Resources},
		{"operations", "[CREATE]", r.Operations},
	} {
		if complete && len(list.items) == 0 {
			c.required(field+"."+list.key, "the rule lists no "+list.key+", so it matches nothing", "write, for example, "+list.example)
		}
		for i, item := range list.items {
			switch at := policy.Indexed(field+"."+list.key, i); {
			case list.key == "operations":
				c.oneOf(at, item, create, "UPDATE", "DELETE", "CONNECT", wildcard)
			case slices.ContainsFunc(strings.Split(item, "/"), func(part string) bool { return part != wildcard && object.IsGlob(part) }):
				c.errorf(at, "%q matches nothing, as the only wildcard is a * that stands alone", item).Curef(`list the names, or write "*"`)
			case list.key == "resources" && item != strings.ToLower(item):
				c.errorf(at, "%q matches nothing", item).Curef("write the resource's plural in lower case, as kubectl api-resources lists it")
			}
		}
	}
	if r.Scope != "" {
		c.oneOf(field+".scope", r.Scope, clusterScope, namespacedScope, wildcard)
	}
}

func (c compiler) selector(spec policy.Selector, field string) labels.Selector {
	selector, errs := spec.Exact(field + ".")
	c.Diagnostics = append(c.Diagnostics, c.owner.Locate(errs)...)
	if selector.Empty() {
		return nil
	}
	return selector
}

func (m *matcher) filters(kinds *cluster.Kinds) []cluster.TriggerFilter {
	var filters []cluster.TriggerFilter
	for _, r := range m.include {
		if !includes(r.Operations, create) {
			continue
		}
		filter := cluster.TriggerFilter{
			Kind:   func(kind object.Kind) bool { return includes(r.APIGroups, kind.Group) && r.coversResource(kind, kinds) },
			Labels: m.objects, NamespaceLabels: m.namespaces,
		}
		if len(r.ResourceNames) > 0 {
			// "" finds the objects that have only a generateName.
			filter.Names = append(slices.Clip(r.ResourceNames), "")
		}
		if m.namespace != "" {
			filter.Namespaces = []string{m.namespace}
		}
		filters = append(filters, filter)
	}
	return filters
}

func (m *matcher) waitsFor() []string {
	var resources []string
	for _, r := range m.include {
		for _, resource := range r.Resources {
			if includes(r.Operations, create) && !slices.Contains(resources, resource) {
				resources = append(resources, resource)
			}
		}
	}
	return resources
}

// neverFires says why no CREATE of an object can match, or is "".
func (m *matcher) neverFires() string {
	if resources := m.waitsFor(); len(resources) > 0 {
		if slices.ContainsFunc(resources, func(resource string) bool { return plural(resource) != "" }) {
			return ""
		}
		return "it fires only on subresources: " + strings.Join(resources, ", ")
	}
	var operations []string
	for _, r := range m.include {
		operations = append(operations, r.Operations...)
	}
	if len(operations) == 0 {
		return ""
	}
	slices.Sort(operations)
	return "it fires only on " + strings.Join(slices.Compact(operations), " and ")
}
