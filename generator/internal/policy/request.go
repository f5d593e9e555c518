package policy

import (
	"k8s.io/apimachinery/pkg/labels"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Request is the admission request that one rule sees for one trigger. Look-ups
// go through it, so that it knows when a value could be a Secret's.
type Request struct {
	Trigger *cluster.Resource
	// Cluster is for kinds and plurals. Use Get and List for objects.
	Cluster *cluster.Cluster
	// Explain asks for the Outcome's Reasons.
	Explain bool
	// PassedLimit is set by a rule that ran into a limit. That is slow, so the
	// rule is not tried on the triggers after this one.
	PassedLimit bool

	secrets []*cluster.Resource
}

// Get returns one object, or nil.
func (r *Request) Get(kind object.Kind, namespace, name string) (*cluster.Resource, error) {
	found, err := r.Cluster.Get(kind, namespace, name)
	if found != nil && redact.IsSecret(kind) {
		r.secrets = append(r.secrets, found)
	}
	return found, err
}

// List returns objects in namespace and name order. The namespace "" is all of
// them, and a nil selector selects all. Callers must not change the list.
func (r *Request) List(kind object.Kind, namespace string, selector labels.Selector) []*cluster.Resource {
	found := r.Cluster.List(kind, namespace, selector)
	if redact.IsSecret(kind) {
		r.secrets = append(r.secrets, found...)
	}
	return found
}

// SecretsRead returns the Secrets that were looked up.
func (r *Request) SecretsRead() []*cluster.Resource { return r.secrets }

// NamespaceLabels returns the labels that a namespaceSelector at a field of a
// policy tests. A Namespace that is not in the input has only its name label,
// and adds to the warnings.
func (r *Request) NamespaceLabels(namespace string, policy *object.Object, field string, warnings *diag.List) labels.Set {
	if found := r.Cluster.All(object.Namespace, "", namespace); len(found) > 0 {
		return found[0].Labels()
	}
	warnings.Add(policy.Place(field).Warnf(diag.NamespaceLabels, "Namespace %q is not in the input", namespace)).
		Curef("add it, or list it with its labels in assumeNamespaces; till then the selector sees only its name label")
	return labels.Set{cluster.NameLabel: namespace}
}

// Taint says whether a value computed so far could hold a Secret's.
func (r *Request) Taint() redact.Taint {
	if len(r.secrets) > 0 {
		return redact.ReadSecret
	}
	return redact.Reading(r.Trigger.ID.Kind)
}
