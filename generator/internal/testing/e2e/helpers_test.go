//go:build e2e

package e2e

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"
)

// files maps relative paths to contents.
type files map[string]string

func (f files) paths() []string { return slices.Sorted(maps.Keys(f)) }

// A workspace is a temporary folder in which programs run.
type workspace struct {
	t   *testing.T
	dir string
	env []string // added to the environment
}

func newWorkspace(t *testing.T, content files) *workspace {
	t.Helper()
	w := &workspace{t: t, dir: t.TempDir()}
	w.write(content)
	return w
}

func (w *workspace) path(name string) string { return filepath.Join(w.dir, name) }

// in returns a folder of the workspace as a workspace of its own.
func (w *workspace) in(folder string) *workspace {
	return &workspace{t: w.t, dir: w.path(folder), env: slices.Clone(w.env)}
}

// write makes scripts executable.
func (w *workspace) write(content files) {
	w.t.Helper()
	for name, text := range content {
		mode := fs.FileMode(0o644)
		if strings.HasPrefix(text, "#!") {
			mode = 0o755
		}
		require.NoError(w.t, os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
		require.NoError(w.t, os.WriteFile(w.path(name), []byte(text), mode))
	}
}

func (w *workspace) read(name string) string {
	w.t.Helper()
	text, err := os.ReadFile(w.path(name))
	require.NoError(w.t, err)
	return string(text)
}

// edit replaces every before in a file, and fails if there is none.
func (w *workspace) edit(name, before, after string) {
	w.t.Helper()
	text := w.read(name)
	require.Contains(w.t, text, before, name)
	w.write(files{name: strings.ReplaceAll(text, before, after)})
}

func (w *workspace) remove(name string) {
	w.t.Helper()
	require.NoError(w.t, os.Remove(w.path(name)))
}

// snapshot reads every file but git's own.
func (w *workspace) snapshot() files {
	w.t.Helper()
	content := files{}
	require.NoError(w.t, fs.WalkDir(os.DirFS(w.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == ".git":
			return fs.SkipDir
		case !entry.IsDir():
			content[name] = w.read(name)
		}
		return nil
	}))
	return content
}

// objects parses the YAML files, in the order of their paths.
func (w *workspace) objects() objects {
	w.t.Helper()
	var all objects
	content := w.snapshot()
	for _, name := range content.paths() {
		if strings.HasSuffix(name, ".yaml") {
			all = append(all, parse(w.t, content[name])...)
		}
	}
	return all
}

// commit commits the whole folder to the branch main, making it a repository first.
func (w *workspace) commit() {
	w.t.Helper()
	w.run("git", "init", "--quiet", "--initial-branch=main")
	w.run("git", "add", "--all")
	w.run("git", "commit", "--quiet", "--message=Change")
}

type result struct {
	stdout, stderr string
	code           int
}

// tryPipe runs a program on stdin, and fails the test only if the program cannot start.
func (w *workspace) tryPipe(stdin, name string, args ...string) result {
	w.t.Helper()
	var stdout, stderr strings.Builder
	cmd := command(w.dir, name, args...)
	cmd.Env = append(cmd.Environ(), w.env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(w.t, err)
	}
	return result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func (w *workspace) try(name string, args ...string) result {
	w.t.Helper()
	return w.tryPipe("", name, args...)
}

// pipe returns the stdout of a program that must succeed.
func (w *workspace) pipe(stdin, name string, args ...string) string {
	w.t.Helper()
	r := w.tryPipe(stdin, name, args...)
	require.Zero(w.t, r.code, "%s %s\n%s%s", name, strings.Join(args, " "), r.stdout, r.stderr)
	return r.stdout
}

func (w *workspace) run(name string, args ...string) string {
	w.t.Helper()
	return w.pipe("", name, args...)
}

// kptRender renders the package in place, and fails unless a second render leaves every byte as it is.
func (w *workspace) kptRender() {
	w.t.Helper()
	w.run("kpt", "fn", "render", "--allow-exec", "--truncate-output=false")
	first := w.snapshot()
	w.run("kpt", "fn", "render", "--allow-exec", "--truncate-output=false")
	require.Equal(w.t, first, w.snapshot(), "a second render changed the package")
}

func (w *workspace) kustomizeBuild(folder string) string {
	w.t.Helper()
	return w.run("kustomize", "build", "--enable-alpha-plugins", "--enable-exec", folder)
}

// kptfile returns a Kptfile with these mutators, each a line of YAML.
func kptfile(name string, mutators ...string) string {
	return fmt.Sprintf(`apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: %s
  annotations:
    config.kubernetes.io/local-config: "true"
pipeline:
  mutators:
  - %s
`, name, strings.Join(mutators, "\n  - "))
}

const execPregen = "exec: pregen"

// kustomizeFunction returns a config that makes kustomize run the given function with the given spec.
func kustomizeFunction(function, spec string) string {
	return fmt.Sprintf(`apiVersion: pregen.dev/v1alpha1
kind: Pregen
metadata:
  name: pregen
  annotations:
    config.kubernetes.io/function: |
      %s
spec: %s
`, function, spec)
}

const execFunction = "exec: {path: pregen}"

type (
	object  = *unstructured.Unstructured
	objects []object
)

// parse reads a stream as kubectl does, and not with pregen's own reader.
func parse(t *testing.T, stream string) objects {
	t.Helper()
	var all objects
	decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(stream))
	for {
		var content map[string]any
		err := decoder.Decode(&content)
		if errors.Is(err, io.EOF) {
			return all
		}
		require.NoError(t, err, stream)
		if content != nil {
			all = append(all, &unstructured.Unstructured{Object: content})
		}
	}
}

func (all objects) where(keep func(object) bool) objects {
	return slices.DeleteFunc(slices.Clone(all), func(o object) bool { return !keep(o) })
}

func (all objects) ofKind(kind string) objects {
	return all.where(func(o object) bool { return o.GetKind() == kind })
}

func (all objects) generated() objects { return all.where(isGenerated) }

func isGenerated(o object) bool { return o.GetLabels()["pregen.dev/generated"] == "true" }

// only returns the one object of a kind, and fails if there are none or several.
func (all objects) only(t *testing.T, kind string) object {
	t.Helper()
	found := all.ofKind(kind)
	require.Len(t, found, 1, "want one %s among %v", kind, all.ids())
	return found[0]
}

// ids lists kind/namespace/name, sorted, repeats included.
func (all objects) ids() []string {
	var ids []string
	for _, o := range all {
		ids = append(ids, id(o))
	}
	slices.Sort(ids)
	return ids
}

// byID lets two sets of objects be compared whatever their order.
func (all objects) byID(t *testing.T) map[string]any {
	t.Helper()
	contents := map[string]any{}
	for _, o := range all {
		require.Nil(t, contents[id(o)], "%s appears twice", id(o))
		contents[id(o)] = o.Object
	}
	return contents
}

func id(o object) string { return o.GetKind() + "/" + o.GetNamespace() + "/" + o.GetName() }

// field returns the value at a path of map keys and list indexes, or nil.
func field(o object, path ...any) any {
	var value any = o.Object
	for _, step := range path {
		switch parent := value.(type) {
		case map[string]any:
			value = parent[fmt.Sprint(step)]
		case []any:
			index, ok := step.(int)
			if !ok || index >= len(parent) {
				return nil
			}
			value = parent[index]
		default:
			return nil
		}
	}
	return value
}

// containerField returns a field of the first container in a pod template.
func containerField(o object, path ...any) any {
	return field(o, append([]any{"spec", "template", "spec", "containers", 0}, path...)...)
}

const anyHash = "[0-9a-f]{10}"

// hashed is the pattern of a name that pregen made from a prefix.
func hashed(prefix string) string { return "^" + prefix + anyHash + "$" }
