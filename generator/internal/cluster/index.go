package cluster

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// kindIndex holds the resources of one kind. It sorts and indexes them only when asked.
type kindIndex struct {
	load   func() []*Resource
	sorted lazy[[]*Resource]
	tables [indexFields]lazy[map[key][]*Resource]
	// withoutNamespace are the resources whose Namespace is not in the cluster.
	withoutNamespace lazy[[]*Resource]
}

// indexField is a way to find resources.
type indexField uint8

const (
	byID indexField = iota
	byEarlierID
	byName
	byNamespace
	byLabel
	indexFields
)

type key [2]string

func (f indexField) keys(r *Resource) []key {
	var keys []key
	switch f {
	case byID:
		keys = append(keys, key{r.ID.Namespace, r.ID.Name})
	case byEarlierID:
		for _, id := range r.EarlierIDs() {
			// A rule may use an old name with the namespace of an overlay, or the reverse.
			for _, k := range []key{{id.Namespace, id.Name}, {r.ID.Namespace, id.Name}, {id.Namespace, r.ID.Name}} {
				if !slices.Contains(keys, k) {
					keys = append(keys, k)
				}
			}
		}
	case byName:
		keys = append(keys, key{r.ID.Name})
	case byNamespace:
		keys = append(keys, key{r.RequestNamespace()})
	default:
		for label, value := range r.Labels() {
			keys = append(keys, key{label, value})
		}
	}
	return keys
}

// RequestNamespace returns the namespace that an admission request gives a
// resource: its own, and for a Namespace its name.
func (r *Resource) RequestNamespace() string {
	if r.ID.Kind == object.Namespace {
		return r.ID.Name
	}
	return r.ID.Namespace
}

// Compare orders resources by identity. Content settles the order of two with
// one identity, so that the order of documents never shows.
func Compare(a, b *Resource) int {
	if c := a.ID.Compare(b.ID); c != 0 || a == b {
		return c
	}
	return strings.Compare(a.digest(), b.digest())
}

func (r *Resource) digest() string {
	return r.tieBreak.get(func() string { return object.DigestOf(r.identified()).String() })
}

func (x *kindIndex) all() []*Resource {
	if x == nil {
		return nil
	}
	return x.sorted.get(func() []*Resource {
		resources := slices.Clone(x.load())
		slices.SortStableFunc(resources, Compare)
		return resources
	})
}

func (x *kindIndex) find(f indexField, k key) []*Resource {
	if x == nil {
		return nil
	}
	return x.tables[f].get(func() map[key][]*Resource {
		index := make(map[key][]*Resource, len(x.all()))
		for _, r := range x.all() {
			for _, k := range f.keys(r) {
				index[k] = append(index[k], r)
			}
		}
		return index
	})[k]
}

// narrowest returns the smallest set that an index offers in which all
// resources lie that have one of the names, one of the namespaces and the labels.
// An empty list and a nil selector ask for nothing.
func (x *kindIndex) narrowest(names, namespaces []string, selector labels.Selector) []*Resource {
	best := x.all()
	consider := func(f indexField, values []string, keyOf func(string) key) {
		if len(values) == 0 {
			return
		}
		found := x.find(f, keyOf(values[0]))
		for _, value := range values[1:] {
			found = append(slices.Clip(found), x.find(f, keyOf(value))...)
		}
		if len(found) < len(best) {
			best = found
		}
	}
	consider(byName, names, func(name string) key { return key{name} })
	consider(byNamespace, namespaces, func(namespace string) key { return key{namespace} })
	for label, values := range requiredLabels(selector) {
		consider(byLabel, values, func(value string) key { return key{label, value} })
	}
	return best
}

// requiredLabels returns the labels that a selector needs, each with the values that it takes.
func requiredLabels(selector labels.Selector) map[string][]string {
	if selector == nil {
		return nil
	}
	required := map[string][]string{}
	requirements, _ := selector.Requirements()
	for _, requirement := range requirements {
		if op := requirement.Operator(); op == selection.Equals || op == selection.DoubleEquals || op == selection.In {
			required[requirement.Key()] = requirement.Values().List()
		}
	}
	return required
}
