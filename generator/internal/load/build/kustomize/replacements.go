package kustomize

import (
	"bytes"
	"cmp"
	"strings"

	"sigs.k8s.io/kustomize/api/types"
	"sigs.k8s.io/kustomize/kyaml/resid"
	k8syaml "sigs.k8s.io/yaml"
)

// replacements returns replacements with those of files in their places.
func (p *plan) replacements(f *folder, written []types.ReplacementField) (all []types.ReplacementField) {
	for i, replacement := range written {
		field, list := indexed("replacements", i), []types.Replacement{replacement.Replacement}
		if replacement.Path != "" {
			if replacement.Source != nil || len(replacement.Targets) > 0 {
				p.fail(f.at(field).Errorf("has both a path and a replacement").Curef("keep one"))
			}
			list = p.replacementsIn(f, field, replacement.Path)
		}
		for _, one := range list {
			if f.feedsBack(one) {
				p.fail(f.at(field).Errorf("replacements copy their own results too many times").Curef("copy from the first source instead"))
				return nil
			}
			all = append(all, types.ReplacementField{Replacement: one})
		}
	}
	return all
}

func (p *plan) replacementsIn(f *folder, field, written string) []types.Replacement {
	file, data, ok := p.load(f, field, written)
	if !ok {
		return nil
	}
	list := make([]types.Replacement, 1)
	text, err := k8syaml.YAMLToJSON(data)
	if bytes.HasPrefix(text, []byte("[")) {
		err = k8syaml.Unmarshal(data, &list)
	} else if err == nil {
		err = k8syaml.Unmarshal(data, &list[0])
	}
	if err != nil {
		p.fail(file.place().Errorf("%s", shorten(err.Error())).Curef("write a replacement, or a list of them"))
		return nil
	}
	return list
}

// maxCopies bounds how many copies of one value replacements may pile up in a field.
const maxCopies = 1 << 14

// copied is a field that a replacement writes to, and how many copies of a value it may then hold.
type copied struct {
	id     resid.ResId
	field  string
	copies int
}

// feedsBack notes a replacement, and reports whether it is part of a chain that
// doubles a value again and again. The library has no limit of its own on that.
func (f *folder) feedsBack(replacement types.Replacement) bool {
	if replacement.Source == nil {
		return false
	}
	from, id := cmp.Or(replacement.Source.FieldPath, types.DefaultReplacementFieldPath), replacement.Source.ResId
	copies := 1
	for _, c := range f.copies {
		if (id.Name == "" || c.id.Name == "" || id.Name == c.id.Name) && (id.Kind == "" || c.id.Kind == "" || id.Kind == c.id.Kind) &&
			strings.HasPrefix(c.field+".", from+".") {
			copies += c.copies
		}
	}
	for _, target := range replacement.Targets {
		if target != nil && target.Select != nil {
			for _, field := range target.FieldPaths {
				f.copies = append(f.copies, copied{target.Select.ResId, field, copies})
			}
		}
	}
	return copies > maxCopies
}
