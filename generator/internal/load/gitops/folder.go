package gitops

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/load/build/helm"
	"github.com/pregen-dev/pregen/generator/internal/load/build/kustomize"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// Build builds an app that no applier declares: a command, a file, a kustomization, a chart or a folder of any of them.
func Build(r *build.Repository, spec config.App) build.Result { return buildWithout(r, spec, nil) }

// exclusions are the globs that a config leaves out.
type exclusions []string

func (e exclusions) has(name string) bool {
	return slices.ContainsFunc(e, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

func buildWithout(r *build.Repository, spec config.App, excluded exclusions) build.Result {
	if len(spec.Run) > 0 {
		return r.Run(spec.Run)
	}
	w := folderWalk{r: r, excluded: excluded, seen: map[string]bool{}}
	return w.build(spec)
}

// folderWalk builds one app.
type folderWalk struct {
	r        *build.Repository
	excluded exclusions
	// seen has the resolved paths, so that what several links lead to is built once.
	seen map[string]bool
}

func (w *folderWalk) build(spec config.App) build.Result {
	r, name := w.r, path.Clean(spec.Path)
	switch info, err := r.Stat(name); {
	case r.IsOutput(name):
		return build.Result{}
	case err != nil:
		return build.Failed(r.Unreadable(name, err))
	case len(spec.Values) > 0 && !r.IsChart(name):
		return build.Failed(r.Place(name).Errorf("has values in the config, but is no chart").Curef("give the folder that holds %s, or remove values", build.ChartFile))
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
	return build.Join(lists.Map(children, func(child fs.DirEntry) build.Result { return w.child(name, child.Name(), spec.Namespace) })...)
}

// child builds an entry of a folder, which may be a link.
func (w *folderWalk) child(dir, base, namespace string) build.Result {
	r, name := w.r, path.Join(dir, base)
	if strings.HasPrefix(base, ".") || w.excluded.has(name) {
		return build.Result{}
	}
	here, _ := r.Resolve(dir)
	switch target, err := r.Resolve(name); {
	// A link that leads out may be to a folder, unless its name has an ending.
	case err != nil && (build.IsManifestName(base) || (errors.Is(err, build.ErrOutside) && path.Ext(base) == "")):
		return build.Failed(r.Unreadable(name, err))
	case err != nil, !r.IsDir(name) && !build.IsManifestName(base):
	case target == "." || strings.HasPrefix(here+"/", target+"/"):
		return build.Failed(r.Place(name).Errorf("is a link to a folder that holds it").Curef("remove it, or leave it out with %q in the config's apps", "!"+name))
	case !w.seen[target] && !w.excluded.has(target) && !r.IsOutput(target):
		w.seen[target] = true
		return w.build(config.App{Path: name, Namespace: namespace})
	}
	return build.Result{}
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
