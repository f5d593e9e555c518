package kustomize

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

func (p *plan) openTop(dir string) *folder {
	found, isDir, err := p.stat(p.r, dir)
	switch {
	case err != nil:
		p.fail(p.r.Unreadable(dir, err))
	case !isDir:
		p.fail(p.r.Place(dir).Errorf("is no folder").Curef("name the folder that has the kustomization"))
	default:
		return p.openFolder(found, p.options.Edit)
	}
	return nil
}

// openFolder reads a folder's kustomization. It is nil if that fails.
func (p *plan) openFolder(dir location, edit func(*types.Kustomization)) *folder {
	f := &folder{location: dir, file: path.Join(dir.name, build.KustomizationNames[0]), spec: &types.Kustomization{}}
	var files []location
	for _, name := range build.KustomizationNames {
		if file, isDir, err := p.stat(dir.r, path.Join(dir.name, name)); err == nil && !isDir {
			files, f.file = append(files, file), path.Join(dir.name, name)
		}
	}
	switch f.isImplied = len(files) == 0; {
	case len(files) > 1:
		p.fail(dir.place().Errorf("has more than one kustomization file").Curef("keep one"))
		return nil
	case f.isImplied && edit == nil:
		p.fail(dir.place().Errorf("has no kustomization.yaml").Curef("add one, or list the folder's files"))
		return nil
	case len(files) == 1:
		data, ok := p.read(files[0])
		if !ok {
			return nil
		}
		f.text = data
		if err := f.spec.Unmarshal(data); err != nil {
			p.fail(f.at("").Errorf("%s", shorten(err.Error())).Curef("correct the kustomization"))
			return nil
		}
	}
	if edit != nil {
		edit(f.spec)
		// What the edit has put in may be shared, and the build rewrites it.
		text, err := toJSON(f.spec)
		if f.spec = new(types.Kustomization); err != nil || f.spec.Unmarshal(text) != nil {
			p.fail(f.at("").Errorf("cannot take the app's settings").Curef("correct them"))
			return nil
		}
		p.noteText(text)
	}
	if f.spec.FixKustomization(); edit == nil && f.spec.CheckEmpty() != nil {
		p.fail(f.at("").Errorf("is empty").Curef("list its resources, or write resources: []"))
		return nil
	}
	if errs := f.spec.EnforceFields(); len(errs) > 0 {
		p.fail(f.at("").Errorf("%s", errs[0]).Curef("correct the kustomization"))
		return nil
	}
	return f
}

// include puts entries in place of all that a kustomization names, and returns
// its own entry's name. jobs are those that a Component is applied to.
func (p *plan) include(f *folder, written string, jobs []job) (string, []job) {
	k := f.spec
	if f.namespace, f.jobs = k.Namespace, jobs; len(p.open) > 0 {
		f.namespace = cmp.Or(k.Namespace, p.open[len(p.open)-1].namespace)
	}
	p.open, p.folders = append(p.open, f), p.folders+1
	defer func() { p.open = p.open[:len(p.open)-1] }()
	if p.exceeded() {
		return "", nil
	}
	p.hasDeprecated = p.hasDeprecated || len(*k.CheckDeprecatedFields()) > 0
	p.hasReferences = p.hasReferences || len(k.Crds)+len(k.Configurations)+len(k.Vars) > 0 //nolint:staticcheck // Repositories still use vars.
	// With all its entries left out, the library would refuse it as empty.
	k.MetaData = &types.ObjectMeta{}

	k.Resources = rewrite("resources", k.Resources, func(field, written string) string { return p.resource(f, field, written) })
	data := func(field, written string) string { return p.data(f, field, written) }
	k.Crds, k.Configurations = rewrite("crds", k.Crds, data), rewrite("configurations", k.Configurations, data)
	p.schema(f)
	p.generators(f)
	charts := p.charts(f)
	k.Generators = p.plugins(f, "generators", k.Generators, &charts)
	k.Components = rewrite("components", k.Components, func(field, written string) string { return p.component(f, field, written) })
	p.addCharts(f, charts)
	p.patches(f)
	k.Replacements = p.replacements(f, k.Replacements)
	k.Transformers, k.Validators = p.plugins(f, "transformers", k.Transformers, nil), p.plugins(f, "validators", k.Validators, nil)

	return p.addFolder(f, written), renamed(f.jobs, k)
}

func (p *plan) addFolder(f *folder, written string) string {
	e := &entry{written: written, place: f.at(""), dir: f.r.OnDisk(f.name), file: path.Base(f.file)}
	e.content = func() ([]byte, error) { return toJSON(p.finalSpec(f)) }
	return p.add(e)
}

// finalSpec returns a kustomization with what depends on the whole tree.
func (p *plan) finalSpec(f *folder) types.Kustomization {
	k := *f.spec
	k.Patches, k.PatchesJson6902 = p.aimAtNumbered(k.Patches), p.aimAtNumbered(k.PatchesJson6902) //nolint:staticcheck // Repositories still use the field.
	if len(p.misses) > 0 {
		p.dropMissed(&k)
	}
	if f.isTop && (p.hasLocalConfig || p.hasFunctions) {
		k.Transformers = append(slices.Clip(k.Transformers), p.add(&entry{isOwn: true, content: constant([]byte(keepLocalConfig))}))
	}
	return k
}

// rewrite replaces each of a field's entries, and drops those that become "".
func rewrite(field string, entries []string, replace func(field, written string) string) (names []string) {
	for i, written := range entries {
		if name := replace(indexed(field, i), written); name != "" {
			names = append(names, name)
		}
	}
	return names
}

func indexed(field string, i int) string { return fmt.Sprintf("%s[%d]", field, i) }

// findBase resolves or fetches an entry that may be a file or a folder. pregen's own output is none.
func (p *plan) findBase(f *folder, field, written string, how fetchAs) (found location, isDir, ok bool) {
	switch {
	case p.exceeded():
		return found, false, false
	case isFetched(f.r, f.name, written):
		return p.fetch(f, field, written, how)
	case written == "":
		p.fail(f.at(field).Errorf("an entry is empty").Curef("remove it"))
		return found, false, false
	case f.r == p.r && !path.IsAbs(written) && p.r.IsOutput(path.Join(f.name, written)):
		return found, false, false
	}
	found, isDir, ok = p.find(f, field, written)
	return found, isDir, ok && (f.r != p.r || !p.r.IsOutput(found.name))
}

// enter opens a folder that a kustomization lists.
func (p *plan) enter(f *folder, field, written string, dir location, kind string) *folder {
	// kustomize also takes any folder above an open one for a cycle.
	if slices.ContainsFunc(p.open, func(outer *folder) bool {
		return outer.r == dir.r && (outer.name == dir.name || object.InFolders(outer.name, dir.name))
	}) {
		p.fail(f.at(field).Errorf("%s makes a cycle: it holds what includes it", shown(written)).Curef("move what both need to a folder of its own"))
		return nil
	}
	inner := p.openFolder(dir, nil)
	if inner != nil && inner.spec.Kind != kind {
		p.fail(f.at(field).Errorf("%s is a %s, not a %s", shown(written), inner.spec.Kind, kind).
			Curef("list a Component under components, and a Kustomization under resources"))
		return nil
	}
	return inner
}

func (p *plan) resource(f *folder, field, written string) string {
	found, isDir, ok := p.findBase(f, field, written, asEither)
	if !ok {
		return ""
	}
	if !isDir {
		return p.manifest(f, written, found)
	}
	base := p.enter(f, field, written, found, types.KustomizationKind)
	if base == nil {
		return ""
	}
	name, jobs := p.include(base, written, nil)
	f.jobs = append(f.jobs, jobs...)
	return name
}

func (p *plan) component(f *folder, field, written string) (name string) {
	found, isDir, ok := p.findBase(f, field, written, asFolder)
	if ok && !isDir {
		p.fail(f.at(field).Errorf("%s is a file", written).Curef("name the Component's folder"))
	} else if ok {
		if component := p.enter(f, field, written, found, types.ComponentKind); component != nil {
			name, f.jobs = p.include(component, written, f.jobs)
		}
	}
	return name
}

func (p *plan) generators(f *folder) {
	for i, g := range generatorsOf(f.spec) {
		field := indexed("configMapGenerator", i)
		if maps := len(f.spec.ConfigMapGenerator); i >= maps {
			field = indexed("secretGenerator", i-maps)
		}
		g.EnvSources = rewrite(field+".envs", g.EnvSources, func(field, written string) string { return p.data(f, field, written) })
		g.FileSources = rewrite(field+".files", g.FileSources, func(field, written string) string { return p.keyedFile(f, field, written) })
		g.Options = types.MergeGlobalOptionsIntoLocal(g.Options, &types.GeneratorOptions{
			Annotations: map[string]string{sourceAnnotation: p.addSource(&source{origin: object.Origin{File: f.at("").File}})},
		})
	}
}

// keyedFile rewrites a generator's KEY=PATH, or a PATH that gives the key too.
func (p *plan) keyedFile(f *folder, field, written string) string {
	key, file, found := strings.Cut(written, "=")
	if !found {
		key, file = path.Base(written), written
	}
	if key == "" || file == "" || strings.Contains(file, "=") {
		p.fail(f.at(field).Errorf("is neither PATH nor KEY=PATH").Curef("write one of those, with no other = in it"))
		return ""
	}
	if name := p.data(f, field, file); name != "" {
		return key + "=" + name
	}
	return ""
}
