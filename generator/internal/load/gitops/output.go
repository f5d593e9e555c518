package gitops

import (
	"bytes"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/load/build/kustomize"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

// Builds read a folder with a marker as empty. This file finds those that hold
// sources all the same, so that what came of them is not pruned.

// OutputHeader starts each file that --out writes, its markers too.
const OutputHeader = "# Written by pregen. Edits do not last."

// HasOutputHeader reports whether a text is that of a file which --out wrote.
func HasOutputHeader(text []byte) bool { return bytes.HasPrefix(text, []byte(OutputHeader)) }

// CheckOutput returns the apps, with an error on each from which a false marker hides files.
// searched is the folder in which the apps were discovered, or "". There a marker may hide a whole app.
func CheckOutput(r *build.Repository, apps []*App, searched string) []*App {
	apps = parallel.Map(apps, func(app *App) *App {
		checked := *app
		checked.Errors = slices.Concat(app.Errors, HiddenSources(r, app.Path, app.Result))
		return &checked
	})
	if searched == "" {
		return apps
	}
	for _, dir := range markedBeneath(r, searched) {
		err := falseMarker(r, dir)
		if err != nil && !slices.ContainsFunc(apps, func(app *App) bool { return slices.Contains(app.Errors, err) }) {
			apps = withNames(append(apps, &App{Result: build.Failed(err), Name: NameOf(r, dir), Path: dir}))
		}
	}
	return apps
}

// HiddenSources returns an error for each false marker that the build of a path has met.
func HiddenSources(r *build.Repository, name string, result build.Result) (errs diag.List) {
	if name == "" {
		return nil
	}
	met := []string{name}
	if r.IsDir(name) && r.KustomizationIn(name) == "" && !r.IsChart(name) {
		met = append(met, markedBeneath(r, name)...)
	}
	for _, file := range result.Files {
		if dir := path.Dir(file); slices.Contains(build.KustomizationNames, path.Base(file)) {
			met = append(met, build.Once(r, "output used", dir, func() []string {
				usage, _ := kustomize.Uses(r, dir)
				return slices.DeleteFunc(slices.Concat(usage.Resources, usage.Components), func(used string) bool { return !r.IsOutput(used) })
			})...)
		}
	}
	for _, name := range met {
		if err := falseMarkerAbove(r, name); err != nil && !slices.Contains(errs, err) {
			errs.Add(err)
		}
	}
	return errs
}

// markedBeneath returns the highest folders with a marker, in or at a folder.
func markedBeneath(r *build.Repository, dir string) []string {
	return build.Once(r, "output beneath", dir, func() []string {
		children, _ := fs.ReadDir(r, dir)
		if dir != "." && slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == build.OutputMarker }) {
			return []string{dir}
		}
		children = slices.DeleteFunc(children, func(child fs.DirEntry) bool { return !child.IsDir() || strings.HasPrefix(child.Name(), ".") })
		return slices.Concat(lists.Map(children, func(child fs.DirEntry) []string { return markedBeneath(r, path.Join(dir, child.Name())) })...)
	})
}

// falseMarkerAbove returns the error of the highest false marker that hides a path, or nil.
func falseMarkerAbove(r *build.Repository, name string) (found *diag.Diagnostic) {
	for name = path.Clean(name); r.IsOutput(name); name = path.Dir(name) {
		if err := falseMarker(r, name); err != nil {
			found = err
		}
	}
	return found
}

// falseMarker returns an error if a folder has a marker, and pregen did not write that or a manifest in it.
func falseMarker(r *build.Repository, dir string) *diag.Diagnostic {
	marker := path.Join(dir, build.OutputMarker)
	return build.Once(r, "output check", dir, func() (err *diag.Diagnostic) {
		// The folder of --out is checked by what writes it.
		if !r.Exists(marker) || (r.Output != "" && strings.HasPrefix(r.OnDisk(dir)+"/", r.Output+"/")) {
			return nil
		}
		if !startsWithHeader(r, marker) {
			return r.Place(marker).Errorf("hides its folder, but pregen did not write it").Curef("delete it")
		}
		_ = fs.WalkDir(r, dir, func(name string, entry fs.DirEntry, _ error) error {
			switch {
			case entry == nil || name == dir:
			case entry.IsDir() && strings.HasPrefix(entry.Name(), "."):
				return fs.SkipDir
			case !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && build.IsManifestName(name) && !startsWithHeader(r, name):
				err = r.Place(name).Errorf("lies in an output folder, but pregen did not write it").Curef("move it out, or delete %s", r.Name(marker))
				return fs.SkipAll
			}
			return nil
		})
		return err
	})
}

func startsWithHeader(r *build.Repository, name string) bool {
	file, err := r.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, int64(len(OutputHeader))))
	return HasOutputHeader(start)
}
