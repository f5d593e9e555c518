package jmespath

import (
	"slices"

	gojmespath "github.com/kyverno/go-jmespath"
)

// pathFinder collects the paths that a tree reads.
type pathFinder struct {
	found [][]string
}

func readPaths(tree node) [][]string {
	var finder pathFinder
	finder.read(tree, []string{})
	var distinct [][]string
	for _, path := range finder.found {
		if !slices.ContainsFunc(distinct, func(seen []string) bool { return slices.Equal(seen, path) }) {
			distinct = append(distinct, slices.Clip(path))
		}
	}
	return distinct
}

// read notes all that n reads, when it is evaluated on the value at base.
func (f *pathFinder) read(n node, base []string) {
	if path, plain := f.follow(n, base); plain {
		f.found = append(f.found, path)
	}
}

// follow returns the path that n leads to, if n does nothing but select
// fields, so that a later step can extend it. Otherwise it notes what n reads.
func (f *pathFinder) follow(n node, base []string) (path []string, plain bool) {
	switch n.NodeType {
	case gojmespath.ASTIdentity, gojmespath.ASTCurrentNode:
		return base, true
	case gojmespath.ASTField:
		return append(slices.Clip(base), n.Value.(string)), true
	case gojmespath.ASTSubexpression, gojmespath.ASTPipe:
		left, plain := f.follow(n.Children[0], base)
		if !plain {
			return nil, false
		}
		before := len(f.found)
		path, plain = f.follow(n.Children[1], left)
		if !plain && len(f.found) == before && len(left) > 0 {
			// The right side is constant, but the left must still exist.
			f.found = append(f.found, left)
		}
		return path, plain
	case gojmespath.ASTIndexExpression, gojmespath.ASTFlatten,
		gojmespath.ASTProjection, gojmespath.ASTFilterProjection, gojmespath.ASTValueProjection:
		f.read(n.Children[0], base)
	case gojmespath.ASTExpRef:
		// It runs on the items of another argument, which is read whole.
	default:
		for _, child := range n.Children {
			f.read(child, base)
		}
	}
	return nil, false
}
