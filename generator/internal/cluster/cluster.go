// Package cluster shows a run's objects as a cluster would: indexed, with
// plurals and scopes, and with stand-ins for what only a cluster has.
package cluster

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

// Cluster answers look-ups. It is immutable, and safe for concurrent use. A
// kind is found under any version, as a cluster would convert it.
type Cluster struct {
	*Kinds
	byKind  map[object.Kind]*kindIndex
	present []object.Kind
	byUID   lazy[map[string]*Resource]
}

// New indexes the resources, and adds a stand-in Pod for each workload.
func New(kinds *Kinds, resources []*Resource) *Cluster {
	ofKinds := map[object.Kind][]*Resource{object.Pod: nil}
	var workloads []*Resource
	for _, r := range resources {
		ofKinds[r.ID.Kind] = append(ofKinds[r.ID.Kind], r)
		if object.PodTemplatePath(r.ID.Kind) != nil {
			workloads = append(workloads, r)
		}
	}
	c := &Cluster{Kinds: kinds, byKind: map[object.Kind]*kindIndex{}}
	for kind, ofKind := range ofKinds {
		c.byKind[kind] = &kindIndex{load: func() []*Resource { return ofKind }}
	}
	c.byKind[object.Pod].load = func() []*Resource {
		standIns := slices.DeleteFunc(parallel.Map(workloads, standInPod), func(pod *Resource) bool { return pod == nil })
		return append(standIns, ofKinds[object.Pod]...)
	}
	c.present = slices.SortedFunc(maps.Keys(ofKinds), object.Kind.Compare)
	return c
}

// Present lists the kinds that there may be resources of, sorted.
func (c *Cluster) Present() []object.Kind { return c.present }

// KindFor returns the kind that a group serves under a plural.
func (c *Cluster) KindFor(group, plural string) (kind object.Kind, found bool) {
	if kind, found = c.byPlural[groupResource{group, plural}]; found {
		return kind, true
	}
	for _, kind := range c.present {
		if kind.Group == group && c.IsPlural(kind, plural) {
			return kind, true
		}
	}
	return object.Kind{}, false
}

// IsPlural reports whether a kind goes by a plural. Without a CRD to say, the
// other spellings that CRDs use count too.
func (k *Kinds) IsPlural(kind object.Kind, plural string) bool {
	if known, found := k.plurals[kind]; found {
		return plural == known
	}
	name := strings.ToLower(kind.Name)
	return plural == guessPlural(name) || plural == name+"s" || (plural == name && strings.HasSuffix(name, "s"))
}

// All returns the resources that have an identity or, if none has, that had
// it before kustomize renamed them.
func (c *Cluster) All(kind object.Kind, namespace, name string) []*Resource {
	x := c.byKind[kind]
	switch scope := c.Scope(kind); {
	case scope == ClusterScoped:
		namespace = ""
	case scope == Unknown && namespace == "":
		// The caller knows better than the guess: the kind is cluster-scoped.
		located, _ := c.Locate(object.ID{Kind: kind})
		namespace = located.Namespace
	}
	if found := x.find(byID, key{namespace, name}); len(found) > 0 {
		return found
	}
	return x.find(byEarlierID, key{namespace, name})
}

// Get returns one resource, or nil. It fails if two different ones fit.
func (c *Cluster) Get(kind object.Kind, namespace, name string) (*Resource, error) {
	found := c.All(kind, namespace, name)
	if len(found) == 0 {
		return nil, nil
	}
	if first, last := found[0], found[len(found)-1]; Compare(first, last) != 0 {
		return nil, fmt.Errorf("%s fits two different objects, %s and %s; remove or rename one",
			object.ID{Kind: kind, Namespace: namespace, Name: name}, first.Object.Describe(), last.Object.Describe())
	}
	return found[0], nil
}

// List returns the resources of a kind in namespace and name order. The
// namespace "" is all of them, and a nil selector selects all. Callers must
// not change the list.
func (c *Cluster) List(kind object.Kind, namespace string, selector labels.Selector) []*Resource {
	var namespaces []string
	if namespace != "" && c.Scope(kind) != ClusterScoped {
		namespaces = []string{namespace}
	}
	if namespaces == nil && (selector == nil || selector.Empty()) {
		return c.byKind[kind].all()
	}
	var found []*Resource
	for _, r := range c.byKind[kind].narrowest(nil, namespaces, selector) {
		if (namespaces == nil || r.ID.Namespace == namespace) && (selector == nil || selector.Matches(r.Labels())) {
			found = append(found, r)
		}
	}
	slices.SortStableFunc(found, Compare)
	return found
}

// ByUID returns the resource that has a uid, or nil.
func (c *Cluster) ByUID(uid string) *Resource {
	return c.byUID.get(func() map[string]*Resource {
		index := map[string]*Resource{}
		for _, kind := range c.present {
			for _, r := range c.byKind[kind].all() {
				index[r.UID()] = r
			}
		}
		return index
	})[uid]
}
