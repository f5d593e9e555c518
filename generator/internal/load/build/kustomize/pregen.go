package kustomize

import (
	"io/fs"
	"path"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/fn/runtime/runtimeutil"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

func isPregen(function *runtimeutil.FunctionSpec) bool {
	if image := function.Container.Image; image != "" {
		image, _, _ = strings.Cut(path.Base(image), "@")
		image, _, _ = strings.Cut(image, ":")
		return image == "pregen"
	}
	return strings.TrimSuffix(path.Base(function.Exec.Path), ".exe") == "pregen"
}

// pregen keeps of a call to pregen what its caller could not do: the sources
// that kustomize goes on to change, and a policy that is given as the config.
func (p *plan) pregen(f *folder, c config, isGenerator bool) {
	origin := object.Origin{File: c.place.File, Line: c.place.Line}
	id := object.IDOf(c.value)
	if id.Kind.IsPolicy() {
		if policy, err := newObject(object.WithAnnotation(c.value, object.LocalConfigAnnotation, "true"), &source{origin: origin}); err == nil {
			p.policies = append(p.policies, policy)
		}
		return
	}
	settings := object.Map(c.value, "spec")
	if id.Kind != object.Config {
		settings = object.Map(c.value, "data")
	}
	for _, key := range object.SortedKeys(settings) {
		switch {
		case key == "sources":
			sources := object.Words(object.String(settings, key))
			for _, item := range object.List(settings, key) {
				sources = append(sources, object.Text(item))
			}
			for _, written := range sources {
				p.pregenSource(f, c.field, written, isGenerator)
			}
		case key != "strict" && key != "allow":
			p.result.Warnings.Add(c.place.Warnf(diag.Applier, "%s is not taken from a function's config", key).Curef("set it in the config that this run uses too"))
		}
	}
}

// pregenSource adds a file, a kustomization or a folder's manifests to the resources.
func (p *plan) pregenSource(f *folder, field, written string, isGenerator bool) {
	if !isGenerator {
		p.leaveOut(f.at(field).Errorf("pregen adds %s as a transformer", written).Curef("list it under resources, or the config under generators"))
		return
	}
	add := func(name string) {
		if name != "" {
			f.spec.Resources = append(f.spec.Resources, name)
		}
	}
	found, isDir, ok := p.find(f, field, written)
	switch {
	case !ok:
	case !isDir || found.r.KustomizationIn(found.name) != "":
		add(p.resource(f, field, written))
	default:
		_ = fs.WalkDir(found.r, found.name, func(name string, child fs.DirEntry, err error) error {
			switch {
			case err != nil:
				p.fail(found.r.Unreadable(name, err))
			case child.IsDir() && name != found.name && (strings.HasPrefix(child.Name(), ".") || found.r.IsOutput(name)):
				return fs.SkipDir
			case !child.IsDir() && build.IsManifestName(name) && !p.exceeded():
				add(p.manifest(f, path.Join(written, strings.TrimPrefix(name, found.name)), location{found.r, name}))
			}
			return nil
		})
	}
}
