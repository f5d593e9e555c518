package load

import (
	"path/filepath"
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/render"
)

// roleFiles has the files that policies, triggers and context name, by real
// path, each with the real path of the argument that led to it.
type roleFiles map[string]string

// has reports whether a file has such a role, though an argument for items
// leads to it too. Of two arguments, the more exact one decides.
func (r roleFiles) has(file, argument string) bool {
	own, found := r[file]
	return found && len(own) >= len(argument)
}

// readRoles reads the paths of sources, policies, triggers and context into an input.
// Those of the confined keys must lie beneath the working directory.
func (l *Loader) readRoles(in *render.Input, confined []string) roleFiles {
	c, named := &in.Config, roleFiles{}
	for _, key := range []struct {
		name  string
		paths []string
		role  object.Role
	}{
		{"sources", c.Sources, object.Item},
		{"policies", c.Policies, object.FromPolicies},
		{"triggers", c.Triggers, object.FromTriggers},
		{"context", c.Context, object.FromContext},
	} {
		files, keyErrs := l.readRole(key.name, key.paths, key.role, slices.Contains(confined, key.name))
		missing, unseen := files.missing(key.role)
		in.Diagnostics, in.Unseen = slices.Concat(in.Diagnostics, keyErrs, missing), append(in.Unseen, unseen...)
		for _, f := range files.All {
			if key.role != object.Item && len(f.Named) >= len(named[f.Real]) {
				named[f.Real] = f.Named
			}
		}
		for _, o := range files.Objects() {
			in.Extra = append(in.Extra, inRole(o, key.role))
		}
	}
	return named
}

func (l *Loader) readRole(key string, paths []string, role object.Role, confined bool) (*Files, diag.List) {
	outside := func(name string) (*Files, diag.List) {
		return &Files{}, diag.List{diag.InFile(name, 0).Errorf("a config's %s must lie beneath the working directory", key).
			Curef("run from a folder above it, or give it as --%s", key)}
	}
	for _, path := range paths {
		if confined && (path == Stdin || !l.beneathWorkingDir(path)) {
			return outside(path)
		}
	}
	files, errs := l.Read(paths, role)
	for _, f := range files.All {
		if confined && !l.beneathWorkingDir(f.Real) {
			return outside(f.Name())
		}
	}
	if errs := files.buildErrors("pregen render --" + key + " - PATH"); len(errs) > 0 {
		return &Files{}, errs
	}
	return files, append(errs, files.Diagnostics()...)
}

func (l *Loader) beneathWorkingDir(path string) bool {
	workingDir, err := l.realPath(".")
	if err != nil {
		// With no file system, reading will say so.
		return l.FS == nil
	}
	resolved, err := l.realPath(path)
	if err != nil {
		// Reading will say that it is missing, which is told only of what is inside.
		return filepath.IsLocal(path) || within(path, workingDir)
	}
	return within(resolved, workingDir)
}

// inRole returns an object in a role, and in no package that this run renders.
func inRole(o *object.Object, role object.Role) *object.Object {
	return o.WithOrigin(object.Origin{File: o.Origin.File, Line: o.Origin.Line, Role: role})
}
