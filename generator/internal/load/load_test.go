package load_test

import (
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/render"
)

// texts has the text of each file by its path.
type texts map[string]string

func (files texts) loader() *load.Loader {
	mapped := fstest.MapFS{}
	for name, text := range files {
		mapped[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return &load.Loader{FS: mapped, Command: "pregen"}
}

func namespace(name string) string {
	return "{apiVersion: v1, kind: Namespace, metadata: {name: " + name + "}}"
}

func pregen(spec string) string {
	return "{apiVersion: pregen.dev/v1alpha1, kind: Pregen, metadata: {name: config}, spec: {" + spec + "}}"
}

func input(t *testing.T, loader *load.Loader, paths ...string) render.Input {
	t.Helper()
	files, errs := loader.ReadItems(paths)
	require.Empty(t, errs)
	in, _ := loader.FromFiles(files, false)
	return in
}

func roles(objects []*object.Object) map[string]object.Role {
	byName := map[string]object.Role{}
	for _, o := range objects {
		byName[o.ID.Name] = o.Origin.Role
	}
	return byName
}

func TestWhichFilesAreRead(t *testing.T) {
	files := texts{
		"app/a.yaml": "", "app/b.YML": "", "app/c.json": "", "app/notes.txt": "", "app/.git/d.yaml": "", "app/deep/e.yaml": "",
		"pkg/.krmignore": "draft*\nold/\nsub/\n", "pkg/a.yaml": "", "pkg/draft.yaml": "", "pkg/old/b.yaml": "",
		"pkg/sub/Kptfile": "", "pkg/sub/.krmignore": "c.yaml\n", "pkg/sub/c.yaml": "", "pkg/sub/draft.yaml": "",
	}
	app := []string{"app/a.yaml", "app/b.YML", "app/c.json", "app/deep/e.yaml"}
	pkg := []string{"pkg/a.yaml", "pkg/sub/draft.yaml"}
	for name, c := range map[string]struct{ paths, want []string }{
		"a folder":                        {[]string{"app"}, app},
		"a folder spelt loosely":          {[]string{"./app/"}, app},
		"a file in a folder that is read": {[]string{"app/c.json", "app"}, app},
		"a file of any name":              {[]string{"app/notes.txt"}, []string{"app/notes.txt"}},
		"each package's own .krmignore":   {[]string{"pkg"}, pkg},
		"an ignored file that is named":   {[]string{"pkg/draft.yaml"}, []string{"pkg/draft.yaml"}},
	} {
		t.Run(name, func(t *testing.T) {
			read, errs := files.loader().Read(c.paths, object.Item)
			require.Empty(t, errs)
			var names []string
			for _, f := range read.All {
				names = append(names, filepath.ToSlash(f.Name()))
			}
			assert.Equal(t, c.want, names)
		})
	}
}

func TestAPackageAtTheRoot(t *testing.T) {
	in := input(t, texts{
		"Kptfile": "", ".krmignore": "/draft.yaml\nold/\n", "a.yaml": namespace("a"), "draft.yaml": namespace("draft"), "old/b.yaml": namespace("old"),
		"sub/Kptfile": "", "sub/c.yaml": namespace("c"),
	}.loader(), ".")
	require.Len(t, in.Items, 2)
	assert.Equal(t, object.Origin{File: "a.yaml", Line: 1, Path: "a.yaml"}, in.Items[0].Origin)
	assert.True(t, in.Items[1].Origin.Nested)
	assert.True(t, in.Package.Kpt)
	assert.Equal(t, []string{"sub"}, in.Package.Subpackages)
}

func TestRoles(t *testing.T) {
	loader := texts{
		"app/pregen.yaml": pregen("sources: [../source.yaml], policies: [platform], triggers: [trigger.yaml], context: [../dump.yaml], strict: true, outputDir: mine"),
		"app/item.yaml":   namespace("item"), "app/platform/p.yaml": namespace("platform"), "app/trigger.yaml": namespace("trigger"),
		"source.yaml": namespace("source"), "dump.yaml": namespace("dump"),
	}.loader()
	loader.Flags = config.Overrides{Config: config.Config{OutputDir: "flag"}, Keys: []string{"outputDir"}}
	in := input(t, loader, "app")
	assert.Empty(t, in.Diagnostics)
	assert.Equal(t, map[string]object.Role{"item": object.Item, "config": object.Ignored}, roles(in.Items))
	assert.Equal(t, map[string]object.Role{
		"source": object.Item, "platform": object.FromPolicies, "trigger": object.FromTriggers, "dump": object.FromContext, "config": object.FromContext,
	}, roles(in.Extra))
	assert.True(t, in.Config.Strict)
	assert.Equal(t, "flag", in.Config.OutputDir)
}

func TestErrors(t *testing.T) {
	for want, files := range map[string]texts{
		"gone.yaml: cannot be read: file does not exist": {"c.yaml": pregen("context: [gone.yaml]")},
		"context must lie beneath the working directory": {"c.yaml": pregen("context: [../dump.yaml]")},
		"is a second config":                             {"c.yaml": pregen(""), "d.yaml": pregen("")},
		"run: helm template chart | pregen":              {"chart/Chart.yaml": "name: c", "chart/templates/a.yaml": "{{ if }}: ["},
		"a.yaml:2: a tab":                                {"a.yaml": "a:\n\tb: 1\n"},
	} {
		errs := input(t, files.loader(), ".").Diagnostics
		if assert.Len(t, errs, 1, want) {
			assert.Contains(t, errs[0].Line(), want)
		}
	}
}

func TestAKustomizationIsReadAlikeUnderEveryName(t *testing.T) {
	for _, name := range []string{"kustomization.yaml", "kustomization.yml", "Kustomization"} {
		t.Run(name, func(t *testing.T) {
			listing := input(t, texts{"app/" + name: "resources: [a.yaml]", "app/a.yaml": namespace("a")}.loader(), "app")
			assert.Empty(t, listing.Diagnostics)
			assert.Len(t, listing.Items, 1)

			loader := texts{"app/" + name: "namespace: shop\nimages: []\nresources: [a.yaml]", "app/a.yaml": namespace("a")}.loader()
			files, errs := loader.ReadItems([]string{"app"})
			require.Empty(t, errs)
			var found []*load.Kustomization
			for _, f := range files.All {
				if f.Kustomization != nil {
					found = append(found, f.Kustomization)
				}
			}
			require.Len(t, found, 1)
			for _, k := range append(found, loader.KustomizationIn("app")) {
				require.NotNil(t, k)
				assert.Equal(t, "shop", k.Namespace)
				assert.Equal(t, []string{filepath.Join("app", "a.yaml")}, k.Resources())
			}

			asItems, _ := loader.FromFiles(files, false)
			assert.Contains(t, asItems.Diagnostics.String(), "run: kustomize build app | pregen")
			loader.Base.Policies = []string{"app"}
			asPolicies, _ := loader.FromFiles(&load.Files{}, false)
			assert.Contains(t, asPolicies.Diagnostics.String(), "run: kustomize build app | pregen render --policies - PATH")
		})
	}
}

func TestWithoutAFileSystem(t *testing.T) {
	const want = "error: app: cannot be read without a file system; pass an fs.FS that holds it\n"
	_, errs := new(load.Loader).Read([]string{"app"}, object.Item)
	assert.Equal(t, want, errs.String())

	for _, c := range []struct {
		base  config.Config
		stdin string
	}{
		{config.Config{Policies: []string{"app"}}, namespace("a")},
		{config.Config{}, pregen("policies: [app]")},
	} {
		in := input(t, &load.Loader{Base: c.base, Stdin: strings.NewReader(c.stdin)}, load.Stdin)
		assert.Equal(t, want, in.Diagnostics.String(), c.stdin)
	}
	assert.Nil(t, new(load.Loader).KustomizationIn("app"))
}

// endless never ends, and costs nothing to read.
type endless struct{}

func (endless) Read(buffer []byte) (int, error) { return len(buffer), nil }

func TestTheLimitOnInput(t *testing.T) {
	_, errs := (&load.Loader{Stdin: endless{}}).Read([]string{load.Stdin}, object.Item)
	require.Len(t, errs, 1)
	assert.Contains(t, errs[0].Cause, "limit of 128 MiB")
}
