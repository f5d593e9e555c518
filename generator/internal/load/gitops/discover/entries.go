package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// entry is something that a person may apply to start Flux or Argo CD on its way.
type entry struct {
	environment
	// parts are what is applied, and folder is where they lie.
	parts  []config.App
	folder string
	// keys are the paths of which a build has read one, if it has reached the entry.
	keys []string
	// objects are from its files as they are written, until it is built.
	objects []*object.Object
	// bootstrap is set for a folder from which Flux is told to sync a whole cluster.
	bootstrap bool
	// loose is set if it is files that no kustomization or chart holds.
	loose bool

	outcome
}

func (e *entry) path() string {
	if len(e.parts) > 1 {
		return e.folder
	}
	return e.parts[0].Path
}

// entries returns all entries.
func (s *search) entries() []*entry {
	entries := s.bootstraps()
	roots := map[string]bool{}
	for _, e := range entries {
		roots[e.path()] = true
	}
	others := slices.Concat(s.kustomizationEntries(), s.chartEntries(), s.fileEntries())
	others = slices.DeleteFunc(others, func(e *entry) bool { return roots[e.folder] })
	return append(entries, s.asClusterFolders(others, entries)...)
}

func (s *search) folderEntry(dir string) *entry {
	e := &entry{environment: environmentOf(dir), parts: []config.App{{Path: dir}}, folder: dir}
	for _, name := range s.beneath[dir] {
		if len(s.declarations(name)) > 0 {
			e.keys, e.objects = append(e.keys, name), append(e.objects, s.objects(name)...)
		}
	}
	return e
}

// bootstraps returns the folders that flux bootstrap has written to, or that a FluxInstance syncs.
func (s *search) bootstraps() (entries []*entry) {
	add := func(root, synced string) {
		if !slices.ContainsFunc(entries, func(e *entry) bool { return e.folder == root }) {
			e := s.folderEntry(root)
			if e.bootstrap = true; e.name == "" {
				e.environment = environmentOf(synced)
			} else if own := tellingFolder(root); own != "" && !strings.Contains(e.name, own) && within(path.Dir(root), path.Join(e.list, e.name)) {
				e.environment = environment{e.name + "-" + own, path.Dir(root)}
			}
			entries = append(entries, e)
		}
	}
	for _, name := range s.files {
		dir, above := path.Dir(name), path.Dir(path.Dir(name))
		isSync := path.Base(name) == "gotk-sync.yaml"
		if s.isAside(name) || (!isSync && !s.text[name].apps) {
			continue
		}
		var synced []string
		for _, source := range gitops.SourcesOf(s.objects(name)) {
			if source.Bootstrap && s.r.IsDir(source.Path) && (isSync || source.URL != "") {
				synced = append(synced, source.Path)
			}
		}
		switch {
		// Overlays of a shared flux-system are entries of their own.
		case isSync && (s.isUsed(above) || slices.ContainsFunc(s.users[dir], func(user string) bool { return user != above })):
		case isSync && above != "." && (len(synced) == 0 || synced[0] == above):
			add(above, above)
		case isSync && len(synced) > 0:
			add(dir, synced[0])
		case len(synced) > 0 && synced[0] != "." && within(synced[0], s.dir) && !s.isUsed(synced[0]):
			add(synced[0], dir)
		}
	}
	return entries
}

func (s *search) kustomizationEntries() (entries []*entry) {
	for _, dir := range s.kustomizations {
		if s.isUsed(dir) || s.uses[dir].IsComponent {
			continue
		}
		e := &entry{environment: environmentOf(dir), parts: []config.App{{Path: dir}}, folder: dir, keys: []string{dir, s.r.KustomizationIn(dir)}}
		// Beside the base that it builds on, a folder is an overlay, whatever its name.
		if e.name == "" && slices.ContainsFunc(s.uses[dir].Resources, func(name string) bool { return baseOf(name) == name && path.Dir(name) == path.Dir(dir) }) && !isGeneric(path.Base(dir)) {
			e.environment = environment{path.Base(dir), path.Dir(dir)}
		}
		fromChart := false
		s.eachIncluded(dir, func(name string) {
			if len(s.declarations(name)) > 0 {
				e.objects = append(e.objects, s.objects(name)...)
			}
			if s.isKustomization(name) {
				fromChart = fromChart || s.text[s.r.KustomizationIn(name)].appsChart ||
					slices.ContainsFunc(s.uses[name].Others, func(other string) bool { return s.r.IsChart(other) && s.makesApps(other) })
			}
		})
		if len(e.objects) > 0 || fromChart {
			entries = append(entries, e)
		}
	}
	return entries
}

func (s *search) chartEntries() (entries []*entry) {
	for _, dir := range s.topCharts() {
		if !s.makesApps(dir) {
			continue
		}
		variants := s.variants(dir, true)
		// Beside a lone values-ha.yaml, the chart's own values are the cluster's.
		if len(variants) == 0 || (len(variants) == 1 && !variants[0].listed && !isEnvironmentName(variants[0].name)) {
			variants = []variant{{environment: environmentOf(dir), app: s.release(dir)}}
		}
		for _, v := range variants {
			entries = append(entries, &entry{environment: v.environment, parts: []config.App{v.app}, folder: dir, keys: []string{dir}})
		}
	}
	return entries
}

// fileEntries returns one entry for the files in each folder, unless they are for different clusters.
func (s *search) fileEntries() (entries []*entry) {
	files := slices.DeleteFunc(slices.Clone(s.files), func(name string) bool { return len(s.declarations(name)) == 0 || s.isUsed(name) })
	for _, files := range lists.GroupBy(files, path.Dir) {
		dir := path.Dir(files[0])
		nameOf := s.clusterOfFile(files)
		groups := lists.GroupBy(files, nameOf)
		for _, group := range groups {
			e := &entry{environment: environmentOf(dir), folder: dir, keys: group, loose: true}
			if name := nameOf(group[0]); name != "" && e.name != "" && !strings.Contains(name, e.name) {
				e.name += "-" + name
			} else if name != "" {
				e.environment = environment{name, dir}
			}
			for _, name := range slices.Concat(group, s.companions(dir)) {
				e.parts, e.objects = append(e.parts, config.App{Path: name}), append(e.objects, s.objects(name)...)
			}
			if len(groups) == 1 && s.isPlainFolder(dir, dir) {
				e.parts = []config.App{{Path: dir}}
			}
			entries = append(entries, e)
		}
	}
	return entries
}

// companions returns the files in a folder that the apps beside them may need: sources, variables and projects.
func (s *search) companions(dir string) []string {
	return slices.DeleteFunc(slices.Clone(s.filesIn[dir]), func(name string) bool {
		return s.isUsed(name) || len(s.declarations(name)) > 0 || !slices.ContainsFunc(s.objects(name), func(o *object.Object) bool {
			return strings.HasSuffix(o.ID.Kind.Group, ".fluxcd.io") || o.ID.Kind.Name == "AppProject" || o.ID.Namespace == "flux-system" || o.ID.Namespace == "argocd"
		})
	})
}

// clusterOfFile returns what tells the clusters of a folder's files apart. For files that belong together, it gives "".
func (s *search) clusterOfFile(files []string) func(name string) string {
	byName := func(name string) string {
		own := withoutGenericWords(stem(name))
		if isEnvironmentName(own) || (own != "" && own == soleEnvironment(gitops.SourcesOf(s.declarations(name)))) {
			return own
		}
		return ""
	}
	if names := lists.Map(files, byName); !slices.Contains(names, "") && len(slices.Compact(names)) > 1 {
		return byName
	}
	// Files that all declare one app are alternatives.
	count := map[object.ID]int{}
	for _, name := range files {
		for _, o := range s.declarations(name) {
			if count[o.ID]++; count[o.ID] == len(files) && len(files) > 1 {
				return func(name string) string { return fit(withoutGenericWords(stem(name))) }
			}
		}
	}
	return func(string) string { return "" }
}

// soleEnvironment returns the one environment that is in the sources' paths, or "".
func soleEnvironment(sources []gitops.Source) (sole string) {
	for _, source := range sources {
		switch name := environmentOf(source.Path).name; {
		case name == "":
		case strings.Contains(name, "*") || (sole != "" && sole != name):
			return ""
		default:
			sole = name
		}
	}
	return sole
}

// asClusterFolders joins Flux's entries in a folder such as clusters/prod, which Flux applies as a whole, unless apps lie in it too.
func (s *search) asClusterFolders(entries, bootstraps []*entry) (joined []*entry) {
	var paths []string
	for _, e := range entries {
		paths = append(paths, lists.Map(gitops.SourcesOf(e.objects), func(source gitops.Source) string { return source.Path })...)
	}
	folderOf := func(e *entry) string { return path.Join(e.list, e.name) }
	for _, group := range lists.GroupBy(entries, folderOf) {
		dir := folderOf(group[0])
		isWhole := path.Base(group[0].list) == "clusters" && s.r.IsDir(dir) && !s.isKustomization(dir) &&
			!slices.ContainsFunc(bootstraps, func(e *entry) bool { return within(e.folder, dir) }) &&
			!slices.ContainsFunc(group, func(e *entry) bool { return !slices.ContainsFunc(e.objects, isFlux) }) &&
			!slices.ContainsFunc(paths, func(name string) bool { return name != dir && within(name, dir) }) &&
			!slices.ContainsFunc(s.beneath[dir], func(name string) bool {
				return !s.text[name].objects && !s.isKustomization(path.Dir(name)) && !s.isUsed(name) && !strings.HasPrefix(path.Base(name), ".")
			})
		if isWhole {
			group = []*entry{s.folderEntry(dir)}
			group[0].bootstrap = s.r.IsDir(path.Join(dir, "flux-system")) && !s.isAside(dir)
		}
		joined = append(joined, group...)
	}
	return joined
}

func isFlux(o *object.Object) bool { return strings.Contains(o.ID.Kind.Group, "fluxcd.") }

// pathsStartHere reports whether more of the entries' paths exist from the searched folder than from the repository's root.
func (s *search) pathsStartHere(entries []*entry) bool {
	if s.dir == "." {
		return false
	}
	lead := 0
	for _, e := range entries {
		if len(e.objects) == 0 && !s.isAside(e.folder) {
			s.build(e)
		}
		for _, source := range gitops.SourcesOf(e.objects) {
			switch here := source.ExistsIn(s.r, s.dir); {
			case source.Path == ".":
			case here && !source.ExistsIn(s.r, "."):
				lead++
			case !here && source.ExistsIn(s.r, "."):
				lead--
			}
		}
	}
	return lead > 0
}

func (s *search) hasOnlyAside(entries []*entry) bool {
	counts := func(dir string) bool { return !s.isAside(dir) }
	return !slices.ContainsFunc(s.kustomizations, counts) && !slices.ContainsFunc(s.charts, counts) &&
		!slices.ContainsFunc(entries, func(e *entry) bool { return counts(e.folder) })
}
