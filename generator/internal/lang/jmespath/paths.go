package jmespath

import (
	"slices"

	gojmespath "github.com/kyverno/go-jmespath"
)

// A pathFinder calls itself with each path that a tree reads, and the node that reads it.
type pathFinder func(path []string, reader *node)

func readPaths(tree node) [][]string {
	var distinct [][]string
	pathFinder(func(path []string, _ *node) {
		if !slices.ContainsFunc(distinct, func(seen []string) bool { return slices.Equal(seen, path) }) {
			distinct = append(distinct, slices.Clip(path))
		}
	}).read(&tree, []string{})
	return distinct
}

// read reports all that n reads, when it is evaluated on the value at base.
func (found pathFinder) read(n *node, base []string) {
	if path, plain := found.follow(n, base); plain {
		found(path, n)
	}
}

// follow returns the path that n leads to, if n does nothing but select
// fields, so that a later step can extend it. Otherwise it reports what n reads.
func (found pathFinder) follow(n *node, base []string) (path []string, plain bool) {
	switch n.NodeType {
	case gojmespath.ASTIdentity, gojmespath.ASTCurrentNode:
		return base, true
	case gojmespath.ASTField:
		return append(slices.Clip(base), n.Value.(string)), true
	case gojmespath.ASTSubexpression, gojmespath.ASTPipe:
		left, plain := found.follow(&n.Children[0], base)
		if !plain {
			return nil, false
		}
		readsMore := false
		path, plain = pathFinder(func(path []string, reader *node) {
			readsMore = true
			found(path, reader)
		}).follow(&n.Children[1], left)
		if !plain && !readsMore && len(left) > 0 {
			// The right side is constant, but the left must still exist.
			found(left, &n.Children[0])
		}
		return path, plain
	case gojmespath.ASTIndexExpression, gojmespath.ASTFlatten, gojmespath.ASTProjection, gojmespath.ASTFilterProjection:
		// The root is no list, so on it these give null whatever it holds, as a bare [] does.
		if list, plain := found.follow(&n.Children[0], base); plain && len(list) > 0 {
			found(list, &n.Children[0])
		}
	case gojmespath.ASTValueProjection:
		found.read(&n.Children[0], base)
	case gojmespath.ASTExpRef:
		// It runs on the items of another argument, which is read whole.
	default:
		for i := range n.Children {
			found.read(&n.Children[i], base)
		}
	}
	return nil, false
}
