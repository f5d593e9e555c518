package gitops

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

// listed builds a cluster's root, which may be nil, and the apps that its config lists.
func (f *Follower) listed(cluster config.Cluster) (root *App, apps []*App) {
	excluded := exclusionsIn(cluster.Apps)
	specs, unmatched := expand(f.Repository, cluster.Apps, excluded)
	if cluster.Root != nil {
		specs = append(specs, *cluster.Root)
	}
	apps = parallel.Map(specs, func(spec config.App) *App {
		defer f.progress()
		return &App{Result: buildWithout(f.Repository, spec, excluded), Name: spec.Name, Path: spec.Path, Namespace: spec.Namespace}
	})
	if cluster.Root != nil {
		root, apps = apps[len(apps)-1], apps[:len(apps)-1]
		root.Name, root.Path = cmp.Or(root.Name, rootName), path.Clean(root.Path)
	}
	return root, append(apps, unmatched...)
}

func exclusionsIn(entries []config.App) (excluded exclusions) {
	for _, entry := range entries {
		if pattern, found := strings.CutPrefix(entry.Path, "!"); found {
			excluded = append(excluded, path.Clean(pattern), path.Clean(pattern)+"/**")
		}
	}
	return excluded
}

// expand replaces globs by what they match, and names each app. A glob that gives no apps is itself one that is not built.
func expand(r *build.Repository, entries []config.App, excluded exclusions) (specs []config.App, unmatched []*App) {
	var matched []config.App
	// taken has the paths that an entry names exactly, which wins over a glob, and chosen those to which it gives a name.
	taken, chosen := map[string]bool{}, map[string]bool{}
	for _, entry := range entries {
		pattern := path.Clean(entry.Path)
		switch {
		case entry.Path == "":
			specs = append(specs, entry)
		case strings.HasPrefix(entry.Path, "!"):
		case !strings.ContainsAny(pattern, "*?[{") || r.Exists(pattern):
			chosen[pattern] = chosen[pattern] || entry.Name != ""
			entry.Path, entry.Name, taken[pattern] = pattern, cmp.Or(entry.Name, NameOf(r, pattern)), true
			specs = append(specs, entry)
		default:
			found := glob(r, entry, pattern)
			if err := checkMatches(r, entry, found, excluded); err != nil {
				unmatched = append(unmatched, &App{Result: build.Failed(err), Name: cmp.Or(entry.Name, "unmatched-glob"), Path: pattern})
			} else {
				matched = append(matched, found...)
			}
		}
	}
	for _, spec := range matched {
		if !taken[spec.Path] {
			specs, taken[spec.Path] = append(specs, spec), true
		}
	}
	specs = slices.DeleteFunc(specs, func(spec config.App) bool { return spec.Path != "" && excluded.has(spec.Path) })
	named := map[string]int{}
	for _, spec := range specs {
		named[spec.Name]++
	}
	for i, spec := range specs {
		// A chart's name is its release's, so it stays.
		if named[spec.Name] > 1 && spec.Path != "" && !chosen[spec.Path] && !r.IsChart(spec.Path) {
			specs[i].Name = strings.ReplaceAll(spec.Path, "/", "-")
		}
	}
	return specs, unmatched
}

func checkMatches(r *build.Repository, entry config.App, found []config.App, excluded exclusions) *diag.Diagnostic {
	kept := lists.Count(found, func(spec config.App) bool { return !excluded.has(spec.Path) })
	switch place := r.Place(entry.Path); {
	case len(found) == 0:
		return place.Errorf("matches nothing").Curef("correct the glob in the config's apps")
	case kept > 1 && entry.Name != "":
		return place.Errorf("matches %d apps, which cannot all be called %q", kept, entry.Name).Curef("remove its name in the config's apps, or list each")
	}
	return nil
}

// glob returns an app for each match: apps/* is the folders in apps, and with an ending, as in apps/*.yaml, the files.
func glob(r *build.Repository, entry config.App, pattern string) (specs []config.App) {
	matches, _ := doublestar.Glob(r, pattern, doublestar.WithNoFollow(), doublestar.WithNoHidden())
	for _, match := range slices.Sorted(slices.Values(matches)) {
		wanted := build.IsManifestName(match) && path.Ext(pattern) != ""
		if r.IsDir(match) {
			wanted = !build.IsManifestName(pattern)
		}
		// What a false marker hides stays an app, to be reported.
		if wanted && (!r.IsOutput(match) || falseMarkerAbove(r, match) != nil) {
			spec := entry
			spec.Path, spec.Name = match, cmp.Or(entry.Name, wildParts(pattern, match), NameOf(r, match))
			specs = append(specs, spec)
		}
	}
	return specs
}

// wildParts returns the parts of a path that a glob's wildcards have matched: web, for apps/*/overlays/prod.
func wildParts(pattern, match string) string {
	fixed := strings.Split(pattern, "/")
	parts := slices.DeleteFunc(strings.Split(match, "/"), func(part string) bool { return slices.Contains(fixed, part) })
	return strings.TrimSuffix(strings.Join(parts, "-"), manifestEnding(match))
}

func manifestEnding(name string) string {
	if build.IsManifestName(name) {
		return path.Ext(name)
	}
	return ""
}

// NameOf returns the name of an app that has only a path: its folder's, or for an overlay that of the folder above overlays.
func NameOf(r *build.Repository, name string) string {
	if above := path.Dir(name); path.Base(above) == "overlays" {
		name = path.Dir(above)
	}
	if name == "." {
		return filepath.Base(r.Dir)
	}
	return strings.TrimSuffix(path.Base(name), manifestEnding(name))
}
