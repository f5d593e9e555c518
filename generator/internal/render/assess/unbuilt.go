package assess

import (
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

// Unbuilt is an app whose objects are not, or not all, in the input.
type Unbuilt struct {
	Name string
	// Namespace is set for a chart's release, which is taken to keep to it.
	Namespace string
}

// hiding returns the apps in which triggers of a rule may lie.
func hiding(unbuilt []Unbuilt, rule *policy.Info) []Unbuilt {
	return slices.DeleteFunc(slices.Clone(unbuilt), func(app Unbuilt) bool {
		return !slices.ContainsFunc(rule.Filters, func(filter cluster.TriggerFilter) bool {
			return app.Namespace == "" || len(filter.Namespaces) == 0 || slices.Contains(filter.Namespaces, app.Namespace)
		})
	})
}
