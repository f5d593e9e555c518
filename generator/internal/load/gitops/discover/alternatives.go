package discover

import (
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// apart returns the clusters that an environment's tops can form, so that none
// holds two that define the same objects. With several, each starts with its own top.
func (s *search) apart(tops []top, apps []*gitops.App, environment string) [][]top {
	sets := alternatives(tops, apps)
	isChoice := func(set []top) bool { return lists.Count(set, func(t top) bool { return !t.plain }) > 1 }
	choice := slices.IndexFunc(sets, isChoice)
	// A repository that is mostly ways to install one thing has a cluster for each.
	split := environment == "" && lists.Count(sets, isChoice) == 1 && lists.Count(sets, func(set []top) bool { return !set[0].plain }) <= len(sets[choice])
	var kept, choices []top
	for i, set := range sets {
		for j, t := range set {
			switch {
			case split && i == choice && !t.plain:
				choices = append(choices, t)
			// Nothing says which of them an environment gets, if any.
			case j == 0 && t.environment == "" && environment != "" && isChoice(set):
				s.reasons[t.app.Path] = "it defines the same objects as " + set[1].app.Path
			case j == 0:
				kept = append(kept, t)
			default:
				s.reasons[t.app.Path] = "it defines the same objects as " + set[0].app.Path
			}
		}
	}
	if !split {
		return [][]top{kept}
	}
	return lists.Map(choices, func(t top) []top { return append([]top{t}, kept...) })
}

// alternatives groups tops that share a workload, or most of their objects. Namespaces do not count.
func alternatives(tops []top, apps []*gitops.App) (sets [][]top) {
	ids := map[string][]object.ID{}
	for _, app := range apps {
		for _, o := range app.Objects {
			if id := o.DisplayID(); app.Declared == nil && id.Kind != object.Namespace && !o.Tooling() {
				if id.Namespace == "default" {
					id.Namespace = ""
				}
				ids[app.Path] = append(ids[app.Path], id)
			}
		}
	}
	setOf := map[object.ID]int{}
	for _, t := range tops {
		own, into := ids[t.app.Path], len(sets)
		shared := map[int]int{}
		for _, id := range own {
			i, has := setOf[id]
			if !has {
				continue
			}
			if shared[i]++; object.TemplatePath(id.Kind) != nil || 2*shared[i] > len(own) {
				into = min(into, i)
			}
		}
		if into == len(sets) {
			sets = append(sets, nil)
		}
		sets[into] = append(sets[into], t)
		for _, id := range own {
			if _, has := setOf[id]; !has {
				setOf[id] = into
			}
		}
	}
	return sets
}
