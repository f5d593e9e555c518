package kustomize

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Usage is the paths in the repository that one kustomization names. They need not exist. Its slices are shared.
type Usage struct {
	// Others has patches, data, plugin configs, and the folders of local charts.
	Resources, Components, Others []string
	IsComponent                   bool
}

// Uses tells, with no build, what a folder's kustomization names. One that is
// broken names nothing. A Flux Kustomization in a file of that name is none.
func Uses(r *build.Repository, dir string) (uses Usage, isKustomization bool) {
	type told struct {
		uses Usage
		is   bool
	}
	found := build.Reusable(r, "kustomize uses", dir, func(r *build.Repository) (t told) {
		t.uses, t.is = readUses(r, dir)
		return t
	})
	return found.uses, found.is
}

func readUses(r *build.Repository, dir string) (uses Usage, isKustomization bool) {
	name := r.KustomizationIn(dir)
	if name == "" {
		return Usage{}, false
	}
	var k types.Kustomization
	if data, err := fs.ReadFile(r, name); err != nil || k.Unmarshal(data) != nil {
		file, _ := r.Parse(name)
		return Usage{}, file == nil || !slices.ContainsFunc(file.Objects(), func(o *object.Object) bool { return o.ID.Kind.Group != "kustomize.config.k8s.io" })
	}
	k.FixKustomization()
	local := func(entries []string) (paths []string) {
		for _, entry := range entries {
			if joined := path.Join(dir, entry); entry != "" && !path.IsAbs(entry) && !isFetched(r, dir, entry) && !isInline(entry) && fs.ValidPath(joined) {
				paths = append(paths, joined)
			}
		}
		return paths
	}
	return Usage{local(k.Resources), local(k.Components), local(otherEntries(&k)), k.Kind == types.ComponentKind}, true
}

func otherEntries(k *types.Kustomization) []string {
	entries := slices.Concat(k.Crds, k.Configurations, k.Generators, k.Transformers, k.Validators, []string{k.OpenAPI["path"]})
	for _, p := range k.PatchesStrategicMerge { //nolint:staticcheck // Repositories still use the field.
		entries = append(entries, string(p))
	}
	for _, p := range slices.Concat(k.Patches, k.PatchesJson6902) { //nolint:staticcheck // Repositories still use the field.
		entries = append(entries, p.Path)
	}
	for _, replacement := range k.Replacements {
		entries = append(entries, replacement.Path)
	}
	for _, g := range generatorsOf(k) {
		entries = append(entries, g.EnvSources...)
		for _, source := range g.FileSources {
			entries = append(entries, source[strings.Index(source, "=")+1:])
		}
	}
	for _, chart := range k.HelmCharts {
		entries = append(append(entries, chartFolder(k.HelmGlobals, chart), chart.ValuesFile), chart.AdditionalValuesFiles...)
	}
	return entries
}

func generatorsOf(k *types.Kustomization) (all []*types.GeneratorArgs) {
	for i := range k.ConfigMapGenerator {
		all = append(all, &k.ConfigMapGenerator[i].GeneratorArgs)
	}
	for i := range k.SecretGenerator {
		all = append(all, &k.SecretGenerator[i].GeneratorArgs)
	}
	return all
}

// chartFolder returns where kustomize looks for a chart before it would pull it.
func chartFolder(globals *types.HelmGlobals, chart types.HelmChart) string {
	home := types.HelmDefaultHome
	if globals != nil && globals.ChartHome != "" {
		home = globals.ChartHome
	}
	if chart.Version != "" && chart.Repo != "" {
		home = path.Join(home, chart.Name+"-"+chart.Version)
	}
	return path.Join(home, chart.Name)
}

// isInline reports whether an entry that may be a path is YAML instead.
func isInline(entry string) bool {
	return strings.Contains(entry, "\n") || strings.HasPrefix(strings.TrimSpace(entry), "{")
}
