package apicall

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

var globalContextEntry = object.Kind{Group: "kyverno.io", Name: "GlobalContextEntry"}

// GlobalContext returns the value of a GlobalContextEntry or, unless
// projection is "", of one of its projections. found is false if the input has
// no such entry. An error is a *diag.Diagnostic, or wraps one of this package's
// or of package jmespath, and may quote a Secret's value. view applies to a
// kubernetesResource as a whole; all else has passed through JSON or JMESPath,
// and so holds floats.
func GlobalContext(r *policy.Request, name, projection string, view View) (value any, found bool, err error) {
	entry, err := r.Get(globalContextEntry, "", name)
	if entry == nil {
		return nil, false, err
	}
	spec := object.Map(entry.Value(), "spec")
	if projection != "" {
		view = (*cluster.Resource).Floats
	}
	if value, err = fetch(r, spec, view); err == nil && projection != "" {
		value, err = project(value, object.List(spec, "projections"), projection)
	}
	if err != nil {
		return nil, true, withPrefix(entry.Object.Describe(), err)
	}
	return value, true, nil
}

func fetch(r *policy.Request, spec map[string]any, view View) (any, error) {
	if resource := object.Map(spec, "kubernetesResource"); resource != nil {
		kind, _ := r.Cluster.KindFor(object.String(resource, "group"), object.String(resource, "resource"))
		return Path{Namespace: object.String(resource, "namespace"), fields: fields.Everything()}.items(r, kind, view), nil
	}
	call := object.Map(spec, "apiCall")
	switch method := object.String(call, "method"); {
	case call == nil:
		return nil, diag.Errorf("spec has no source").Curef("add kubernetesResource or apiCall")
	case call["service"] != nil:
		return nil, &OfflineError{"a call to a service"}
	case method != "" && !strings.EqualFold(method, "GET"):
		return nil, &OfflineError{"a POST"}
	}
	path, err := Parse(object.String(call, "urlPath"))
	if err != nil {
		return nil, err
	}
	return path.Get(r)
}

func project(value any, projections []any, name string) (any, error) {
	names := lists.Map(projections, func(projection any) string { return object.String(projection, "name") })
	i := slices.Index(names, name)
	switch {
	case len(names) == 0:
		return nil, diag.Errorf("it has no projection %q", name).Curef("add it to spec.projections")
	case i < 0:
		return nil, diag.Errorf("it has no projection %q", name).Suggest(name, names)
	}
	expression, err := jmespath.Compile(object.String(projections[i], "jmesPath"))
	if err == nil {
		value, err = expression.Search(value)
	}
	if err != nil {
		return nil, withPrefix(fmt.Sprintf("projection %q", name), err)
	}
	return value, nil
}

// withPrefix keeps a diagnostic's cure apart, and any other error's type.
func withPrefix(prefix string, err error) error {
	if d, is := errors.AsType[*diag.Diagnostic](err); is {
		return d.Prefixf("%s: ", prefix)
	}
	return fmt.Errorf("%s: %w", prefix, err)
}
