package load

import (
	"bytes"
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// Survey says what the paths of a command are.
type Survey struct {
	// Files are read as they are, and Builds are built, each as one app.
	Files, Builds []string
	// Repository is the one path, if that is a repository.
	Repository string

	// config is the one at the top of the first folder, or nil.
	config configObjects
}

// AsRepository returns the survey of a folder that is to be read as a repository, whatever it holds.
func (l *Loader) AsRepository(dir string) Survey {
	return Survey{Repository: dir, config: l.configAtTop(dir)}
}

// HasConfig reports whether a Pregen lies at the top of the folder.
func (s Survey) HasConfig() bool { return len(s.config) > 0 }

// Built returns a path that is not read as it is, or "".
func (s Survey) Built() string { return cmp.Or(append(slices.Clone(s.Builds), s.Repository)...) }

// Survey tells files from builds and repositories. It reads only configs and kustomizations.
func (l *Loader) Survey(paths []string) (s Survey, errs diag.List) {
	for _, path := range paths {
		dir := l.buildFolder(path)
		if info, err := l.stat(path); path == Stdin || err != nil || (!info.IsDir() && dir == "") {
			s.Files = append(s.Files, path)
			continue
		}
		configs := l.configAtTop(cmp.Or(dir, path))
		merged, _, _ := l.merge(configs)
		switch {
		case len(configs.repository().Clusters) > 0, dir == "" && l.holdsBuild(path, slices.Concat(merged.Policies, merged.Triggers, merged.Context, merged.Sources)):
			if s.Repository = path; len(paths) > 1 {
				errs.Add(diag.InFile(path, 0).Errorf("is a repository, and so must be the only path").
					Curef("give the others under --policies, --triggers or --context, or name one of its builds"))
			}
			s.config = configs
		case dir != "":
			if s.Builds = append(s.Builds, dir); s.config == nil {
				s.config = configs
			}
		default:
			s.Files = append(s.Files, path)
		}
	}
	return s, errs
}

func (configs configObjects) repository() (r config.Repository) {
	for _, c := range configs {
		overrides, _ := config.Read(c.Object, c.dir)
		r = overrides.Repository
	}
	return r
}

// ConfigName is the file that pregen init writes.
const ConfigName = "pregen.yaml"

// configAtTop returns the object in ConfigFile, or else the Pregens among a folder's own files.
func (l *Loader) configAtTop(dir string) configObjects {
	if l.ConfigFile != "" {
		configs, _ := l.withConfigFile(nil)
		return configs
	}
	var configs configObjects
	children, _ := fs.ReadDir(l.FS, filepath.ToSlash(dir))
	for _, child := range children {
		if !child.Type().IsRegular() || !build.IsManifestName(child.Name()) {
			continue
		}
		name := filepath.Join(dir, child.Name())
		if data, err := fs.ReadFile(l.FS, filepath.ToSlash(name)); err == nil && bytes.Contains(data, []byte(object.Config.Name)) {
			file, _ := manifest.Parse(data, object.Origin{File: name, Path: child.Name()})
			for _, o := range file.Objects() {
				if o.ID.Kind.Group == object.Config.Group {
					configs = append(configs, configObject{o, dir})
				}
			}
		}
	}
	return configs
}

// buildFolder returns the folder to build for a path: a chart or, outside a kpt package,
// a kustomization that does more than list files, or the file that makes it one. It is "" for any other.
func (l *Loader) buildFolder(path string) string {
	if _, onDisk := l.FS.(OS); !onDisk || path == Stdin {
		return ""
	}
	dir := path
	if name := filepath.Base(path); name == chartFile || isKustomizationName(name) {
		dir = filepath.Dir(path)
	}
	resolved, err := l.realPath(dir)
	if info, statErr := l.stat(resolved); err != nil || statErr != nil || !info.IsDir() || !l.exists(path) {
		return ""
	}
	if l.exists(filepath.Join(resolved, chartFile)) {
		if l.Build.Pure {
			return ""
		}
		return dir
	}
	if k := l.KustomizationIn(resolved); k != nil && !l.exists(filepath.Join(resolved, kptfile)) && k.needsBuild(resolved) {
		return dir
	}
	return ""
}

// holdsBuild reports whether a folder outside a kpt package holds a chart or a
// kustomization that must be built, other than beneath the paths of a role.
func (l *Loader) holdsBuild(path string, roles []string) bool {
	root, err := l.realPath(path)
	if _, onDisk := l.FS.(OS); err != nil || !onDisk {
		return false
	}
	ignore, _ := l.krmignore(root)
	roles = lists.Map(roles, l.mustRealPath)
	var holds func(dir string) bool
	holds = func(dir string) bool {
		children, _ := fs.ReadDir(l.FS, filepath.ToSlash(dir))
		has := func(test func(string) bool) bool {
			return slices.ContainsFunc(children, func(child fs.DirEntry) bool {
				return test(child.Name()) && !ignore.Match(filepath.Join(dir, child.Name()), false)
			})
		}
		switch {
		case slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == kptfile }):
			return false
		case has(func(name string) bool { return name == chartFile }):
			return true
		case has(isKustomizationName):
			if k := l.KustomizationIn(dir); k != nil && k.needsBuild(root) {
				return true
			}
		}
		return slices.ContainsFunc(children, func(child fs.DirEntry) bool {
			inner := filepath.Join(dir, child.Name())
			return child.IsDir() && !strings.HasPrefix(child.Name(), ".") && !ignore.Match(inner, true) && !l.isOutput(inner) && !slices.Contains(roles, inner) && holds(inner)
		})
	}
	return holds(root)
}
