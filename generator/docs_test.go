package generator_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/diag"
)

func page(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", path))
	require.NoError(t, err)
	return string(text)
}

func blocks(text, language string) []string {
	var found []string
	for _, block := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(text, -1) {
		found = append(found, block[1])
	}
	return found
}

// shell runs a script at the repository's root, where go install reaches only a folder of the test's.
func shell(t *testing.T, script string) string {
	t.Helper()
	if testing.Short() {
		t.Skip("it builds pregen")
	}
	scratch := t.TempDir()
	command := exec.Command("sh", "-ec", script)
	command.Dir = ".."
	command.Env = append(os.Environ(), "GOBIN="+scratch, "TMPDIR="+scratch, "PATH="+scratch+string(filepath.ListSeparator)+os.Getenv("PATH"))
	output, err := command.CombinedOutput()
	require.NoError(t, err, "%s", output)
	return string(output)
}

// assertExcerpt checks that an excerpt's lines are in a text, in order.
func assertExcerpt(t *testing.T, text, excerpt string) {
	t.Helper()
	for line := range strings.Lines(excerpt) {
		_, rest, found := strings.Cut(text, line)
		require.True(t, found, "%q is not in what is left:\n%s", line, text)
		text = rest
	}
}

func TestTheReadmeWorks(t *testing.T) {
	const thisTest = "go test ./...\n"
	readme := page(t, "README.md")
	script := strings.Join(blocks(readme, "sh"), "")
	require.Contains(t, script, thisTest)
	output := shell(t, strings.Replace(script, thisTest, "", 1))
	assert.NotContains(t, output, "warning")

	shown := blocks(readme, "yaml")
	assertExcerpt(t, page(t, "examples/quickstart/policy.yaml")+"---\n"+page(t, "examples/quickstart/app.yaml"), shown[0])
	assertExcerpt(t, output, shown[1])
	assertExcerpt(t, output, blocks(readme, "text")[0])
}

func TestThePreCommitHookFailsOnStaleFiles(t *testing.T) {
	var hooks []struct {
		ID, Entry string
		Args      []string
	}
	require.NoError(t, yaml.Unmarshal([]byte(page(t, ".pre-commit-hooks.yaml")), &hooks))
	assert.Contains(t, page(t, "docs/files.md"), "id: "+hooks[0].ID)
	hook := hooks[0].Entry + " " + strings.Join(hooks[0].Args, " ")
	shell(t, `go install . && app=$(mktemp -d) && cp examples/quickstart/*.yaml "$app" && cd "$app"
		if `+hook+`; then exit 1; fi
		pregen render --write . && `+hook)
}

func TestEveryKeyAndCodeIsDocumented(t *testing.T) {
	for _, key := range config.Keys(&config.Config{}) {
		assert.Regexp(t, "(?m)^\\| `"+key.Name+"` \\|.*`--"+key.Flag()+"`", page(t, "docs/config.md"))
	}
	for _, code := range diag.Codes() {
		assert.Regexp(t, "(?m)^\\| `"+code+"` \\| .+ \\| .+ \\|$", page(t, "docs/warnings.md"))
	}
	// Codes is written by hand, and a code that it lacks could not be allowed.
	assert.Len(t, diag.Codes(), strings.Count(page(t, "generator/internal/diag/codes.go"), ` Code = "`))
	for _, annotation := range regexp.MustCompile(`pregen\.dev/[a-z-]+`).FindAllString(page(t, "generator/internal/object/annotations.go"), -1) {
		assert.Contains(t, page(t, "docs/config.md"), "`"+annotation+"`")
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	manual, _ := filepath.Glob("../docs/*.md")
	examples, _ := filepath.Glob("../examples/*/README.md")
	require.NotEmpty(t, manual)
	for _, file := range append(append(manual, examples...), "../README.md", "../examples/README.md") {
		file = strings.TrimPrefix(filepath.ToSlash(file), "../")
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([\w-]+))?\)`).FindAllStringSubmatch(page(t, file), -1) {
			target := file
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(file), link[1])
			}
			_, err := os.Stat(filepath.Join("..", target))
			if assert.NoError(t, err, "in %s", file) && link[2] != "" {
				assert.Regexp(t, `(?mi)^#+ `+strings.ReplaceAll(link[2], "-", `\W+`)+`\W*$`, page(t, target), "in %s", file)
			}
		}
	}
}
