package cel

import (
	"errors"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/lang/celexpr"
	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy/apicall"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// Plural answers resource.ToGVR.
func (e *evaluation) Plural(kind object.Kind) string { return e.request.Cluster.Plural(kind) }

// Get is resource.Get.
func (e *evaluation) Get(resource celexpr.GVR, namespace, name string) any {
	kind, known, err := e.kindOf(resource, namespace)
	switch {
	case err != nil:
		return celexpr.Missing(err)
	case namespace == "" && e.request.Cluster.Scope(kind) == cluster.Namespaced:
		return celexpr.Missing(diag.Errorf("a %s lies in a namespace, so resource.Get finds none without one", kind.Name).Curef("name it"))
	case !known:
		kind.Name = e.QuoteName(resource.Plural)
	default:
		found, err := e.request.Get(kind, namespace, name)
		if err != nil {
			// It names objects of the input, and no value.
			e.Abort(diag.From(err))
		}
		if found != nil {
			return found.Value()
		}
	}
	return celexpr.Missing(notInInput(object.ID{Kind: kind, Namespace: e.QuoteName(namespace), Name: e.QuoteName(name)}.String()))
}

// List is resource.List.
func (e *evaluation) List(resource celexpr.GVR, namespace string, set map[string]string) (string, []any, error) {
	kind, _, err := e.kindOf(resource, namespace)
	if err != nil {
		return "", nil, err
	}
	found := e.request.List(kind, namespace, labels.SelectorFromValidatedSet(set))
	return kind.Name, lists.Map(found, func(r *cluster.Resource) any { return r.Value() }), nil
}

// kindOf returns the kind to look for in a namespace. A custom kind of which
// the input shows nothing is not known, and no error.
func (e *evaluation) kindOf(resource celexpr.GVR, namespace string) (kind object.Kind, known bool, err *diag.Diagnostic) {
	group, _ := object.SplitAPIVersion(resource.APIVersion)
	switch kind, known = e.request.Cluster.KindFor(group, resource.Plural); {
	case !known && group == "":
		err = e.unknownPlural(resource.Plural)
	case namespace != "" && e.request.Cluster.Scope(kind) == cluster.ClusterScoped:
		cure := `pass "" as the namespace`
		if e.Namespace != "" {
			cure = "use a GeneratingPolicy"
		}
		err = diag.Errorf("a %s is cluster-scoped, so none is found in a namespace", kind.Name).Curef("%s", cure)
	}
	return kind, known, err
}

func (e *evaluation) unknownPlural(plural string) *diag.Diagnostic {
	var plurals []string
	for _, kind := range e.request.Cluster.Known() {
		if kind.Group == "" {
			plurals = append(plurals, e.Plural(kind))
		}
	}
	e.Spend(celexpr.LookupCost * len(plurals))
	err := diag.Errorf("the core group has no resource %q", e.QuoteName(plural))
	// A suggestion would give a hidden name away.
	if e.QuoteName(plural) == plural && diag.Nearest(plural, plurals) != "" {
		return err.Suggest(plural, plurals)
	}
	return err.Curef("write a plural in lower case, with its group in the apiVersion")
}

// GlobalContext is globalContext.Get.
func (e *evaluation) GlobalContext(name, projection string) (any, error) {
	value, found, err := apicall.GlobalContext(e.request, name, projection, (*cluster.Resource).Value)
	entry := "GlobalContextEntry/" + e.QuoteName(name)
	if offline, is := errors.AsType[*apicall.OfflineError](err); is {
		e.Abort(diag.Errorf("%s: %v", entry, offline).NeedsCluster())
	}
	if offline, is := errors.AsType[*jmespath.OfflineError](err); is {
		e.Abort(diag.Errorf("%s: %v", entry, offline).NeedsCluster())
	}
	switch {
	case errors.Is(err, apicall.ErrNotFound):
		return nil, notInInput("the object that " + entry + " fetches")
	case err != nil:
		return nil, e.FromJMESPath(err)
	case !found:
		return celexpr.Missing(notInInput(entry)), nil
	}
	return value, nil
}

func notInInput(what string) *diag.Diagnostic {
	return diag.Errorf("%s is not in the input", what).NeedsSource()
}
