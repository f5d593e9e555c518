//go:build e2e

package e2e

import (
	"flag"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var update = flag.Bool("update", false, "rewrite the examples' expected results")

// A readmeStep is an sh block of an example's README. examples/README.md describes the fences.
type readmeStep struct {
	script   string
	expected string   // a file in .expected, or ""
	shown    []string // lines that the README says it prints
}

var codeBlock = regexp.MustCompile("(?ms)^```([^\n]*)\n(.*?)^```$")

func readmeSteps(t *testing.T, readme string) []readmeStep {
	t.Helper()
	var steps []readmeStep
	for _, block := range codeBlock.FindAllStringSubmatch(readme, -1) {
		fence, body := block[1], block[2]
		switch expected, hasExpected := strings.CutPrefix(fence, "sh expect="); {
		case hasExpected:
			steps = append(steps, readmeStep{script: body, expected: expected})
		case fence == "sh":
			steps = append(steps, readmeStep{script: body})
		case fence == "text":
			require.NotEmpty(t, steps, "output comes before any command")
			steps[len(steps)-1].shown = strings.Split(strings.TrimSpace(body), "\n")
		default:
			require.Equal(t, "sh manual", fence, "a block with this fence would go unchecked")
		}
	}
	require.NotEmpty(t, steps)
	return steps
}

// runSteps runs the steps in one shell, and returns what each printed.
func runSteps(w *workspace, steps []readmeStep) []result {
	w.t.Helper()
	logs := newWorkspace(w.t, nil)
	script, empty := "", files{}
	for i, step := range steps {
		script += fmt.Sprintf("{\n%s} >\"$1/%d.out\" 2>\"$1/%[2]d.err\"\n", step.script, i)
		empty[fmt.Sprint(i, ".out")], empty[fmt.Sprint(i, ".err")] = "", ""
	}
	logs.write(empty)
	shell := w.try("bash", "-e", "-o", "pipefail", "-c", script, "readme", logs.dir)

	results := make([]result, len(steps))
	for i, step := range steps {
		results[i] = result{stdout: logs.read(fmt.Sprint(i, ".out")), stderr: logs.read(fmt.Sprint(i, ".err"))}
		shell.stderr += "$ " + step.script + results[i].stderr
	}
	require.Zero(w.t, shell.code, shell.stderr)
	return results
}

// isolated gives the workspace's programs temporary, cache and Helm folders of their own.
func (w *workspace) isolated() *workspace {
	for _, name := range []string{"TMPDIR", "XDG_CACHE_HOME", "HELM_CACHE_HOME", "HELM_CONFIG_HOME"} {
		w.env = append(w.env, name+"="+w.t.TempDir())
	}
	data := w.t.TempDir()
	w.env = append(w.env, "HELM_DATA_HOME="+data, "HELM_PLUGINS="+filepath.Join(data, "plugins"), "HELM_NAMESPACE=", "PREGEN_LOG=")
	return w
}

func exampleSource(t *testing.T, name string) *workspace {
	return &workspace{t: t, dir: filepath.Join(repoRoot, "examples", name)}
}

func copyOfExample(t *testing.T, name string) *workspace {
	t.Helper()
	return newWorkspace(t, exampleSource(t, name).snapshot()).isolated()
}

func expectedObjects(t *testing.T, name string) objects {
	t.Helper()
	return parse(t, exampleSource(t, name).read(".expected/rendered.yaml"))
}

func TestExampleReadmes(t *testing.T) {
	readmes, err := filepath.Glob(filepath.Join(repoRoot, "examples", "*", "README.md"))
	require.NoError(t, err)
	require.NotEmpty(t, readmes)
	for _, readme := range readmes {
		name := filepath.Base(filepath.Dir(readme))
		t.Run(name, func(t *testing.T) {
			source, w := exampleSource(t, name), copyOfRepository(t).isolated()
			steps := readmeSteps(t, source.read("README.md"))
			for i, r := range runSteps(w, steps) {
				step := steps[i]
				assert.NotContains(t, r.stderr, "warning", step.script)
				for _, line := range step.shown {
					assert.Contains(t, r.stdout+r.stderr, line, step.script)
				}
				if step.expected == "" {
					continue
				}
				file := ".expected/" + step.expected
				if *update {
					source.write(files{file: r.stdout})
				}
				assert.Equal(t, source.read(file), r.stdout, step.script)
				// kustomize suffixes that example's ConfigMap after pregen has run, so its second render is the next test.
				if name != "kustomize-transformer" {
					assert.Equal(t, parse(t, r.stdout).byID(t), renderStream(t, r.stdout).byID(t), "a second render")
				}
			}
			assert.Empty(t, w.run("git", "status", "--porcelain"), "the commands changed the checkout")
		})
	}
}

func TestExampleTransformerChangesNothingWhenItRunsAgain(t *testing.T) {
	w := copyOfExample(t, "kustomize-transformer")
	w.write(files{"again/kustomization.yaml": "resources: [../prod]\n" + transformer, "again/pregen.yaml": w.read("prod/pregen.yaml")})
	assert.Equal(t, w.read(".expected/rendered.yaml"), w.kustomizeBuild("again"))
}

// packageExamples are whole in one folder, so any host can render them.
var packageExamples = []string{
	"fan-out", "kpt-generate-name", "migration", "no-leftovers", "no-timestamps", "one-job-per-rollout",
	"quickstart", "tenants-clusterpolicy", "tenants-generatingpolicy",
}

func TestExamplesRenderUnderKpt(t *testing.T) {
	for _, name := range packageExamples {
		t.Run(name, func(t *testing.T) {
			w := copyOfExample(t, name)
			w.write(files{"Kptfile": kptfile(name, execPregen)})
			w.run("pregen", "prepare", ".")
			w.kptRender()
			w.remove(".expected/rendered.yaml")
			assert.Equal(t, expectedObjects(t, name).byID(t), w.objects().applied().byID(t))
		})
	}
}

func TestExamplesRenderUnderKustomize(t *testing.T) {
	for _, name := range packageExamples {
		t.Run(name, func(t *testing.T) {
			w := copyOfExample(t, name)
			w.run("pregen", "prepare", ".")
			w.run("kustomize", "create", "--autodetect")
			w.write(files{
				"kustomization.yaml": w.read("kustomization.yaml") + transformer,
				"pregen.yaml":        kustomizeFunction(execFunction, "{strict: true}"),
			})
			assert.Equal(t, expectedObjects(t, name).byID(t), parse(t, w.kustomizeBuild(".")).byID(t))
		})
	}
}
