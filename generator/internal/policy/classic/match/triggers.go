package match

import (
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// TriggerFilters cover every trigger that the block can select.
func (b *Block) TriggerFilters() []cluster.TriggerFilter {
	if b.needsAll {
		return []cluster.TriggerFilter{intersection(b.filters...)}
	}
	return lists.Map(b.filters, func(f *filter) cluster.TriggerFilter { return intersection(f) })
}

// intersection describes what all of the filters select. Any one filter's criterion will do for that.
func intersection(filters ...*filter) cluster.TriggerFilter {
	all := cluster.TriggerFilter{Kind: func(kind object.Kind) bool {
		return !slices.ContainsFunc(filters, func(f *filter) bool {
			return len(f.kinds) > 0 && !slices.ContainsFunc(f.kinds, func(p kindPattern) bool { return p.admits(kind) })
		})
	}}
	for _, f := range filters {
		if areExact(f.names) {
			// An object without a name is matched by its generateName.
			all.Names = append(slices.Clip(f.names), "")
		}
		if areExact(f.spec.Namespaces) {
			all.Namespaces = f.spec.Namespaces
		}
		// An index can use only the part of a selector that has no globs.
		if all.Labels == nil && f.labels != nil {
			all.Labels = f.labels.exact
		}
		if all.NamespaceLabels == nil && f.namespaceLabels != nil {
			all.NamespaceLabels = f.namespaceLabels.exact
		}
	}
	return all
}

func areExact(patterns []string) bool {
	return len(patterns) > 0 && !slices.ContainsFunc(patterns, object.IsGlob)
}

// NeverFires says why a match block selects no CREATE, or an exclude block every one; else it is "".
func (b *Block) NeverFires() string {
	if b.use == ForExclude {
		excludesAll := func(f *filter) bool {
			return !f.otherOperations && !f.needsUser && !f.empty && f.spec.onlyOperations()
		}
		if slices.ContainsFunc(b.filters, excludesAll) && (!b.needsAll || len(b.filters) == 1) {
			return "it excludes CREATE"
		}
		return ""
	}
	var reasons []string
	for _, f := range b.filters {
		switch reason := f.never(); {
		case reason == "" && !b.needsAll:
			return ""
		case reason != "" && !slices.Contains(reasons, reason):
			reasons = append(reasons, reason)
		}
	}
	if len(reasons) == 0 {
		return ""
	}
	return "it fires only on " + strings.Join(reasons, " or ")
}

// never says what the filter selects in place of a CREATE of an object, or is "".
func (f *filter) never() string {
	switch {
	case f.otherOperations:
		return strings.Join(f.spec.Operations, " or ")
	case len(f.kinds) > 0 && !slices.ContainsFunc(f.kinds, kindPattern.namesObjects):
		return "what Kyverno reads as a subresource (" + strings.Join(f.spec.Kinds, ", ") + ")"
	}
	return ""
}

func (r Resources) onlyOperations() bool {
	r.Operations = nil
	return Filter{Resources: r}.isEmpty()
}
