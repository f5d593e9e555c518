package object

import (
	"cmp"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// InOrderOf returns a new object that is written with its keys in the order of
// another one, or of a field in it. Keys that are not there come last.
func (o *Object) InOrderOf(model *Object, field string) *Object {
	node := hosted{}.expand(model.Node())
	for field != "" && node != nil {
		_, node, field = step(node, strings.TrimPrefix(field, "."))
	}
	ordered := *o
	ordered.order = node
	return &ordered
}

// positions returns where each key stands in a mapping.
func positions(mapping *yaml.Node) map[string]int {
	at := make(map[string]int, len(mapping.Content)/2)
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		at[mapping.Content[i].Value] = i
	}
	return at
}

// reorder sorts the keys of a tree that is not shared, and reports whether
// those that the model has were in its order already.
func reorder(node, model *yaml.Node) (wasInOrder bool) {
	if model == nil || node.Kind != model.Kind {
		return true
	}
	wasInOrder = true
	if node.Kind != yaml.MappingNode {
		for i := range min(len(node.Content), len(model.Content)) {
			wasInOrder = reorder(node.Content[i], model.Content[i]) && wasInOrder
		}
		return wasInOrder
	}
	type pair struct {
		at         int
		key, value *yaml.Node
	}
	var pairs []pair
	inModel, last := positions(model), 0
	for key, value := range entries(node) {
		at, found := inModel[key.Value]
		if found {
			wasInOrder, last = reorder(value, model.Content[at+1]) && wasInOrder && at >= last, at
		} else {
			at = len(model.Content)
		}
		pairs = append(pairs, pair{at, key, value})
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(a.at, b.at) })
	for i, p := range pairs {
		node.Content[2*i], node.Content[2*i+1] = p.key, p.value
	}
	return wasInOrder
}

// inOrder reports whether the object's keys are in the order of a model, which may be nil.
func (o *Object) inOrder(model *yaml.Node) bool {
	return model == nil || reorder(hosted{}.expand(o.Node()), model)
}
