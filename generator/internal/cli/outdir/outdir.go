// Package outdir plans what render --out writes: a file for each object, in a
// folder for each cluster and app. It removes only files that it wrote.
package outdir

import (
	"bytes"
	"cmp"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/cli/inplace"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/render"
	"github.com/pregen-dev/pregen/generator/internal/render/reconcile"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

// Cluster is one render to write. Outside a repository it has no name, and its objects no app.
type Cluster struct {
	*load.Cluster
	Result *render.Result
}

// Plan returns the changes that make a folder hold a cluster's objects, or with generatedOnly the generated ones.
func (f *Folder) Plan(c Cluster, generatedOnly bool) ([]inplace.Change, diag.List) {
	earlier := f.recordOf(c.Name)
	built, unbuilt := map[string]bool{}, map[string]bool{}
	for _, app := range c.Apps {
		built[app.Name], unbuilt[app.Name] = app.Built(), !app.Built()
	}
	if len(c.Apps) == 0 {
		built[""], unbuilt[""] = len(c.Input.Unbuilt) == 0, len(c.Input.Unbuilt) > 0
	}
	objects, diagnostics := c.Result.Applied(), diag.List(nil)
	if generatedOnly {
		objects, diagnostics = Generated(c.Result)
	}
	// An applier would prune what a part of an app lacks.
	objects = slices.DeleteFunc(objects, func(o *object.Object) bool { return unbuilt[o.AppName()] && !o.Generated() })
	want, errs := files(objects)

	// Anything may have come of an app that gave its objects last time, and now does not.
	lost := slices.DeleteFunc(slices.Clone(earlier.Apps), func(app string) bool { return !unbuilt[app] })
	now := record{Apps: lost}
	for app, isBuilt := range built {
		if isBuilt {
			now.Apps = append(now.Apps, app)
		}
	}
	have, kept := f.filesOf(c.Name), 0
	for name, text := range have {
		if app := strings.TrimSuffix(path.Dir(name), "."); isObjectFile(name) && (unbuilt[app] || len(lost) > 0) && (want[name] == nil || (unbuilt[app] && len(lost) > 0)) {
			want[name], kept = text, kept+1
		}
	}
	if kept > 0 && len(lost) > 0 {
		diagnostics.Add(diag.InFile(f.name(c.Name), 0).Warnf(diag.StaleOutput, "keeps %s, as %s is not built", diag.Count(kept, "old file"), cmp.Or(lost[0], "the input")).
			Curef("have it built again; or delete the folder, and render it anew"))
	}
	if generatedOnly {
		want[kustomizationFile] = kustomization(slices.Sorted(maps.Keys(want)))
	}
	now.Files = slices.Sorted(maps.Keys(want))
	want[build.OutputMarker] = now.text()

	changes, planErrs := f.changes(c.Name, have, want)
	return changes, slices.Concat(diagnostics, errs, planErrs)
}

const kustomizationFile = "kustomization.yaml"

func isObjectFile(name string) bool { return name != kustomizationFile && name != build.OutputMarker }

// Generated returns what rules have added, and warns of what the render changes in other objects, which is lost.
func Generated(result *render.Result) (objects []*object.Object, warnings diag.List) {
	for i, item := range result.Input.Items {
		now := result.Rendered[i]
		switch {
		case now == nil || !now.Applied() || object.Equal(now.Value, item.Value) || item.ID.Kind.IsPolicy():
		case item.Generated():
			warnings.Add(object.Allow(item.Place("").Warnf(diag.StaleOutput, "is out of date in its own app").
				Curef("delete it there, and it is written with the other generated objects"), item))
		case slices.ContainsFunc(result.Jobs, func(j render.Job) bool { return j.Item == item }):
			warnings.Add(object.Allow(item.Place("").Warnf(diag.Unnamed, "needs a name, but is not written").
				Curef("leave out --generated-only, or name it in its own file with pregen render --write"), item))
		default:
			warnings.Add(object.Allow(item.Place("").Warnf(diag.UnclearReference, "refers to a Job, but is not written").
				Curef("leave out --generated-only, or have a rule generate this object too"), item))
		}
	}
	return slices.DeleteFunc(slices.Clone(result.Added), func(o *object.Object) bool { return !o.Generated() || !o.Applied() }), warnings
}

// files returns the text of each object by its path: APP/KIND_NAMESPACE_NAME.yaml. The folder
// is flat, since Argo CD reads no subfolder unless told. A Job goes by its prefix, so that git sees one file change.
func files(objects []*object.Object) (map[string][]byte, diag.List) {
	const longestStem = 230
	texts, errs := make([][]byte, len(objects)), make(diag.List, len(objects))
	parallel.Each(len(objects), func(i int) {
		text := bytes.NewBufferString(header)
		if err := manifest.WriteStream(text, objects[i:i+1]); err != nil {
			errs[i] = diag.From(err).At(objects[i].Place(""))
		}
		texts[i] = text.Bytes()
	})
	order := make([]int, len(objects))
	for i := range order {
		order[i] = i
	}
	// Where two objects get one path, their order must not decide which is numbered.
	slices.SortFunc(order, func(a, b int) int {
		return cmp.Or(objects[a].ID.Compare(objects[b].ID), bytes.Compare(texts[a], texts[b]))
	})
	byPath := make(map[string][]byte, len(objects))
	for _, i := range order {
		o := objects[i]
		parts := []string{o.ID.Kind.Name, o.ID.Namespace, cmp.Or(o.Annotation(object.PrefixAnnotation), o.DisplayID().Name)}
		stem := reconcile.FileSafe(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "_"))
		stem = path.Join(o.AppName(), strings.TrimLeft(stem[:min(len(stem), longestStem)], "."))
		name := stem + ".yaml"
		for n := 2; byPath[name] != nil || !isObjectFile(path.Base(name)); n++ {
			name = stem + "_" + strconv.Itoa(n) + ".yaml"
		}
		byPath[name] = texts[i]
	}
	return byPath, slices.DeleteFunc(errs, func(d *diag.Diagnostic) bool { return d == nil })
}

func kustomization(names []string) []byte {
	return document(map[string]any{
		"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": lists.Map(names, func(name string) any { return name }),
	})
}

// document spells a plain value, which cannot fail.
func document(value map[string]any) []byte {
	text := bytes.NewBufferString(header)
	_ = manifest.WriteStream(text, []*object.Object{object.New(value, object.Origin{})})
	return text.Bytes()
}
