package load

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/render/reconcile"
)

// This file finds input that is missing, so that it is not taken for input that was deleted.

var errEmptyInput = diag.Errorf("holds no Kubernetes object").WithCode(diag.EmptyInput).
	Curef("correct the path, or run again what fills it; allow this if it is meant to be empty")

// argument is a path as the user spelt it, and the real paths of the files behind it.
type argument struct {
	name  string
	files []string
}

// missing returns an error for each path that yields no object in a role, and
// what else may be missing behind the others.
func (files *Files) missing(role object.Role) (errs diag.List, others []reconcile.Unseen) {
	yields := map[string]bool{}
	for _, f := range files.All {
		// A file that cannot be parsed has its own error, and so has an empty pipe of items.
		yields[f.Real] = f.Diagnostics.Fails() || (role == object.Item && (f.Root == nil || f.Kustomization != nil)) ||
			slices.ContainsFunc(f.Objects(), func(o *object.Object) bool { return role == object.Item || !o.Tooling() })
	}
	reported := map[string]bool{}
	for _, a := range files.arguments {
		if slices.ContainsFunc(a.files, func(file string) bool { return yields[file] }) {
			continue
		}
		name := a.name
		if name == Stdin {
			name = StdinName
		}
		errs.Add(errEmptyInput.At(diag.InFile(name, 0)))
		for _, file := range a.files {
			reported[file] = true
		}
	}
	others = slices.Clone(files.unseen)
	for _, f := range files.All {
		switch {
		case len(f.Diagnostics) > 0 || reported[f.Real]:
		case f.Empty():
			others = append(others, unseen(f.Name(), "is empty", "restore it, or delete it"))
		case f.HasRemnant() && f.Root != nil:
			others = append(others, unseen(f.Name(), "has text that is no object", "restore it, or delete it"))
		}
	}
	if role == object.FromPolicies && len(errs) == 0 && len(files.arguments) > 0 &&
		!slices.ContainsFunc(files.Objects(), func(o *object.Object) bool { return o.ID.Kind.IsPolicy() }) {
		others = append(others, unseen(files.arguments[0].name, "holds no policy", "restore its policies"))
		others[len(others)-1].OnlyPolicies = true
	}
	for i := range others {
		others[i].Role = role
	}
	return errs, others
}

func unseen(name, what, cure string) reconcile.Unseen {
	return reconcile.Unseen{Place: diag.InFile(name, 0), What: what, Cure: cure}
}

// leadsOut reports whether a link is broken, or leads to a folder outside its root.
func (w *walker) leadsOut(link *File) bool {
	target, err := w.realPath(link.Real)
	if err != nil {
		return true
	}
	info, err := w.stat(target)
	return err == nil && info.IsDir() && !within(target, link.Root.Dir)
}

func (l *Loader) isSubmodule(dir string) bool {
	for parent := range l.above(dir) {
		modules, _ := l.peek(filepath.Join(parent, ".gitmodules"), parent)
		for line := range strings.Lines(string(modules)) {
			if key, path, _ := strings.Cut(line, "="); strings.TrimSpace(key) == "path" && filepath.Join(parent, strings.Trim(path, " \t\r\n\"")) == dir {
				return true
			}
		}
	}
	return false
}
