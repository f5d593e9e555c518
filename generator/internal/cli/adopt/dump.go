package adopt

import (
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// The labels by which Kyverno finds what it generated.
const (
	kyvernoPrefix  = "generate.kyverno.io/"
	policyLabel    = kyvernoPrefix + "policy-name"
	namespaceLabel = kyvernoPrefix + "policy-namespace"
	ruleLabel      = kyvernoPrefix + "rule-name"
	managedByLabel = "app.kubernetes.io/managed-by"
)

// kyvernoLabels is what those labels say of an object. Only ClusterPolicy and
// Policy write a rule, and only Policy is sure to write its namespace.
type kyvernoLabels struct{ namespace, policy, rule string }

func label(o *object.Object, key string) string {
	return object.Text(object.Get(o.Value, "metadata", "labels", key))
}

func labelsOf(o *object.Object) kyvernoLabels {
	return kyvernoLabels{label(o, namespaceLabel), label(o, policyLabel), label(o, ruleLabel)}
}

func (l kyvernoLabels) present() bool { return l.policy != "" }

func (l kyvernoLabels) policyID() object.ID {
	// The labels do not tell the scope of this family.
	id := object.ID{Kind: object.Kind{Name: "[Namespaced]GeneratingPolicy"}, Namespace: l.namespace, Name: l.policy}
	if l.rule != "" && l.namespace != "" {
		id.Kind = object.NamespacedPolicy
	} else if l.rule != "" {
		id.Kind = object.ClusterPolicy
	}
	return id
}

// String leaves the namespace out: it is the object's own.
func (l kyvernoLabels) String() string {
	if l.rule == "" {
		return "policy " + word(l.policy)
	}
	return "policy " + word(l.policy) + " rule " + word(l.rule)
}

// readDump indexes a dump as the render is indexed. Of dumps that were joined, the last one counts.
func (r *Report) readDump(name string, dump []*object.Object) (live map[object.ID]*object.Object, errs diag.List) {
	live = make(map[object.ID]*object.Object, len(dump))
	cure := "make the dump with: " + r.dumpCommand()
	for _, o := range dump {
		id, _ := r.rendered.kinds.Locate(o.ID)
		live[id] = o
		if labelsOf(o).present() && (!isValidKind(o.ID.Kind) || o.ID.Name == "") {
			errs.Add(o.Place("").Errorf("has a kind or a name that no cluster holds").Curef("%s", cure))
		}
	}
	if len(dump) == 0 {
		errs.Add(diag.InFile(name, 0).Errorf("holds no object").Curef("check kubectl's context, and %s", cure))
	} else if !slices.ContainsFunc(dump, func(o *object.Object) bool { return labelsOf(o).present() }) {
		errs.Add(diag.InFile(name, 0).Errorf("holds no object with the label %s, so none that Kyverno generated", policyLabel).
			Curef("unless they are handed over already, %s", cure))
	}
	return live, errs
}

func (r *Report) dumpCommand() string {
	kinds := "KINDS"
	if len(r.policies.kinds) > 0 {
		kinds = r.resources(r.policies.kinds)
	}
	return "kubectl get " + kinds + " -A -l " + policyLabel + " -o yaml"
}

// isValidKind keeps out of commands what kubectl would take for a flag or a list.
func isValidKind(kind object.Kind) bool {
	return len(validation.IsDNS1123Subdomain(strings.ToLower(kind.String()))) == 0
}

// resources spells kinds as one argument of kubectl.
func (r *Report) resources(kinds sets.Set[object.Kind]) string {
	return quote(strings.Join(lists.Map(slices.SortedFunc(maps.Keys(kinds), object.Kind.Compare), r.resource), ","))
}

// resource guesses no plural: kubectl also takes the kind itself.
func (r *Report) resource(kind object.Kind) string {
	if kinds := r.rendered.kinds; kinds.Scope(kind) != cluster.Unknown {
		if plural := (object.Kind{Group: kind.Group, Name: kinds.Plural(kind)}); isValidKind(plural) {
			return plural.String()
		}
	}
	return strings.ToLower(kind.String())
}

// inheritsLabels reports whether a controller created an object for a generated
// one and copied the labels, as for a Service's EndpointSlices.
func inheritsLabels(o *object.Object, live map[object.ID]*object.Object) bool {
	var parents []object.ID
	if o.ID.Kind == (object.Kind{Name: "Endpoints"}) {
		service := object.ID{Kind: object.Kind{Name: "Service"}, Namespace: o.ID.Namespace, Name: o.ID.Name}
		if live[service] != nil && len(object.Map(live[service].Value, "spec", "selector")) > 0 {
			parents = append(parents, service)
		}
	}
	for _, owner := range object.List(o.Value, "metadata", "ownerReferences") {
		if object.Get(owner, "controller") == true {
			kind := object.KindOf(object.String(owner, "apiVersion"), object.String(owner, "kind"))
			parents = append(parents, object.ID{Kind: kind, Namespace: o.ID.Namespace, Name: object.String(owner, "name")})
		}
	}
	return slices.ContainsFunc(parents, func(id object.ID) bool {
		parent := live[id]
		return parent != nil && parent != o && !slices.ContainsFunc([]string{policyLabel, ruleLabel, kyvernoPrefix + "trigger-uid"},
			func(key string) bool { return label(o, key) != label(parent, key) })
	})
}
