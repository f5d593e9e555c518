package naming

import (
	"slices"
	"strings"
)

// levels orders the Jobs so that each comes after those that it refers to. The
// Jobs of one level do not depend on each other. A cycle is an error.
func (r *renaming) levels(dependencies map[*job][]reference) [][]*job {
	const visiting = -1
	var levels [][]*job
	var path []*job
	depth := map[*job]int{}
	var visit func(j *job) int
	visit = func(j *job) int {
		references, pending := dependencies[j]
		if known, seen := depth[j]; seen || !pending {
			return known
		}
		depth[j], path = visiting, append(path, j)
		level := 0
		for _, ref := range references {
			for _, other := range ref.matches {
				if other != j && depth[other] == visiting {
					r.reportCycle(path[slices.Index(path, other):], ref.Field)
				}
				level = max(level, visit(other))
			}
		}
		if level == len(levels) {
			levels = append(levels, nil)
		}
		levels[level] = append(levels[level], j)
		depth[j], path = level+1, path[:len(path)-1]
		return level + 1
	}
	for _, j := range r.named {
		visit(j)
	}
	if r.cyclic {
		// The Jobs of a cycle read each other's names, so none may run beside another.
		return slices.Collect(slices.Chunk(slices.Concat(levels...), 1))
	}
	return levels
}

func (r *renaming) reportCycle(cycle []*job, field string) {
	const mostShown = 10
	r.cyclic = true
	last := cycle[len(cycle)-1]
	names := []string{last.Describe()}
	for _, j := range cycle[:min(len(cycle), mostShown)] {
		names = append(names, j.Describe())
	}
	r.report(last.Object, last.Object.Place(field).Errorf("Jobs refer to each other in a cycle, so none can be named first: %s", strings.Join(names, " -> ")).
		Curef("remove one reference, or select its Job by a label"))
}
