// Package kustomize builds kustomizations in process.
package kustomize

import (
	"sigs.k8s.io/kustomize/api/types"

	"github.com/pregen-dev/pregen/generator/internal/load/build"
)

// Options say how a folder is built. The zero value is plain kustomize build.
type Options struct {
	// Edit changes the top kustomization before the build, as Flux and Argo CD do.
	// With it, a folder that has none starts from an empty one.
	Edit func(*types.Kustomization)
	// LoadAnywhere lets a kustomization load files from outside its own folder, as under Flux.
	LoadAnywhere bool
	// Hidden selects the paths that do not exist for this build.
	Hidden func(name string, isDir bool) bool
	// HiddenKey is equal for equal Hidden functions. Without it, a build with Hidden is not cached.
	HiddenKey string
	// NoPlugins refuses all but the built-in plugins, even with AllowExec, as Flux does.
	NoPlugins bool
	// NoHelmCharts refuses helmCharts, as Flux does.
	NoHelmCharts bool
}

// Build builds a folder.
func Build(r *build.Repository, dir string, options Options) build.Result {
	return build.Failed(r.Place(dir).Errorf("is not built yet %v", options.LoadAnywhere))
}
