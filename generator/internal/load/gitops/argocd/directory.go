package argocd

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"path"
	"slices"

	"github.com/gobwas/glob"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
)

const skipMarker = "+argocd:skip-file-rendering"

// directory builds a folder of plain manifests.
func (s *source) directory(options directoryOptions) build.Result {
	include, exclude := s.matcher("include", options.Include, true), s.matcher("exclude", options.Exclude, false)
	if len(s.errs) > 0 {
		return build.Result{}
	}
	r := s.app.repository
	return once(r, "directory", []any{s.dir(), options}, func() build.Result {
		var results []build.Result
		var walk func(below string)
		walk = func(below string) {
			dir := path.Join(s.dir(), below)
			entries, err := fs.ReadDir(r, dir)
			if err != nil {
				results = append(results, build.Failed(r.Unreadable(dir, err)))
			}
			for _, entry := range entries {
				relative, name := path.Join(below, entry.Name()), path.Join(dir, entry.Name())
				switch {
				case entry.IsDir():
					if options.Recurse && entry.Name() != ".git" && !r.IsOutput(name) {
						walk(relative)
					}
				case slices.Contains([]string{".yaml", ".yml", ".json", ".jsonnet"}, path.Ext(name)) && include(relative) && !exclude(relative):
					results = append(results, readManifest(r, name))
				}
			}
		}
		walk(".")
		return build.Join(results...)
	})
}

// matcher compiles a glob in which * crosses slashes. unset is the answer where there is none.
func (s *source) matcher(field, pattern string, unset bool) func(string) bool {
	if pattern == "" {
		return func(string) bool { return unset }
	}
	compiled, err := glob.Compile(pattern)
	if err != nil {
		s.errs.Add(s.at("directory."+field).Errorf("%q is no glob", pattern).Curef("write one such as {*.yaml,config/*.json}"))
		return nil
	}
	return compiled.Match
}

// readManifest reads one file. What does not look like a manifest gives nothing.
func readManifest(r *build.Repository, name string) build.Result {
	resolved, err := r.Resolve(name)
	if errors.Is(err, fs.ErrNotExist) || r.IsDir(name) || (err == nil && r.IsOutput(resolved)) {
		return build.Result{}
	}
	file, errs := r.Parse(name)
	if file == nil {
		return build.Failed(errs...)
	}
	has := func(text string) bool { return bytes.Contains(file.Data(), []byte(text)) }
	strays := file.NonObjectLines()
	switch {
	case has(skipMarker):
		return build.Result{}
	case path.Ext(name) == ".jsonnet":
		return build.Failed(r.Place(name).Errorf("is Jsonnet, which pregen does not evaluate").Curef(runCure))
	case len(errs) == 0 && len(strays) == 0:
		return r.Read(name)
	}
	tolerated := !has("apiVersion:") || !has("kind:") || !has("metadata:")
	if path.Ext(name) == ".json" {
		tolerated = !has(`"kind"`) && json.Unmarshal(file.Data(), &struct{}{}) == nil
	}
	if tolerated && len(file.Objects()) == 0 {
		return build.Result{}
	}
	result := r.Read(name)
	if len(errs) == 0 {
		result.Errors = diag.List{diag.InFile(r.Name(name), strays[0]).Errorf("is no Kubernetes object, so Argo CD refuses the file").
			Curef("give it apiVersion and kind, or name the file in directory.exclude")}
	}
	return result
}
