package prepare

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// build is one that a file's objects enter. Only names that share one can collide.
type build struct {
	// dir is the folder of a package, a chart or a kustomization, and "" for loose files.
	dir string
	// namespace is set if a kustomization moves the objects there.
	namespace string
}

// builds knows, by real path, what hosts do with files.
type builds struct {
	byFile map[string][]build
	// notResources are the files that a kustomization reads as patches or as data.
	notResources map[string]bool

	// kustomizations has nil for a folder without one.
	kustomizations map[string]*load.Kustomization
	// resources has what the kustomization of a folder lists, and the files beneath
	// it that none lists. A generator's sources are among those.
	resources map[string][]string
}

func findBuilds(files []*load.File, loader *load.Loader) *builds {
	b := &builds{
		byFile: map[string][]build{}, notResources: map[string]bool{},
		kustomizations: map[string]*load.Kustomization{}, resources: map[string][]string{},
	}
	nearest := map[*load.File]string{}
	for _, f := range files {
		nearest[f] = b.loadAbove(f, loader)
	}
	listed := map[string]bool{}
	for _, resources := range b.resources {
		for _, file := range resources {
			listed[file] = true
			delete(b.notResources, file)
		}
	}
	for _, f := range files {
		switch dir := outermost(f); {
		case dir != "":
			b.byFile[f.Real] = []build{{dir: dir}}
		case listed[f.Real]:
		case nearest[f] != "":
			b.resources[nearest[f]] = append(b.resources[nearest[f]], f.Real)
		default:
			b.byFile[f.Real] = []build{{}}
		}
	}
	for dir := range b.resources {
		b.add(dir, build{dir: dir}, map[visit]bool{})
	}
	return b
}

// loadAbove loads the kustomizations from a file's folder up to its root, and
// returns the folder of the nearest, or "".
func (b *builds) loadAbove(f *load.File, loader *load.Loader) (nearest string) {
	for dir := f.Root.Join(f.Path); dir != f.Root.Dir; {
		dir = filepath.Dir(dir)
		if _, loaded := b.kustomizations[dir]; !loaded {
			b.record(dir, loader.KustomizationIn(dir))
		}
		if b.kustomizations[dir] != nil {
			nearest = cmp.Or(nearest, dir)
		}
	}
	return nearest
}

func (b *builds) record(dir string, k *load.Kustomization) {
	if b.kustomizations[dir] = k; k == nil {
		return
	}
	b.resources[dir] = k.Resources()
	for _, file := range k.OtherFiles() {
		b.notResources[file] = true
	}
}

// outermost returns the folder of the largest package or chart around a file,
// which is built with all that is nested in it, or "".
func outermost(f *load.File) (found string) {
	if f.Root.Kptfile {
		return f.Root.Dir
	}
	for _, folder := range slices.Concat(f.Root.Subpackages, f.Root.Charts) {
		if dir := f.Root.Join(folder); object.InFolders(f.Path, folder) && (found == "" || len(dir) < len(found)) {
			found = dir
		}
	}
	return found
}

type visit struct{ path, namespace string }

// add adds a file, or all the resources of a kustomization, to a build.
func (b *builds) add(path string, to build, seen map[visit]bool) {
	if seen[visit{path, to.namespace}] {
		return
	}
	seen[visit{path, to.namespace}] = true
	k := b.kustomizations[path]
	if k == nil {
		b.byFile[path] = append(b.byFile[path], to)
		return
	}
	to.namespace = cmp.Or(to.namespace, k.Namespace)
	for _, resource := range b.resources[path] {
		b.add(resource, to, seen)
	}
}
