package apicall

import (
	"cmp"
	"errors"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

// ErrNotFound is the API server's 404. Its text has no cure: callers add
// that of Diagnostic.NeedsSource.
var ErrNotFound = errors.New("the input holds no such object")

// OfflineError reports a request that no list of objects can answer. Its text
// has no cure: callers add that of Diagnostic.NeedsCluster.
type OfflineError struct {
	// What is the kind of request: "a subresource".
	What string
}

func (e *OfflineError) Error() string { return "only a cluster can answer " + e.What }

// Get answers a GET of the path, with numbers as in Resource.Floats. Callers
// must not change the result.
func (p Path) Get(r *policy.Request) (any, error) {
	kind, known := r.Cluster.KindFor(p.Group, p.Plural)
	scope := r.Cluster.Scope(kind)
	switch {
	// A custom kind that has no objects here may well be served there, so its list is empty.
	case !known && (p.Name != "" || p.Group == ""),
		scope == cluster.ClusterScoped && p.Namespace != "",
		scope == cluster.Namespaced && p.Namespace == "" && p.Name != "":
		return nil, ErrNotFound
	case p.Name == "":
		return map[string]any{
			"apiVersion": schema.GroupVersion{Group: p.Group, Version: p.Version}.String(),
			"kind":       kind.Name + "List",
			"metadata":   map[string]any{"resourceVersion": ""},
			"items":      p.items(r, kind, (*cluster.Resource).Floats),
		}, nil
	}
	found, err := r.Get(kind, p.Namespace, p.Name)
	if found == nil {
		return nil, cmp.Or(err, ErrNotFound)
	}
	return found.Floats(), nil
}

// View gives a resource in the form that a language needs: Resource.Value or Resource.Floats.
type View func(*cluster.Resource) map[string]any

func (p Path) items(r *policy.Request, kind object.Kind, view View) []any {
	namespace := p.Namespace
	if namespace == "" {
		namespace, _ = p.fields.RequiresExactMatch("metadata.namespace")
	}
	items := []any{}
	for _, found := range r.List(kind, namespace, p.labels) {
		if !p.fields.Matches(fieldsOf{found}) {
			continue
		}
		if items = append(items, view(found)); len(items) == p.limit {
			break
		}
	}
	return items
}

// fieldsOf lets a field selector test any field of a resource.
type fieldsOf struct{ resource *cluster.Resource }

func (f fieldsOf) Has(field string) bool { return f.Get(field) != "" }

func (f fieldsOf) Get(field string) string {
	if field == "metadata.name" {
		return f.resource.ID.Name
	}
	return object.Text(object.Get(f.resource.Value(), strings.Split(field, ".")...))
}
