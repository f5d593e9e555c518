package kustomize

import (
	"bytes"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/kio"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

func (p *plan) patches(f *folder) {
	k := f.spec
	var merges []types.PatchStrategicMerge
	for i, written := range k.PatchesStrategicMerge { //nolint:staticcheck // Repositories still use the field.
		if name := p.mergePatch(f, indexed("patchesStrategicMerge", i), string(written)); name != "" {
			merges = append(merges, types.PatchStrategicMerge(name))
		}
	}
	list := func(field string, patches []types.Patch) (kept []types.Patch) {
		for i, patch := range patches {
			at, inline := indexed(field, i), strings.TrimSpace(patch.Patch)
			switch {
			case (inline == "") == (patch.Path == ""):
				p.fail(f.at(at).Errorf("needs one of path and patch").Curef("give exactly one"))
			case inline != "":
				patch.Path, patch.Patch = p.patchText(f, f.at(at), []byte(inline), patch.Target != nil), ""
			default:
				patch.Path = p.patchFile(f, at, patch.Path, patch.Target != nil)
			}
			if patch.Path != "" {
				kept = append(kept, patch)
			}
		}
		return kept
	}
	k.PatchesStrategicMerge, k.Patches, k.PatchesJson6902 = merges, list("patches", k.Patches), list("patchesJson6902", k.PatchesJson6902) //nolint:staticcheck // Repositories still use the field.
}

// mergePatch takes an entry of patchesStrategicMerge, which is a path or the patch itself.
func (p *plan) mergePatch(f *folder, field, written string) string {
	if isInline(written) {
		return p.patchText(f, f.at(field), []byte(written), false)
	}
	return p.patchFile(f, field, written, false)
}

func (p *plan) patchFile(f *folder, field, written string, hasTarget bool) string {
	file, data, ok := p.load(f, field, written)
	if !ok {
		return ""
	}
	return p.patchText(f, file.place(), data, hasTarget)
}

// patchText returns the name under which the library reads a patch, or "".
func (p *plan) patchText(f *folder, at diag.Place, data []byte, hasTarget bool) string {
	if !p.checkAliases(at, data) {
		return ""
	}
	jobs := f.jobs
	return p.add(&entry{place: at, content: func() ([]byte, error) {
		if bytes.Contains(data, []byte("generateName")) || (!hasTarget && len(p.numbered)+len(p.misses) > 0) {
			return p.aim(data, jobs, hasTarget)
		}
		return data, nil
	}})
}

// aim gives a strategic merge patch the placeholders of the objects that it
// means, and drops the documents whose objects were left out.
func (p *plan) aim(data []byte, jobs []job, hasTarget bool) ([]byte, error) {
	// What does not parse so is a JSON patch, or the library's to report.
	documents, _ := kio.FromBytes(data)
	var text []byte
	changed := false
	for _, document := range documents {
		written := document.GetName()
		names := []string{written}
		if prefix, err := document.GetString("metadata.generateName"); written == "" && err == nil {
			names[0] = placeholderFor(prefix)
		}
		if !hasTarget {
			names = namesFor(jobs, document.GetKind(), document.GetNamespace(), names[0])
		}
		for _, name := range names {
			if changed = changed || name != written; name != document.GetName() {
				if err := document.SetName(name); err != nil {
					return nil, err
				}
			}
			if !hasTarget && p.missedPatch(document) {
				changed = true
				continue
			}
			var err error
			if text, err = appendDocument(text, document); err != nil {
				return nil, err
			}
		}
	}
	if !changed {
		return data, nil
	}
	return text, nil
}

func (p *plan) missedPatch(patch *yaml.RNode) bool {
	id := (&resource.Resource{RNode: *patch}).CurId()
	return slices.ContainsFunc(p.misses, func(miss string) bool { return strings.Contains(miss, "no matches for Id "+id.String()+";") })
}
