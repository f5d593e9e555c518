package cluster

import (
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// TriggerFilter describes resources that a rule might match, so that indexes can
// find them. It may describe too many, never too few: the rule decides.
type TriggerFilter struct {
	// Kind selects kinds, whatever their version.
	Kind func(object.Kind) bool
	// Names and Namespaces are exact, and empty for any. A Namespace counts as
	// lying in itself.
	Names, Namespaces []string
	// Labels selects by the resource's labels and NamespaceLabels by those of
	// its Namespace, as in Namespaces. nil selects all.
	Labels, NamespaceLabels labels.Selector
}

// Triggers returns the triggers that pass one of the filters, each once, sorted.
// With wide set it returns all of the filters' kinds, to tell why they do
// not match.
func (c *Cluster) Triggers(filters []TriggerFilter, wide bool) []*Resource {
	var found []*Resource
	for _, filter := range filters {
		for _, kind := range c.present {
			switch {
			case !filter.Kind(kind):
			case wide:
				found = append(found, c.byKind[kind].all()...)
			default:
				found = append(found, c.candidates(kind, filter)...)
			}
		}
	}
	seen := make(map[*Resource]bool, len(found))
	found = slices.DeleteFunc(found, func(r *Resource) bool {
		repeated := seen[r]
		seen[r] = true
		return repeated || !r.Triggers
	})
	slices.SortStableFunc(found, Compare)
	return found
}

func (c *Cluster) candidates(kind object.Kind, filter TriggerFilter) []*Resource {
	x := c.byKind[kind]
	found := x.narrowest(filter.Names, filter.Namespaces, filter.Labels)
	if len(requiredLabels(filter.NamespaceLabels)) == 0 {
		return found
	}
	var inSelected []*Resource
	for _, namespace := range c.byKind[object.Namespace].narrowest(nil, nil, filter.NamespaceLabels) {
		inSelected = append(inSelected, x.find(byNamespace, key{namespace.ID.Name})...)
	}
	// The rule itself has to judge what has no Namespace to be selected by.
	inSelected = append(inSelected, x.withoutNamespace.get(func() []*Resource {
		return slices.DeleteFunc(slices.Clone(x.all()), func(r *Resource) bool {
			return len(c.byKind[object.Namespace].find(byName, key{r.RequestNamespace()})) > 0
		})
	})...)
	if len(inSelected) < len(found) {
		return inSelected
	}
	return found
}
