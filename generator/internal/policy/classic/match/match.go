package match

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

type filter struct {
	field                   string
	spec                    Resources
	kinds                   []kindPattern
	names                   []string
	annotations             []globPair
	labels, namespaceLabels *selector
	// Each of these keeps the filter from ever holding.
	empty, otherOperations, needsUser bool
}

// Result is a block's answer for one trigger.
type Result struct {
	Holds bool
	// Reasons name the filters that exclude the trigger, or the criteria that do
	// not hold. They are set only if the request asks to explain.
	Reasons  []policy.Reason
	Warnings diag.List
}

// Test reports whether the block selects the request's trigger.
func (b *Block) Test(r *policy.Request) Result {
	result := Result{Holds: b.needsAll || (len(b.filters) == 0 && b.use == ForException)}
	for _, f := range b.filters {
		holds, why := b.testFilter(f, r, &result.Warnings)
		decisive := holds != b.needsAll
		if decisive {
			result.Holds, result.Reasons = holds, nil
		}
		if r.Explain && !holds {
			result.Reasons = append(result.Reasons, why)
		} else if r.Explain && b.use == ForExclude {
			result.Reasons = append(result.Reasons, policy.Excluded(b.owner, f.field))
		}
		if decisive {
			break
		}
	}
	return result
}

// testFilter reports whether a filter holds, and if not, which criterion is the first that does not.
func (b *Block) testFilter(f *filter, r *policy.Request, warnings *diag.List) (holds bool, why policy.Reason) {
	trigger := r.Trigger
	switch {
	case f.empty:
		return false, policy.Because("%s is empty", policy.Field(f.field))
	case !f.hasKind(trigger):
		return false, differs(r, f, "kinds", f.spec.Kinds, trigger.APIVersion+"/"+trigger.ID.Kind.Name)
	case f.otherOperations:
		return false, differs(r, f, "operations", f.spec.Operations, policy.Operation)
	case f.needsUser:
		return false, policy.Because("%s needs a requesting user", policy.Field(f.field))
	case f.spec.Name != "" && !object.Glob(f.spec.Name, nameOf(trigger)):
		return false, differs(r, f, "name", f.spec.Name, nameOf(trigger))
	case !anyGlob(f.names, nameOf(trigger)):
		return false, differs(r, f, "names", f.names, nameOf(trigger))
	case !anyGlob(f.spec.Namespaces, trigger.RequestNamespace()):
		return false, differs(r, f, "namespaces", f.spec.Namespaces, trigger.RequestNamespace())
	}
	for _, wanted := range f.annotations {
		if !holdsIn(wanted, object.Map(trigger.Value(), "metadata", "annotations")) {
			if r.Explain {
				// The trigger's are not quoted: an annotation can hold a whole Secret.
				why = policy.Because("%s wants %s, and finds none that fits", f.criterion("annotations"), quote(wanted))
			}
			return false, why
		}
	}
	switch {
	case f.labels != nil && !f.labels.matches(trigger.Labels()):
		return false, differs(r, f, "selector", f.labels, trigger.Labels())
	case f.namespaceLabels == nil, trigger.ID.Kind == object.Namespace && b.use == ForException:
		return true, why
	case trigger.ID.Kind == object.Namespace:
		return false, policy.Because("%s never selects a Namespace itself; use selector", f.criterion("namespaceSelector"))
	}
	// This comes last, so that a missing Namespace draws a warning only where it decides.
	var set labels.Set
	if trigger.ID.Namespace != "" {
		set = r.NamespaceLabels(trigger.ID.Namespace, b.owner, string(f.criterion("namespaceSelector")), warnings)
	}
	return f.namespaceLabels.matches(set), differs(r, f, "namespaceSelector", f.namespaceLabels, set)
}

// differs is the reason for a criterion that does not hold. It is generic so
// that its values are boxed only for a request that asks to explain.
func differs[W, F any](r *policy.Request, f *filter, key string, wanted W, found F) policy.Reason {
	if !r.Explain {
		return policy.Reason{}
	}
	return policy.Because("%s wants %s, and finds %s", f.criterion(key), quote(wanted), quote(found))
}

func (f *filter) criterion(key string) policy.Field {
	return policy.Field(f.field + ".resources." + key)
}

// quote spells a selector or a set of labels as kubectl takes it, and all else as JSON.
func quote(value any) string {
	if stringer, is := value.(fmt.Stringer); is {
		value = stringer.String()
	}
	return redact.Untainted.Quote(value)
}

func (f *filter) hasKind(trigger *cluster.Resource) bool {
	_, version := object.SplitAPIVersion(trigger.APIVersion)
	return len(f.kinds) == 0 || slices.ContainsFunc(f.kinds, func(p kindPattern) bool {
		return p.admits(trigger.ID.Kind) && object.Glob(p.version, version)
	})
}

func nameOf(trigger *cluster.Resource) string {
	if trigger.ID.Name != "" {
		return trigger.ID.Name
	}
	return object.String(trigger.Value(), "metadata", "generateName")
}

// anyGlob reports whether one of the patterns matches, or there are none.
func anyGlob(patterns []string, text string) bool {
	return len(patterns) == 0 || slices.ContainsFunc(patterns, func(pattern string) bool { return object.Glob(pattern, text) })
}
