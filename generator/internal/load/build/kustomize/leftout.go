package kustomize

import (
	"fmt"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
)

// maxMisses bounds how often a build is run again.
const maxMisses = 100

// forgive reports whether to run again without what caused an error: with an
// entry left out, whatever is aimed at one of its objects finds nothing.
func (p *plan) forgive(err error) bool {
	text := unquoted(err.Error())
	if !p.leftOut || len(p.misses) >= maxMisses || slices.Contains(p.misses, text) ||
		!slices.ContainsFunc([]string{"no matches for Id", "nothing selected by", "does not match a config", "cannot merge or replace", "cannot be mapped to a field"},
			func(sign string) bool { return strings.Contains(text, sign) }) {
		return false
	}
	p.misses = append(p.misses, text)
	return true
}

func (p *plan) missed(format string, args ...any) bool {
	sign := fmt.Sprintf(format, args...)
	return slices.ContainsFunc(p.misses, func(miss string) bool { return strings.Contains(miss, sign) })
}

// dropMissed takes from a kustomization what has found nothing.
func (p *plan) dropMissed(k *types.Kustomization) {
	isEmpty := func(name string) bool {
		text, err := p.entry(name).content()
		return err == nil && len(text) == 0
	}
	missedBase := func(g types.GeneratorArgs) bool {
		return (g.Behavior == "merge" || g.Behavior == "replace") && p.missed("Name:%q, Namespace:%q} does not exist", g.Name, g.Namespace)
	}
	k.Patches = without(k.Patches, func(patch types.Patch) bool { return isEmpty(patch.Path) })
	k.PatchesStrategicMerge = without(k.PatchesStrategicMerge, func(patch types.PatchStrategicMerge) bool { return isEmpty(string(patch)) }) //nolint:staticcheck // Repositories still use the field.
	k.Replacements = without(k.Replacements, func(r types.ReplacementField) bool {
		return r.Source != nil && p.missed("nothing selected by %s", r.Source)
	})
	k.Replicas = without(k.Replicas, func(r types.Replica) bool { return p.missed("resource with name %s does not match", r.Name) })
	k.Vars = without(k.Vars, func(v types.Var) bool { return p.missed("var '{%s ", v.Name) }) //nolint:staticcheck // Repositories still use the field.
	k.ConfigMapGenerator = without(k.ConfigMapGenerator, func(g types.ConfigMapArgs) bool { return missedBase(g.GeneratorArgs) })
	k.SecretGenerator = without(k.SecretGenerator, func(g types.SecretArgs) bool { return missedBase(g.GeneratorArgs) })
}

func without[T any](list []T, drop func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), drop)
}
