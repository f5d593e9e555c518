package outdir

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/cli/inplace"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// header starts each file. It and the record are stored formats: either tells that a file is pregen's.
const header = gitops.OutputHeader + "\n"

// record is the content of a cluster's marker file.
type record struct {
	// Unbuilt has the apps that were not built when the files were written, and so gave none of them.
	Unbuilt []string `yaml:"unbuilt"`
	Files   []string `yaml:"files"`
}

func (r record) text() []byte {
	asList := func(names []string) []any {
		return lists.Map(slices.Sorted(slices.Values(names)), func(name string) any { return name })
	}
	return document(map[string]any{"unbuilt": asList(r.Unbuilt), "files": asList(r.Files)})
}

// Folder is the folder of --out, as it is now.
type Folder struct {
	root *load.Root
	// files has the content of each file by its path, and temporary those that a killed write left.
	files     map[string][]byte
	temporary []string
}

// RealPath returns where a folder lies, or will once it is made.
func RealPath(name string) string {
	resolved, err := load.OS{}.RealPath(name)
	if err != nil && filepath.Dir(name) != name {
		return filepath.Join(RealPath(filepath.Dir(name)), filepath.Base(name))
	}
	return resolved
}

// passesLink reports whether the way from a folder down to a path leads through a link.
func passesLink(from, name string) bool {
	from, _ = filepath.Abs(from)
	name, _ = filepath.Abs(name)
	down, err := filepath.Rel(from, name)
	return err == nil && filepath.IsLocal(down) && RealPath(name) != filepath.Join(RealPath(from), down)
}

// Read reads a folder, which need not exist. It refuses one that holds others' files,
// but leaves alone what starts with a dot, such as .git. inputs are the paths that are rendered.
func Read(name string, inputs []string) (*Folder, diag.List) {
	// A pull request can add a link of that name.
	if slices.ContainsFunc(append([]string{"."}, inputs...), func(input string) bool { return passesLink(input, name) }) {
		return nil, diag.List{diag.InFile(name, 0).Errorf("leads through a link").Curef("remove the link, or give --out the folder's real path")}
	}
	f := &Folder{root: &load.Root{Name: name, Dir: RealPath(name)}, files: map[string][]byte{}}
	tree := os.DirFS(f.root.Dir)
	var others []string
	err := fs.WalkDir(tree, ".", func(file string, entry fs.DirEntry, err error) error {
		switch base := path.Base(file); {
		case err != nil:
			return err
		case file == "." && !entry.IsDir():
			return errors.New("it is no folder")
		case strings.HasPrefix(base, ".") && strings.HasSuffix(base, load.TemporarySuffix):
			f.temporary = append(f.temporary, f.root.Join(file))
		case file != "." && strings.HasPrefix(base, ".") && base != build.OutputMarker:
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
		case !entry.Type().IsRegular() || (path.Ext(base) != ".yaml" && base != build.OutputMarker):
			others = append(others, file)
			return fs.SkipAll
		default:
			f.files[file], err = fs.ReadFile(tree, file)
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, diag.List{diag.InFile(name, 0).Errorf("cannot be read: %v", build.Cause(err)).Curef("give --out a folder that you may write")}
	}
	if others = append(others, f.foreign()...); len(others) > 0 {
		return nil, diag.List{f.notOurs(others[0])}
	}
	return f, nil
}

func (f *Folder) foreign() (names []string) {
	recorded := map[string]bool{}
	for name := range f.files {
		if dir := path.Dir(name); path.Base(name) == build.OutputMarker {
			recorded[name] = true
			for _, file := range f.recordOf(dir).Files {
				recorded[path.Join(dir, file)] = true
			}
		}
	}
	for _, name := range object.SortedKeys(f.files) {
		if !recorded[name] && !gitops.HasOutputHeader(f.files[name]) {
			names = append(names, name)
		}
	}
	return names
}

// recordOf is empty for a marker that does not parse, as after a merge conflict.
func (f *Folder) recordOf(cluster string) (r record) {
	_ = yaml.Unmarshal(f.files[path.Join(cluster, build.OutputMarker)], &r)
	return r
}

func (f *Folder) name(cluster string) string { return filepath.Join(f.root.Name, cluster) }

// filesOf returns the files in a cluster's folder, by their paths in it.
func (f *Folder) filesOf(cluster string) map[string][]byte {
	files := map[string][]byte{}
	for name, text := range f.files {
		if rest, found := strings.CutPrefix(name, cluster+"/"); found || cluster == "" {
			files[rest] = text
		}
	}
	return files
}

func (f *Folder) changes(cluster string, have, want map[string][]byte) (changes []inplace.Change, errs diag.List) {
	all := maps.Clone(have)
	maps.Copy(all, want)
	for _, name := range object.SortedKeys(all) {
		if have[name] != nil && want[name] != nil && sameText(have[name], want[name]) {
			continue
		}
		// Anyone can edit the record, so it alone removes nothing.
		if want[name] == nil && !gitops.HasOutputHeader(have[name]) {
			errs.Add(f.notOurs(path.Join(cluster, name)))
		}
		change, err := inplace.NewChange(f.root, path.Join(cluster, name), have[name], want[name])
		if changes = append(changes, change); err != nil {
			errs.Add(diag.From(err).At(diag.InFile(change.Name, 0)))
		}
	}
	return changes, errs
}

// sameText allows for git checking a file out with other line ends.
func sameText(a, b []byte) bool {
	withLF := func(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
	return bytes.Equal(withLF(a), withLF(b))
}

func (f *Folder) notOurs(file string) *diag.Diagnostic {
	return diag.InFile(f.root.Name, 0).Errorf("holds %s, which pregen did not write", file).Curef("give --out a folder of its own, or move that file away")
}

// Finish returns the change that marks the folder of a repository's clusters as output, and
// a warning for each folder of a cluster that the repository no longer has.
func (f *Folder) Finish(clusters []string) ([]inplace.Change, diag.List) {
	changes, diagnostics := f.changes("", map[string][]byte{build.OutputMarker: f.files[build.OutputMarker]}, map[string][]byte{build.OutputMarker: []byte(header)})
	seen := map[string]bool{build.OutputMarker: true}
	for _, name := range object.SortedKeys(f.files) {
		// A cluster may be missing only because its root is broken, so nothing is removed for that.
		if top, _, _ := strings.Cut(name, "/"); !seen[top] && !slices.Contains(clusters, top) {
			seen[top] = true
			diagnostics.Add(diag.InFile(f.name(top), 0).Warnf(diag.StaleOutput, "belongs to no cluster").Curef("delete it, if that cluster is gone"))
		}
	}
	return changes, diagnostics
}

// Make makes the folder if it is missing, and returns what a commit must know of it.
func (f *Folder) Make() (*load.Files, error) {
	return &load.Files{Temporary: f.temporary}, os.MkdirAll(f.root.Dir, 0o777)
}
