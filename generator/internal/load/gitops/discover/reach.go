package discover

import (
	"cmp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

// outcome is what building and following an entry has shown.
type outcome struct {
	built  bool
	errors diag.List

	followed *followed
	// leads is set if one of its apps lies here, and nested if such an app declares more.
	leads, nested bool
}

// build replaces an entry's objects by those of its build, in which patches have run.
func (s *search) build(e *entry) {
	if e.built || e.loose {
		return
	}
	part := e.parts[0]
	part.Name = cmp.Or(part.Name, "root")
	result := gitops.Build(s.r, part)
	if e.built, e.errors = true, result.Errors; len(result.Objects) > 0 || len(result.Errors) == 0 {
		e.objects = result.Objects
	}
}

// reach records which entries' apps have read which paths.
type reach struct {
	read map[string][]*entry
	// failed has the folders whose builds have failed, and may be for all that lies in them.
	failed map[string][]*entry
}

func (s *search) isLocal(app *gitops.App) bool { return app.Path != "" && s.r.Exists(app.Path) }

func (s *search) record(in reach, e *entry) {
	own := map[string]bool{}
	for _, o := range e.objects {
		own[o.ID.Kind.Name+"/"+o.ID.Name] = true
	}
	// What a broken entry's files point at is no cluster of its own.
	if len(e.errors) > 0 {
		for _, source := range gitops.SourcesOf(e.objects) {
			if source.Path != "." && !within(e.folder, source.Path) {
				in.failed[source.Path] = append(in.failed[source.Path], e)
			}
		}
	}
	for _, app := range e.followed.apps {
		if app.Declared == nil {
			continue
		}
		e.nested = e.nested || (declaresApps(app.Declared) && !own[app.Declared.ID.Kind.Name+"/"+app.Declared.ID.Name])
		e.leads = e.leads || s.isLocal(app) || len(app.Files) > 0
		for _, name := range append([]string{app.Path}, app.Files...) {
			if readers := in.read[name]; len(readers) == 0 || readers[len(readers)-1] != e {
				in.read[name] = append(readers, e)
			}
		}
		if len(app.Errors) > 0 && len(app.Objects) == 0 && app.Path != "." && s.isLocal(app) {
			in.failed[app.Path] = append(in.failed[app.Path], e)
		}
	}
}

// to returns the entries that reach one, which may be among them.
func (in reach) to(e *entry) (from []*entry) {
	for _, key := range e.keys {
		from = append(from, in.read[key]...)
	}
	for above := range ancestors(e.folder) {
		from = append(from, in.failed[above]...)
	}
	return from
}

// followAll follows as few entries as it takes to tell the clusters: none that another has reached.
func (s *search) followAll(entries []*entry) reach {
	in := reach{map[string][]*entry{}, map[string][]*entry{}}
	for waiting := slices.Clone(entries); len(waiting) > 0; {
		next := s.likelyRoots(waiting)
		names := s.namesOf(next)
		follow := s.followAmong(names)
		parallel.Each(len(next), func(i int) { next[i].followed = follow(s.config(names[i], next[i].parts)) })
		for _, e := range next {
			s.record(in, e)
		}
		certain := certainAmong(entries, in)
		waiting = slices.DeleteFunc(waiting, func(e *entry) bool {
			return e.followed != nil || len(in.to(e)) > 0 || (len(certain) > 0 && !e.isBeside(certain))
		})
	}
	return in
}

// certainAmong returns the entries that manage themselves and more, as only a cluster's root does.
func certainAmong(entries []*entry, in reach) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !e.bootstrap && (!e.nested || !slices.Contains(in.to(e), e)) })
}

// isBeside reports whether an entry is for another environment in the same list as one of some others.
func (e *entry) isBeside(others []*entry) bool {
	return e.name != "" && slices.ContainsFunc(others, func(other *entry) bool { return other.name != "" && other.list == e.list }) &&
		!slices.ContainsFunc(others, func(other *entry) bool { return other.environment == e.environment })
}

// likelyRoots returns some entries, at least one, at which no other seems to point.
func (s *search) likelyRoots(entries []*entry) []*entry {
	if bootstraps := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !e.bootstrap }); len(bootstraps) > 0 {
		return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !e.bootstrap && !e.isBeside(bootstraps) })
	}
	exact, globs := map[string][]*entry{}, map[string][]*entry{}
	isPointedAt := func(e *entry) bool {
		isOther := func(other *entry) bool { return other != e }
		for above := range ancestors(e.folder) {
			if slices.ContainsFunc(exact[above], isOther) {
				return true
			}
		}
		for pattern, from := range globs {
			if slices.ContainsFunc(from, isOther) && doublestar.MatchUnvalidated(pattern+"/**", e.folder) {
				return true
			}
		}
		return false
	}
	// A root has few objects, and its build shows which of the larger entries need none.
	bySize := slices.SortedStableFunc(slices.Values(entries), func(a, b *entry) int { return cmp.Compare(len(a.objects), len(b.objects)) })
	for _, e := range bySize {
		if !isPointedAt(e) {
			s.build(e)
		}
		for _, source := range gitops.SourcesOf(e.objects) {
			if strings.Contains(source.Path, "*") {
				globs[source.Path] = append(globs[source.Path], e)
			} else if source.Path != "." {
				exact[source.Path] = append(exact[source.Path], e)
			}
		}
	}
	if roots := slices.DeleteFunc(slices.Clone(entries), isPointedAt); len(roots) > 0 {
		return roots
	}
	return bySize[:1]
}

// namesOf returns the name that each entry would have as a cluster.
func (s *search) namesOf(entries []*entry) []string {
	return lists.Map(entries, func(e *entry) string {
		byFolder, bySources := tellingFolder(e.folder), soleEnvironment(gitops.SourcesOf(e.objects))
		// An app's own folder says less than the overlay that it points at.
		if e.loose && bySources != "" {
			byFolder = ""
		}
		return fit(cmp.Or(e.name, byFolder, bySources))
	})
}

// config returns the cluster that applies some parts.
func (s *search) config(name string, parts []config.App) config.Cluster {
	isRoot := func(part config.App) bool { return s.r.IsDir(part.Path) || len(s.declarations(part.Path)) > 0 }
	if lists.Count(parts, isRoot) > 1 {
		return config.Cluster{Name: name, Apps: s.withGlobs(parts)}
	}
	return config.Cluster{Name: name, Root: &parts[0], Apps: s.withGlobs(parts[1:])}
}
