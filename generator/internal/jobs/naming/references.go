package naming

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/jobs/refs"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// reference is a mention that stands for a Job, or wrongly for several.
type reference struct {
	refs.Mention
	matches []*job
}

// references returns an object's references by field, and warns of the
// mentions that may be meant as one but will not follow a rename.
func (r *renaming) references(o *object.Object) []reference {
	var found []reference
	r.visit(o, func(m refs.Mention) string {
		switch matches, certain := r.matches(o, m); {
		case len(matches) == 0:
			r.checkUnresolved(o, m)
		case certain:
			found = append(found, reference{m, matches})
			r.checkImmutable(o, m, matches[0])
		case matches[0].Object != o:
			r.report(o, o.Place(m.Field).Warnf(diag.UnclearReference, "%q may mean %s, but here a name without its dash is left as it is", m.Name, matches[0].prefixedID()).
				Curef("write %q to follow the rename", dashEnded(matches[0].prefix)), matches[0].Object)
		}
		return m.Name
	})
	slices.SortStableFunc(found, func(a, b reference) int { return cmp.Compare(a.Field, b.Field) })
	return found
}

// checkUnresolved warns of a mention that is likely meant for a named Job, but matches none.
func (r *renaming) checkUnresolved(o *object.Object, m refs.Mention) {
	id, assumed := r.kinds.Locate(o.ID)
	among := noNamespace
	if assumed && m.Namespace == "" {
		among = refs.Anywhere
	}
	if len(r.aliases[byName][alias{m.Kind, cmp.Or(m.Namespace, id.Namespace), m.Name, false}]) > 0 {
		return
	}
	if matches := r.lookUp(m.Kind, among, m.Name); len(matches) > 0 {
		r.report(o, o.Place(m.Field).Warnf(diag.UnclearReference, "%q may mean %s, but only one of the two has a namespace, so it is left as it is", m.Name, matches[0].prefixedID()).
			Curef("set defaultNamespace"), matches[0].Object)
	} else if matches, certain := r.removed.matches(o, m); certain && len(matches) > 0 {
		r.report(o, o.Place(m.Field).Warnf(diag.UnclearReference, "refers to %s, which is no longer generated", matches[0].Describe()).
			Curef("correct the reference, or remove it"))
	} else if _, named := r.plurals[m.Kind]; named && !m.Bare && strings.HasSuffix(m.Name, "-") {
		r.report(o, o.Place(m.Field).Warnf(diag.UnclearReference, "%q is a prefix, but no Job in that namespace is named under it", m.Name).
			Curef("write the Job's prefix, with what an overlay adds"))
	}
}

// checkLeftBehind warns of the references that would follow a rename, but for a skip.
func (r *renaming) checkLeftBehind(o *object.Object, references []reference) {
	for _, ref := range references {
		if j := ref.matches[0]; ref.Name != j.final && j.Object != o {
			r.report(o, o.Place(ref.Field).Warnf(diag.UnclearReference, "%q is left as it is because of %s, but that Job is named %s", ref.Name, object.SkipAnnotation, j.final).
				Curef("write that name, or take the annotation off"))
		}
	}
}

func (r *renaming) checkImmutable(o *object.Object, m refs.Mention, target *job) {
	if own := r.jobs[o]; o.ID.Kind == object.Job && (own == nil || own.prefix == "") && !o.Skipped() && strings.HasPrefix(m.Field, "spec.") {
		r.report(o, o.Place(m.Field).Warnf(diag.ImmutableJob, "refers to %s, so each rename edits this Job's template, which the API server refuses", target.prefixedID()).
			Curef("give this Job a generateName too"))
	}
}

// checkAmbiguity runs once Jobs are named: across namespaces, several may share a name.
func (r *renaming) checkAmbiguity(o *object.Object, references []reference) {
	for _, ref := range references {
		if i := slices.IndexFunc(ref.matches, func(j *job) bool { return j.final != ref.matches[0].final }); i >= 0 {
			r.report(o, o.Place(ref.Field).Errorf("%q fits two Jobs, %s and %s", ref.Name, ref.matches[0].Describe(), ref.matches[i].Describe()).
				Curef("give them different prefixes, and refer to one"))
		}
	}
}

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
