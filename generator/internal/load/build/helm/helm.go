// Package helm builds charts with the helm on PATH.
package helm

import (
	"github.com/pregen-dev/pregen/generator/internal/load/build"
)

// Chart says where a chart lies: at a Path in the repository, or else at a URL.
type Chart struct {
	Path string
	// URL is that of a chart repository, or starts with oci://. Version may be a range.
	URL, Name, Version string
}

// Release is the arguments of helm template.
type Release struct {
	Chart           Chart
	Name, Namespace string
	// Values are laid over the chart's own, in order. With ReplaceValues, they take its place.
	Values        []Values
	ReplaceValues bool
	// Set, SetString and SetFile are as for helm's flags: KEY=VALUE, and KEY=PATH in the repository.
	Set, SetString, SetFile []string

	IncludeCRDs, SkipTests bool
	KubeVersion            string
	APIVersions            []string
}

// Values is one of: a file in the repository, a file in the chart, or a value.
type Values struct {
	File, InChart string
	Inline        map[string]any
}

// Template builds a release.
func Template(r *build.Repository, release Release) build.Result {
	return build.Failed(r.Place(release.Chart.Path).Errorf("is not built yet"))
}
