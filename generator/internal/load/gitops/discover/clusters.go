package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// fromEntries returns the clusters that Flux and Argo CD objects lead to.
func (s *search) fromEntries(entries []*entry) []cluster {
	entries = s.without(entries, whyAside, func(e *entry) bool { return s.isAside(e.folder) })
	groups := s.together(s.roots(entries, s.followAll(entries)))
	names := distinct(lists.Map(groups, s.nameOfGroup), lists.Map(groups, func(group []*entry) string { return group[0].path() }))
	clusters := make([]cluster, len(groups))
	for i, group := range groups {
		clusters[i] = cluster{Cluster: s.config(names[i], s.partsOf(group)), followed: group[0].followed}
		for _, e := range group {
			clusters[i].apps = append(clusters[i].apps, e.followed.apps...)
		}
	}
	if len(clusters) == 1 {
		return s.withDestinations(clusters[0])
	}
	return clusters
}

// without takes out the entries that a test selects, and records why.
func (s *search) without(entries []*entry, why string, selects func(*entry) bool) []*entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool {
		selected := selects(e)
		if selected {
			s.leaveOut(e, why)
		}
		return selected
	})
}

func (s *search) leaveOut(e *entry, why string) {
	names := []string{e.path()}
	if values := e.parts[0].Values; len(values) > 0 {
		names = values[len(values)-1:]
	} else if e.loose {
		names = e.keys
	}
	for _, name := range names {
		s.reasons[name] = why
	}
}

// roots returns the entries from which clusters start.
func (s *search) roots(entries []*entry, in reach) []*entry {
	// Of entries that reach each other, the first stays.
	reached := map[*entry]bool{}
	for _, e := range slices.Backward(entries) {
		reached[e] = !e.bootstrap && slices.ContainsFunc(in.to(e), func(from *entry) bool {
			return from != e && (!reached[from] || !slices.Contains(in.to(from), e))
		})
	}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return reached[e] })
	certain := certainAmong(entries, in)
	entries = s.without(entries, whyUnreached, func(e *entry) bool {
		return e.followed == nil || (len(certain) > 0 && !slices.Contains(certain, e) && !e.isBeside(certain))
	})
	inBase := func(e *entry) bool { return !e.bootstrap && baseOf(e.folder) != "" }
	if slices.ContainsFunc(entries, func(e *entry) bool { return !inBase(e) && (e.leads || e.bootstrap) }) {
		entries = s.without(entries, whyUnreached, inBase)
	}

	// A cluster whose root is broken must fail, and not vanish.
	isBroken := func(e *entry) bool {
		return !e.leads && len(e.errors) > 0 && (!slices.ContainsFunc(e.objects, declaresApps) ||
			slices.ContainsFunc(gitops.SourcesOf(e.objects), func(source gitops.Source) bool { return source.Path != "." && source.ExistsIn(s.r, ".") }))
	}
	leading := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !e.leads && !e.bootstrap })
	entries = s.without(entries, whyBroken, func(e *entry) bool { return isBroken(e) && !e.bootstrap && e.name == "" && len(leading) > 0 })
	// Among apps that are applied one by one, those that take a remote chart are applied too.
	isAmongLeading := func(e *entry) bool {
		return e.loose && slices.ContainsFunc(leading, func(other *entry) bool {
			return other.loose && other.environment == e.environment && path.Dir(other.folder) == path.Dir(e.folder) && e.folder != "." && other.folder != "."
		})
	}
	entries = s.without(entries, whyElsewhere, func(e *entry) bool {
		return !e.leads && !e.bootstrap && !isBroken(e) && !e.isBeside(leading) && !isAmongLeading(e)
	})

	// Beside an app of apps, a lone app that it does not reach is most likely switched off.
	isParent := func(e *entry) bool { return e.bootstrap || e.nested || isBroken(e) }
	parents := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !isParent(e) })
	return s.without(entries, whyUnreached, func(e *entry) bool {
		return !isParent(e) && len(parents) > 0 && !e.isBeside(parents) && (e.name == "" || path.Base(e.list) != "clusters" ||
			slices.ContainsFunc(parents, func(parent *entry) bool { return spelling(parent.followed.cluster.Name) == spelling(e.name) }))
	})
}

// together groups the entries that one cluster gets: those of one environment, unless they declare the same apps.
func (s *search) together(entries []*entry) (groups [][]*entry) {
	isShared := func(e *entry) bool {
		return e.name == "" && slices.ContainsFunc(strings.Split(e.folder, "/"), func(part string) bool { return sharedFolders[part] })
	}
	var shared []*entry
	if slices.ContainsFunc(entries, func(e *entry) bool { return e.name != "" }) {
		shared = slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return !isShared(e) })
		entries = slices.DeleteFunc(slices.Clone(entries), isShared)
	}
	key := func(e *entry) string {
		switch {
		case e.bootstrap:
			return "/" + e.path()
		case e.nested:
			return spelling(cmp.Or(e.name, tellingFolder(e.folder)))
		}
		return spelling(e.name)
	}
	for _, alike := range lists.GroupBy(entries, key) {
		var (
			group  []*entry
			others [][]*entry
		)
		declared := map[object.ID]bool{}
		for _, e := range slices.Concat(alike, shared) {
			switch ids := e.declared(); {
			case !slices.ContainsFunc(ids, func(id object.ID) bool { return declared[id] }):
				group = append(group, e)
				for _, id := range ids {
					declared[id] = true
				}
			// A second spelling of one app among many is no cluster.
			case slices.Contains(shared, e) || (len(alike) > 2 && len(group) > 1 && !e.nested):
				s.leaveOut(e, "it declares an app that another file does too")
			default:
				others = append(others, []*entry{e})
			}
		}
		groups = append(append(groups, group), others...)
	}
	return groups
}

// declared returns the objects that ask for an entry's apps.
func (e *entry) declared() (ids []object.ID) {
	for _, o := range e.objects {
		if declaresApps(o) {
			ids = append(ids, object.ID{Kind: o.ID.Kind, Name: o.ID.Name})
		}
	}
	for _, app := range e.followed.apps {
		if app.Declared != nil {
			ids = append(ids, object.ID{Kind: app.Declared.ID.Kind, Name: app.Declared.ID.Name})
		}
	}
	return ids
}

func (s *search) nameOfGroup(group []*entry) string {
	if len(group) == 1 || group[0].name != "" {
		return group[0].followed.cluster.Name
	}
	var sources []gitops.Source
	for _, e := range group {
		sources = append(sources, gitops.SourcesOf(e.objects)...)
	}
	return cmp.Or(soleEnvironment(sources), tellingFolder(commonFolder(foldersOf(group))))
}

func foldersOf(group []*entry) []string {
	return lists.Map(group, func(e *entry) string { return e.folder })
}

// partsOf returns what a group applies: one folder, where that holds nothing else.
func (s *search) partsOf(group []*entry) (parts []config.App) {
	folders := foldersOf(group)
	isWhole := func(e *entry) bool {
		return e.loose && (e.path() == e.folder || len(e.parts) == len(s.filesIn[e.folder]))
	}
	if common := commonFolder(folders); len(group) > 1 && lists.Count(group, isWhole) == len(group) && s.isPlainFolder(common, folders...) {
		return []config.App{{Path: common}}
	}
	// One glob can stand for files alone.
	asFiles := slices.ContainsFunc(group, func(e *entry) bool { return e.loose && e.parts[0].Path != e.folder })
	for _, e := range group {
		if asFiles && e.loose && e.parts[0].Path == e.folder {
			parts = append(parts, lists.Map(s.filesIn[e.folder], func(name string) config.App { return config.App{Path: name} })...)
		} else {
			parts = append(parts, e.parts...)
		}
	}
	return parts
}
