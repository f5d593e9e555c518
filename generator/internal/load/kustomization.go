package load

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/object/decode"
)

// isKustomizationName ignores letter case where the ending says that the file is YAML.
func isKustomizationName(name string) bool {
	return name == "Kustomization" || strings.EqualFold(name, "kustomization.yaml") || strings.EqualFold(name, "kustomization.yml")
}

// Kustomization is what pregen needs to know of one: which files it names.
type Kustomization struct {
	kustomizationSpec
	loader *Loader
	dir    string
	// transforms is set if it has a key that does more than list files.
	transforms bool
	// listed has where the entries of resources lie.
	listed map[string]bool
}

type kustomizationSpec struct {
	Namespace      string   `json:"namespace"`
	Entries        []string `json:"resources"`
	Bases          []string `json:"bases"`
	Components     []string `json:"components"`
	Patches        []entry  `json:"patches"`
	JSONPatches    []entry  `json:"patchesJson6902"`
	StrategicMerge []string `json:"patchesStrategicMerge"`
	ConfigMaps     []entry  `json:"configMapGenerator"`
	Secrets        []entry  `json:"secretGenerator"`
}

// entry is a patch, which has a path, or a generator, which has files.
type entry struct {
	Path  string   `json:"path"`
	Files []string `json:"files"`
}

// KustomizationIn returns the kustomization of a folder, given by its real path, or nil.
func (l *Loader) KustomizationIn(dir string) *Kustomization {
	return l.kustomizationIn(dir, l.untrustedBound(dir))
}

func (l *Loader) kustomizationIn(dir, bound string) *Kustomization {
	if l.FS == nil {
		return nil
	}
	children, _ := fs.ReadDir(l.FS, filepath.ToSlash(dir))
	for _, child := range children {
		if name := child.Name(); isKustomizationName(name) {
			f := &File{Root: &Root{Dir: dir}, Path: name, Real: filepath.Join(dir, name)}
			if data, err := l.peek(f.Real, bound); err == nil {
				l.parse(f, data, object.Ignored)
				return f.Kustomization
			}
		}
	}
	return nil
}

// kustomization reads a file that has the name of one. It is nil if the file holds something else.
func (l *Loader) kustomization(f *File) *Kustomization {
	fields := object.Map(f.Value())
	// Flux has a Kustomization too, which is an ordinary object.
	if apiVersion := object.String(fields, "apiVersion"); fields == nil || (apiVersion != "" && !strings.HasPrefix(apiVersion, "kustomize.config.k8s.io/")) {
		return nil
	}
	k := &Kustomization{loader: l, dir: f.Root.Join(path.Dir(f.Path)), listed: map[string]bool{}}
	// What does not fit is kustomize's to report. The rest still counts.
	_ = decode.Strict(fields, &k.kustomizationSpec, "")
	for key := range fields {
		k.transforms = k.transforms || !slices.Contains([]string{"apiVersion", "kind", "metadata", "resources"}, key)
	}
	for _, resource := range k.Entries {
		k.listed[filepath.Join(k.dir, resource)] = true
	}
	return k
}

// Lists reports whether resources names a file, which need not exist.
func (k *Kustomization) Lists(location string) bool { return k.listed[location] }

// needsBuild reports whether the kustomization does more than list files beneath a folder.
func (k *Kustomization) needsBuild(root string) bool {
	return k.transforms || slices.ContainsFunc(k.Entries, func(resource string) bool {
		location := filepath.Join(k.dir, resource)
		return !within(location, root) || strings.Contains(resource, ":/") || (!build.IsManifestName(resource) && !k.loader.exists(location))
	})
}

// Resources returns the real paths of the files and folders that it builds.
func (k *Kustomization) Resources() []string {
	return k.resolve(slices.Concat(k.Entries, k.Bases, k.Components))
}

// OtherFiles returns the real paths of the files that it reads as patches or as data.
func (k *Kustomization) OtherFiles() []string {
	files := slices.Clone(k.StrategicMerge)
	for _, p := range slices.Concat(k.Patches, k.JSONPatches) {
		files = append(files, p.Path)
	}
	for _, g := range slices.Concat(k.ConfigMaps, k.Secrets) {
		for _, file := range g.Files {
			files = append(files, file[strings.Index(file, "=")+1:])
		}
	}
	return k.resolve(files)
}

// resolve leaves out the names that do not exist.
func (k *Kustomization) resolve(names []string) (paths []string) {
	for _, name := range names {
		if path, err := k.loader.realPath(filepath.Join(k.dir, name)); err == nil {
			paths = append(paths, path)
		}
	}
	return paths
}
