package expand

import (
	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// WhyNoTrigger says why no rule fires on a resource, or is "".
func WhyNoTrigger(r *cluster.Resource, c *config.Config) string {
	switch o := r.Object; {
	case o.Tooling() || r.ID.Kind.IsPolicy() || r.ID.Kind.IsException():
		return "policies and the configuration of tools never trigger"
	case o.Origin.Role != object.Item && o.Origin.Role != object.FromTriggers:
		return "it comes from policies or context, so it is only looked up"
	case o.Skipped():
		return "it has the annotation " + object.SkipAnnotation
	case o.Local() && r.ID.Kind != object.Namespace:
		return "it is local config, so it is only looked up"
	case c.Ignores(r.RequestNamespace()):
		return "its namespace is in ignoreNamespaces"
	}
	return ""
}
