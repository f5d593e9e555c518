package classic

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/object/decode"
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/policy/classic/match"
	"github.com/pregen-dev/pregen/generator/internal/policy/classic/template"
)

type clone struct {
	field           string
	name, namespace *pattern
}

func (ev *evaluation) copyOne(c *clone, id identity, targets []policy.Target) ([]policy.Target, error) {
	name, nameErr := ev.expandName(c.name)
	namespace, err := ev.expandString(c.namespace)
	if err = cmp.Or(nameErr, err, ev.confine(namespace, c.field+".namespace")); err != nil {
		return targets, err
	}
	if name.value == id.name.value && namespace.value == id.namespace.value {
		return targets, nil
	}
	kind := id.objectKind()
	if namespace.value == "" && ev.request.Cluster.Scope(kind) == cluster.Namespaced {
		return targets, errorf(c.field+".namespace", "is empty, but a %s lies in a namespace", kind.Name).Curef("name the source's")
	}
	name.taint = cmp.Or(name.taint, id.kind.taint)
	source, err := ev.get(kind, namespace, name, "the clone source", c.field)
	if err != nil {
		return targets, err
	}
	if source.ID.Name == id.name.value && source.ID.Namespace == id.namespace.value {
		// The rule knows it by a name from before kustomize moved it here.
		return targets, nil
	}
	value := withIdentity(source.Value(), id.apiVersion.value, id.name.value, id.namespace.value)
	return append(targets, policy.Target{Value: value, Field: c.field}), nil
}

type cloneList struct {
	field     string
	namespace *pattern
	kinds     []*pattern
	// selector is set if it is constant, and else computedSelector, if there is one.
	selector         labels.Selector
	computedSelector *pattern
}

func (b block) cloneList() *cloneList {
	l := &cloneList{field: b.field + ".cloneList", namespace: b.at("cloneList", "namespace")}
	for i, kind := range object.List(b.fields, "cloneList", "kinds") {
		field := policy.Indexed(l.field+".kinds", i)
		l.kinds = append(l.kinds, template.Compile(kind, field, b.compiler))
		if text := object.Text(kind); !strings.Contains(text, "{{") {
			if _, err := parseListedKind(text, b.known, field); err != nil {
				withCureOf(err, b.errorOnce(field, "%v", err.Cause))
			}
		}
	}
	b.require(len(l.kinds) > 0, l.field, "kinds")
	if selector := b.at("cloneList", "selector"); selector != nil {
		value, constant := selector.Constant()
		var err *diag.Diagnostic
		if !constant {
			l.computedSelector = selector
		} else if l.selector, err = exactSelector(value); err != nil {
			withCureOf(err, b.errorOnce(selector.Field, "is no valid label selector: %v", err.Cause))
		}
	}
	return l
}

func exactSelector(value any) (labels.Selector, *diag.Diagnostic) {
	var spec policy.Selector
	errs := decode.Strict(value, &spec, "")
	selector, invalid := spec.Exact("")
	if errs = append(errs, invalid...); len(errs) > 0 {
		return nil, errs[0].Prefixf("%s ", errs[0].Place.Field)
	}
	return selector, nil
}

// parseListedKind reads Kind, version/Kind or group/version/Kind. An omitted group is "*".
func parseListedKind(text string, known []object.Kind, field string) (object.Kind, *diag.Diagnostic) {
	parts := strings.Split(text, "/")
	kind := object.Kind{Group: "*", Name: parts[len(parts)-1]}
	if len(parts) > 3 || kind.Name == "" || object.IsGlob(kind.Name) {
		return kind, errorf(field, "names no one kind").Curef("write Kind, version/Kind or group/version/Kind")
	}
	if len(parts) == 3 {
		kind.Group = parts[0]
	}
	// A typo here would quietly copy nothing. One of case or number is no custom kind.
	if nearest, certain := match.NearestKind(kind, known); certain || (kind.Group == "*" && nearest != "" &&
		(len(parts) == 2 || strings.EqualFold(strings.TrimSuffix(kind.Name, "s"), nearest))) {
		d := errorf(field, "names no known kind").Curef("did you mean %q? A custom kind needs its group/version/Kind", nearest)
		d.Suggestion = nearest
		return kind, d
	}
	return kind, nil
}

// listedKind returns the kind that an entry of kinds names. Without a group, the core one comes first.
func (ev *evaluation) listedKind(p *pattern) (object.Kind, error) {
	text, err := ev.expandName(p)
	if err != nil {
		return object.Kind{}, err
	}
	kind, invalid := parseListedKind(text.value, nil, p.Field)
	if invalid != nil {
		return kind, invalid
	}
	if kind.Group == "*" {
		present := ev.request.Cluster.Present()
		kind.Group = ""
		if i := slices.IndexFunc(present, func(k object.Kind) bool { return k.Name == kind.Name }); i >= 0 && ev.request.Cluster.Scope(kind) == cluster.Unknown {
			kind = present[i]
		}
	}
	return kind, ev.confineKind(kind, p.Field)
}

func (ev *evaluation) copyList(l *cloneList, into string, targets []policy.Target) ([]policy.Target, error) {
	namespace, err := ev.expandString(l.namespace)
	if err = cmp.Or(err, ev.confine(namespace, l.field+".namespace")); err != nil {
		return targets, err
	}
	selector, err := ev.selector(l)
	if err != nil {
		return targets, err
	}
	for _, listed := range l.kinds {
		kind, err := ev.listedKind(listed)
		switch scope := ev.request.Cluster.Scope(kind); {
		case err != nil:
			return targets, err
		case scope == cluster.ClusterScoped:
			// The copy would be the source itself.
			continue
		case scope == cluster.Namespaced && namespace.value == "":
			return targets, errorf(l.field+".namespace", "is empty, but a %s lies in a namespace", kind.Name).Curef("name the sources'")
		case namespace.value == into:
			continue
		}
		for _, source := range ev.request.List(kind, namespace.value, selector) {
			if source.ID.Namespace != into {
				value := withIdentity(source.Value(), source.APIVersion, source.ID.Name, into)
				targets = append(targets, policy.Target{Value: value, Field: l.field})
			}
		}
	}
	return targets, nil
}

func (ev *evaluation) selector(l *cloneList) (labels.Selector, error) {
	if l.computedSelector == nil {
		return l.selector, nil
	}
	got, err := ev.expand(l.computedSelector)
	if err != nil {
		return nil, err
	}
	selector, invalid := exactSelector(got.value)
	if invalid != nil {
		inner := ev.redacted(invalid)
		return nil, withCureOf(inner, errorf(l.computedSelector.Field, "comes out as no valid label selector: %s", inner.Cause).Curef("check its variables"))
	}
	return selector, nil
}
