package gitops

import (
	"cmp"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/load/build/helm"
	"github.com/pregen-dev/pregen/generator/internal/load/build/kustomize"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

// listed builds a cluster's root, which may be nil, and the apps that its config lists.
func (f *Follower) listed(cluster config.Cluster) (root *App, apps []*App) {
	specs, unmatched := expand(f.Repository, cluster.Apps)
	if cluster.Root != nil {
		specs = append(specs, *cluster.Root)
	}
	apps = parallel.Map(specs, func(spec config.App) *App {
		defer f.progress()
		return &App{Result: Build(f.Repository, spec), Name: spec.Name, Path: spec.Path, Namespace: spec.Namespace}
	})
	if cluster.Root != nil {
		root, apps = apps[len(apps)-1], apps[:len(apps)-1]
		root.Name, root.Path = cmp.Or(root.Name, rootName), path.Clean(root.Path)
	}
	return root, append(apps, unmatched...)
}

// expand replaces globs by what they match, and names each app. A glob that matches nothing is an app that is not built.
func expand(r *build.Repository, entries []config.App) (specs []config.App, unmatched []*App) {
	var exclusions []string
	var matched []config.App
	// taken has the paths that an entry names exactly, which wins over a glob.
	taken := map[string]bool{}
	for _, entry := range entries {
		pattern := path.Clean(entry.Path)
		switch {
		case entry.Path == "":
			specs = append(specs, entry)
		case strings.HasPrefix(entry.Path, "!"):
			exclusions = append(exclusions, path.Clean(entry.Path[1:]), path.Clean(entry.Path[1:])+"/**")
		case !strings.ContainsAny(pattern, "*?[{") || r.Exists(pattern):
			entry.Path, entry.Name, taken[pattern] = pattern, cmp.Or(entry.Name, NameOf(r, pattern)), true
			specs = append(specs, entry)
		default:
			found := glob(r, entry, pattern)
			if matched = append(matched, found...); len(found) == 0 {
				err := r.Place(pattern).Errorf("matches nothing").Curef("correct the glob in the config's apps")
				unmatched = append(unmatched, &App{Result: build.Failed(err), Name: pattern, Path: pattern})
			}
		}
	}
	for _, spec := range matched {
		if !taken[spec.Path] {
			specs, taken[spec.Path] = append(specs, spec), true
		}
	}
	specs = slices.DeleteFunc(specs, func(spec config.App) bool {
		return spec.Path != "" && slices.ContainsFunc(exclusions, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, spec.Path) })
	})
	named := map[string]int{}
	for _, spec := range specs {
		named[spec.Name]++
	}
	for i, spec := range specs {
		// A chart's name is its release's, so it stays.
		if named[spec.Name] > 1 && spec.Path != "" && !r.IsChart(spec.Path) {
			specs[i].Name = strings.ReplaceAll(spec.Path, "/", "-")
		}
	}
	return specs, unmatched
}

// glob returns an app for each match: apps/* is the folders in apps, and apps/*.yaml the files.
func glob(r *build.Repository, entry config.App, pattern string) (specs []config.App) {
	matches, _ := doublestar.Glob(r, pattern, doublestar.WithNoFollow(), doublestar.WithNoHidden())
	for _, match := range slices.Sorted(slices.Values(matches)) {
		if !r.IsOutput(match) && r.IsDir(match) != build.IsManifestName(pattern) {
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

// Build builds an app that no applier declares: a command, a file, a kustomization, a chart or a folder of any of them.
func Build(r *build.Repository, spec config.App) build.Result {
	name := path.Clean(spec.Path)
	switch info, err := r.Stat(name); {
	case len(spec.Run) > 0:
		return r.Run(spec.Run)
	case r.IsOutput(name):
		return build.Result{}
	case err != nil:
		return build.Failed(r.Unreadable(name, err))
	case !info.IsDir():
		return r.Read(name)
	case r.IsChart(name) && (len(spec.Values) > 0 || r.KustomizationIn(name) == ""):
		return helm.Template(r, helm.Release{
			Chart: helm.Chart{Path: name}, Name: spec.Name, Namespace: spec.Namespace,
			Values: lists.Map(spec.Values, func(file string) helm.Values { return helm.Values{File: path.Clean(file)} }),
		})
	case isKustomization(r, name):
		return kustomize.Build(r, name, kustomize.Options{})
	}
	children, err := fs.ReadDir(r, name)
	if err != nil {
		return build.Failed(r.Unreadable(name, err))
	}
	var results []build.Result
	for _, child := range children {
		if !strings.HasPrefix(child.Name(), ".") && (child.IsDir() || build.IsManifestName(child.Name())) {
			results = append(results, Build(r, config.App{Path: path.Join(name, child.Name()), Namespace: spec.Namespace}))
		}
	}
	return build.Join(results...)
}

// isKustomization is false for a folder whose kustomization.yaml holds Flux's kind of that name.
func isKustomization(r *build.Repository, dir string) bool {
	name := r.KustomizationIn(dir)
	if name == "" {
		return false
	}
	file, _ := r.Parse(name)
	return file == nil || !slices.ContainsFunc(file.Objects(), func(o *object.Object) bool { return !o.Tooling() })
}
