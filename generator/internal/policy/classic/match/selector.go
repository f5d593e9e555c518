package match

import (
	"strings"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

// globPair asks for some label or annotation whose key and value both match.
type globPair struct{ key, value string }

func (g globPair) String() string { return g.key + "=" + g.value }

func holdsIn[V any](g globPair, entries map[string]V) bool {
	if !object.IsGlob(g.key) {
		value, found := entries[g.key]
		return found && object.Glob(g.value, object.Text(value))
	}
	for key, value := range entries {
		if object.Glob(g.key, key) && object.Glob(g.value, object.Text(value)) {
			return true
		}
	}
	return false
}

// selector is a label selector whose matchLabels may be globs.
type selector struct {
	exact labels.Selector
	globs []globPair
}

func (c *compiler) selector(spec *policy.Selector, field string) *selector {
	if spec == nil {
		return nil
	}
	var globs []globPair
	plain := map[string]string{}
	for _, key := range object.SortedKeys(spec.MatchLabels) {
		switch value := spec.MatchLabels[key]; {
		case strings.Contains(key, "{{") || strings.Contains(value, "{{"):
			c.rejectVariables(field, key, value)
			return nil
		case object.IsGlob(key + value):
			globs = append(globs, globPair{key, value})
		default:
			plain[key] = value
		}
	}
	exact, errs := policy.Selector{MatchLabels: plain, MatchExpressions: spec.MatchExpressions}.Exact(field + ".")
	c.diagnostics = append(c.diagnostics, c.owner.Locate(errs)...)
	return &selector{exact, globs}
}

func (s *selector) matches(set labels.Set) bool {
	for _, glob := range s.globs {
		if !holdsIn(glob, set) {
			return false
		}
	}
	return s.exact.Matches(set)
}

func (s *selector) String() string {
	parts := []string{s.exact.String()}
	for _, glob := range s.globs {
		parts = append(parts, glob.String())
	}
	return strings.TrimPrefix(strings.Join(parts, ","), ",")
}
