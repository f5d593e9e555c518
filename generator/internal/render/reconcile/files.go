package reconcile

import (
	"cmp"
	"path"
	"strconv"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// pathOf returns the file for a new object, or "" where items have no paths.
func (e *Earlier) pathOf(o *object.Object) string {
	// File systems allow 255 bytes. Objects whose names are cut alike share the file.
	const longestStem = 240
	if !e.in.Package.HasPaths {
		return ""
	}
	stem := FileSafe(o.ID.Kind.Name + "_" + cmp.Or(e.in.Namer.Prefix(o), o.ID.Name))
	return path.Join(e.in.Config.Output(), FileSafe(cmp.Or(o.ID.Namespace, "_cluster")), stem[:min(len(stem), longestStem)]+".yaml")
}

// FileSafe returns a name in lower case, with _ for all that a file's name should not have.
func FileSafe(name string) string {
	return strings.Map(func(r rune) rune {
		if (r >= 'a' && r <= 'z') || (r >= '0' && r <= '9') || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, strings.ToLower(name))
}

// AssignFiles gives the objects that a plan adds their files, after the items that
// are there. named has each of them in its final form.
func (e *Earlier) AssignFiles(plan *Plan, items, named []*object.Object) (placed []*object.Object, errs diag.List) {
	nextIndex := map[string]int{}
	for _, o := range items {
		if len(named) > 0 {
			nextIndex[o.Origin.Path] = max(nextIndex[o.Origin.Path], o.Origin.Index+1)
		}
	}
	for i, o := range named {
		file, g := e.pathOf(o), plan.Added[i]
		placed = append(placed, o.WithOrigin(object.Origin{File: file, Path: file, Index: nextIndex[file], App: g.Object.Origin.App}))
		nextIndex[file]++

		switch pkg, policy := e.in.Package, g.Rule.Policy.Object; {
		case !pkg.InPlace:
		case pkg.Partial:
			errs.Add(object.Allow(policy.Place(g.Rule.Field).Errorf("%s is new in a part of the package", g.ID).
				Curef("render the whole package, as it may exist in the rest; or allow this").WithCode(diag.PartialNew).For(g.Rule.Name, g.Owner.Trigger), policy, o))
		case object.InFolders(file, pkg.Subpackages...):
			errs.Add(policy.Place(g.Rule.Field).Errorf("%s would go to %s, in a subpackage, where this run could never update it", g.ID, file).
				Curef("set another outputDir").For(g.Rule.Name, g.Owner.Trigger))
		}
	}
	return placed, errs
}

// KeepMergeable gives Jobs the comment by which kpt pkg update knows one Job
// under all its names. A comment that is there stays: upstream has it too.
func KeepMergeable(jobs []*object.Object) []*object.Object {
	type place struct{ path, identity string }
	taken := map[place]bool{}
	for _, o := range jobs {
		taken[place{o.Origin.Path, o.MergeComment()}] = true
	}
	commented := make([]*object.Object, len(jobs))
	for i, o := range jobs {
		commented[i] = o
		if o.MergeComment() != "" || strings.EqualFold(path.Ext(o.Origin.Path), ".json") {
			continue
		}
		// Two equal comments in one file make the update fail.
		first := o.ID.Namespace + "/" + o.Annotation(object.PrefixAnnotation)
		identity := first
		for n := 2; taken[place{o.Origin.Path, identity}]; n++ {
			identity = first + strconv.Itoa(n)
		}
		taken[place{o.Origin.Path, identity}] = true
		commented[i] = o.WithMergeComment(identity)
	}
	return commented
}
