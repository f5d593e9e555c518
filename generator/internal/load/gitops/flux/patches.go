package flux

import (
	"encoding/json"
	"slices"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
)

// patchSet is what a Kustomization and a HelmRelease's post-renderer have in common.
type patchSet struct {
	Patches []patch `json:"patches"`
	Images  []struct {
		Name    string `json:"name"`
		NewName string `json:"newName"`
		NewTag  string `json:"newTag"`
		Digest  string `json:"digest"`
	} `json:"images"`

	// Only the beta versions have these two.
	StrategicMerge []any `json:"patchesStrategicMerge"`
	JSON6902       []struct {
		Patch  []any     `json:"patch"`
		Target *selector `json:"target"`
	} `json:"patchesJson6902"`
}

type patch struct {
	Patch  string    `json:"patch"`
	Target *selector `json:"target"`
}

type selector struct {
	Group              string `json:"group"`
	Version            string `json:"version"`
	Kind               string `json:"kind"`
	Namespace          string `json:"namespace"`
	Name               string `json:"name"`
	AnnotationSelector string `json:"annotationSelector"`
	LabelSelector      string `json:"labelSelector"`
}

func (s *selector) forKustomize() *types.Selector {
	if s == nil {
		return nil
	}
	return &types.Selector{
		ResId:              resid.ResId{Gvk: resid.Gvk{Group: s.Group, Version: s.Version, Kind: s.Kind}, Namespace: s.Namespace, Name: s.Name},
		AnnotationSelector: s.AnnotationSelector, LabelSelector: s.LabelSelector,
	}
}

// addTo writes the patches and images into a kustomization. It returns the
// images whose entry loses a field that a later Flux would keep.
//
//nolint:staticcheck // The beta versions' patches go to kustomize's deprecated fields, which run at other points.
func (p patchSet) addTo(k *types.Kustomization) (unclear []string) {
	for _, patch := range p.Patches {
		k.Patches = append(k.Patches, types.Patch{Patch: patch.Patch, Target: patch.Target.forKustomize()})
	}
	for _, patch := range p.StrategicMerge {
		text, _ := json.Marshal(patch)
		k.PatchesStrategicMerge = append(k.PatchesStrategicMerge, types.PatchStrategicMerge(text))
	}
	for _, patch := range p.JSON6902 {
		text, _ := json.Marshal(patch.Patch)
		k.PatchesJson6902 = append(k.PatchesJson6902, types.Patch{Patch: string(text), Target: patch.Target.forKustomize()})
	}
	for _, entry := range p.Images {
		image := types.Image{Name: entry.Name, NewName: entry.NewName, NewTag: entry.NewTag, Digest: entry.Digest}
		i := slices.IndexFunc(k.Images, func(own types.Image) bool { return own.Name == image.Name })
		if i < 0 {
			k.Images = append(k.Images, image)
			continue
		}
		if own := k.Images[i]; (own.NewName != "" && image.NewName == "") || (own.NewTag+own.Digest != "" && image.NewTag+image.Digest == "") {
			unclear = append(unclear, image.Name)
		}
		k.Images[i] = image
	}
	return unclear
}
