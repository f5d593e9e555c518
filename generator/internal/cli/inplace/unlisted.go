package inplace

import (
	"path"
	"path/filepath"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load"
)

// Unlisted warns of the kustomizations that the changes outdate: they lack a
// new file, or list one that is gone.
func Unlisted(files *load.Files, changes []Change) diag.List {
	kustomizations := map[string]*load.File{}
	for _, f := range files.All {
		if f.Kustomization != nil {
			kustomizations[filepath.Dir(f.Real)] = f
		}
	}
	var warnings diag.List
	for _, change := range changes {
		location := change.root.Join(change.path)
		var nearest *load.File
		for dir := location; nearest == nil && dir != change.root.Dir; {
			dir = filepath.Dir(dir)
			nearest = kustomizations[dir]
		}
		if nearest == nil {
			continue
		}
		place, relative := diag.InFile(nearest.Name(), 0), strings.TrimPrefix(change.path, path.Dir(nearest.Path)+"/")
		switch isListed := nearest.Kustomization.Lists(location); {
		case change.Before == nil && !isListed:
			warnings.Add(place.Warnf(diag.Unlisted, "lacks %s", relative).Curef("add it to resources, or kustomize will not build it"))
		case change.After == nil && isListed:
			warnings.Add(place.Warnf(diag.Unlisted, "still lists %s", relative).Curef("remove it from resources, as it is no longer generated"))
		}
	}
	return warnings
}
