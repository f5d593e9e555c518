package naming

import (
	"cmp"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/jobs/refs"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// reference is a mention that stands for a Job, or wrongly for several.
type reference struct {
	refs.Mention
	matches []*job
}

// mentions is what an object says in the places where a Job's name may stand, by field.
type mentions struct {
	references []reference
	// others will not follow a rename.
	others []refs.Mention
}

func (r *renaming) mentions(o *object.Object) (found mentions) {
	r.visit(o, func(m refs.Mention) string {
		if matches, certain := r.matches(o, m); certain && len(matches) > 0 {
			found.references = append(found.references, reference{m, matches})
		} else {
			found.others = append(found.others, m)
		}
		return m.Name
	})
	slices.SortStableFunc(found.references, func(a, b reference) int { return cmp.Compare(a.Field, b.Field) })
	return found
}

// checkReferences runs once Jobs are named.
func (r *renaming) checkReferences(o *object.Object, references []reference) {
	for _, ref := range references {
		j, place := ref.matches[0], o.Place(ref.Field)
		// Across namespaces, several may share a name.
		other := slices.IndexFunc(ref.matches, func(other *job) bool { return other.final != j.final })
		switch own := r.jobs[o]; {
		case r.leavesAlone(o):
			if ref.Name != j.final && j.Object != o {
				r.report(o, place.Warnf(diag.UnclearReference, "%q is skipped, but its Job is named %s", ref.Name, j.final).
					Curef("write that name, or take %s off", object.SkipAnnotation))
			}
		case other >= 0:
			r.report(o, place.Errorf("%q fits two Jobs, %s and %s", ref.Name, j.Describe(), ref.matches[other].Describe()).
				Curef("give them different prefixes, and refer to one"))
		case o.ID.Kind == object.Job:
			if (own == nil || own.prefix == "") && strings.HasPrefix(ref.Field, "spec.") && !isRecreated(o) {
				r.report(o, place.Warnf(diag.ImmutableJob, "each rename of %s edits this Job", j.prefixedID()).
					Curef("give this Job a generateName too, as the API server refuses an edit of its template"))
			}
		case ref.InText && object.PodTemplatePath(o.ID.Kind) != nil:
			if what, cure := deletedBy(j.Object); what != "" {
				r.report(o, place.Warnf(diag.DeletedJob, "waits for %s, which %s deletes", j.prefixedID(), what).
					Curef("%s, or its next Pod will wait for ever", cure), j.Object)
			}
		}
	}
}

// checkUnchanged warns of all that may be meant as a reference, and is left as
// it is. rewritten is the object once its references follow.
func (r *renaming) checkUnchanged(o, rewritten *object.Object, found mentions) {
	if describesOthers(o) || o.Tooling() {
		return
	}
	// A name is told of once, in the place that says most about it.
	told := map[string]bool{}
	if r.leavesAlone(o) {
		for _, ref := range found.references {
			told[ref.Name] = true
		}
	}
	var inText []refs.Mention
	if o.Applied() {
		refs.Scan(rewritten.Value, func(m refs.Mention) { inText = append(inText, m) })
	}
	for i, group := range [][]refs.Mention{found.others, inText} {
		slices.SortStableFunc(group, func(a, b refs.Mention) int {
			return cmp.Or(cmp.Compare(a.Certainty, b.Certainty), cmp.Compare(a.Field, b.Field))
		})
		for _, m := range group {
			if told[m.Name] {
				continue
			}
			if d, target := r.unclear(o, m, i == 0); d != nil {
				told[m.Name] = true
				r.report(o, d, target)
			}
		}
	}
}

// unclear returns the warning for a mention that is left as it is, or nil, and the Job
// that it may mean. rewritable is set where a reference would have followed.
func (r *renaming) unclear(o *object.Object, m refs.Mention, rewritable bool) (*diag.Diagnostic, *object.Object) {
	warnf := func(format string, args ...any) *diag.Diagnostic {
		return o.Place(m.Field).Warnf(diag.UnclearReference, format, args...)
	}
	matches, certain := r.matches(o, m)
	if m.Certainty == refs.Word {
		matches = r.lookUpWord(m.Name)
	}
	switch {
	case !rewritable && (r.finalNames[m.Name] || !certain), !certain && m.Certainty == refs.Printed:
		return nil, nil
	case len(matches) == 0:
	case !certain && matches[0].Object == o:
		return nil, nil
	case !certain:
		return warnf("%q may mean %s", m.Name, matches[0].prefixedID()).
			Curef("if it does, write the prefix with its dash, which follows the rename; else allow this"), matches[0].Object
	default:
		return warnf("%q will not follow %s", m.Name, matches[0].prefixedID()).
			Curef("pass the name in by a container's variable with JOB in its name, where it follows; or allow this"), matches[0].Object
	}

	id, _ := r.kinds.Locate(o.ID)
	among := noNamespace
	if m.Namespace == "" {
		among = r.otherSide(o)
	}
	if m.Certainty == refs.Word || len(r.aliases[byName][alias{m.Kind, cmp.Or(m.Namespace, id.Namespace), m.Name, false}]) > 0 {
		return nil, nil
	}
	if matches := r.lookUp(m.Kind, among, m.Name); len(matches) > 0 {
		return warnf("%q may mean %s, but one has no namespace", m.Name, matches[0].prefixedID()).Curef("set defaultNamespace"), matches[0].Object
	}
	if matches, certain := r.removed.matches(o, m); certain && len(matches) > 0 {
		return warnf("refers to %s, which is no longer generated", matches[0].Describe()).Curef("correct the reference, or remove it"), nil
	}
	_, isNamedKind := r.plurals[m.Kind]
	if (isNamedKind || m.Kind == object.Job) && m.Certainty <= refs.Likely && strings.HasSuffix(m.Name, "-") && !redact.IsSecret(o.ID.Kind) {
		return warnf("%q is the prefix of no Job in sight", m.Name).
			Curef("render it together with its Job, and write that Job's prefix, with what an overlay adds, and its namespace"), nil
	}
	return nil, nil
}

// lookUpWord returns the named Jobs, of any kind and namespace, that a word may stand for.
func (x *Index) lookUpWord(word string) []*job {
	for _, kind := range x.config.NamedKinds() {
		if matches := x.lookUp(kind, refs.Anywhere, word); len(matches) > 0 {
			return slices.SortedFunc(slices.Values(matches), func(a, b *job) int { return a.prefixedID().Compare(b.prefixedID()) })
		}
	}
	return nil
}
