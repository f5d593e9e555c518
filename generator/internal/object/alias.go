package object

import (
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// hosted is where a host writes its annotations. kpt writes them even into an
// anchored node, so they would show through its aliases: in a pod template,
// and thus in a hash.
type hosted struct{ metadata, annotations *yaml.Node }

func hostedNodes(root *yaml.Node) hosted {
	metadata := Field(resolve(root), "metadata")
	if root.Kind == yaml.AliasNode {
		return hosted{}
	}
	return hosted{metadata, Field(metadata, "annotations")}
}

// wrote reports whether an entry of a mapping is there only for the host.
func (h hosted) wrote(mapping, key, value *yaml.Node) bool {
	if mapping == h.annotations {
		return IsHostAnnotation(key.Value)
	}
	if mapping != h.metadata || value != h.annotations {
		return false
	}
	for annotation := range entries(value) {
		if !IsHostAnnotation(annotation.Value) {
			return false
		}
	}
	return len(value.Content) > 0
}

// expand returns what an alias stands for, with no anchor or alias in it.
func (h hosted) expand(alias *yaml.Node) *yaml.Node {
	target := resolve(alias)
	expanded := *target
	expanded.Anchor, expanded.Content = "", nil
	expanded.HeadComment, expanded.LineComment, expanded.FootComment = "", "", ""
	if alias.Kind == yaml.AliasNode {
		keepComments(&expanded, alias)
	}
	if target.Kind != yaml.MappingNode {
		for _, item := range target.Content {
			expanded.Content = append(expanded.Content, h.expand(item))
		}
		return &expanded
	}
	for key, value := range entries(withoutOverridden(target, func(string) bool { return true })) {
		if !h.wrote(target, key, value) {
			expanded.Content = append(expanded.Content, h.expand(key), h.expand(value))
		}
	}
	return flattenMerges(&expanded, h)
}

// flattenMerges returns a mapping with what its merge keys bring spelt out.
func flattenMerges(mapping *yaml.Node, h hosted) *yaml.Node {
	taken := map[string]bool{}
	for key := range entries(mapping) {
		taken[resolve(key).Value] = !isMerge(key)
	}
	flat := *mapping
	flat.Content = nil
	for key, value := range entries(mapping) {
		if !isMerge(key) {
			flat.Content = append(flat.Content, key, value)
			continue
		}
		sources := []*yaml.Node{h.expand(value)}
		if sources[0].Kind == yaml.SequenceNode {
			sources = sources[0].Content
		}
		for _, source := range sources {
			for key, value := range entries(source) {
				if !taken[key.Value] {
					taken[key.Value] = true
					flat.Content = append(flat.Content, key, value)
				}
			}
		}
	}
	return &flat
}

// SelfContained returns a node with the aliases expanded that point out of it.
func SelfContained(node *yaml.Node) *yaml.Node {
	return hosted{}.mendAliases(node, map[*yaml.Node]bool{})
}

// mendAliases expands the aliases whose anchor is not in the tree before them.
// It copies only what it changes; anchored records the anchors met so far.
func (h hosted) mendAliases(node *yaml.Node, anchored map[*yaml.Node]bool) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		if anchored[node.Alias] {
			return node
		}
		return h.expand(node)
	}
	mended, mergeMended := node, false
	for i, child := range node.Content {
		next := h.mendAliases(child, anchored)
		if next == child {
			continue
		}
		if mended == node {
			clone := *node
			clone.Content = slices.Clone(node.Content)
			mended = &clone
		}
		mended.Content[i] = next
		mergeMended = mergeMended || (node.Kind == yaml.MappingNode && i%2 == 1 && isMerge(node.Content[i-1]))
	}
	if mergeMended {
		mended = flattenMerges(mended, h)
	}
	if node.Anchor != "" {
		// The mended node has the same value, so its aliases still hold.
		anchored[node] = true
	}
	return mended
}

// keepComments puts the comments of a node on the one that takes its place.
func keepComments(to, from *yaml.Node) {
	to.HeadComment, to.LineComment, to.FootComment = from.HeadComment, from.LineComment, from.FootComment
	if isBlock(to) && to.LineComment != "" {
		// The library misplaces a line comment on a block.
		to.HeadComment, to.LineComment = joinComments(to.HeadComment, to.LineComment), ""
	}
}

func joinComments(first, second string) string {
	if first == "" || second == "" {
		return first + second
	}
	return first + "\n" + second
}
