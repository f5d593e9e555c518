//go:build unix

package cli_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const mebibyte = 1 << 20

// plainProgram returns pregen without the race detector, whose own memory would count against a cap.
func plainProgram(t *testing.T) string {
	t.Helper()
	if info, found := debug.ReadBuildInfo(); found && !slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return "pregen"
	}
	program := filepath.Join(t.TempDir(), "pregen")
	built := outcomeOf(t, commandIn("", "go", "build", "-race=false", "-buildvcs=false", "-ldflags=-s -w", "-o", program, "github.com/pregen-dev/pregen"))
	require.Zero(t, built.code, built.stderr)
	return program
}

// capped runs a program with a minute of CPU time and, where the system enforces that, 2 GiB of memory.
func capped(t *testing.T, dir, program string, args ...string) outcome {
	t.Helper()
	script := `ulimit -t 60 && exec "$0" "$@"`
	if runtime.GOOS == "linux" {
		script = "ulimit -d 2097152 && " + script
	}
	command := commandIn(dir, "sh", append([]string{"-c", script, program}, args...)...)
	// What a run needs grows with the cores that it uses.
	command.Env = append(command.Env, "GOMAXPROCS=4")
	return outcomeOf(t, command)
}

func assertRefusal(t *testing.T, got outcome, limit string) {
	t.Helper()
	assert.Equal(t, 1, got.code)
	assert.Empty(t, got.stdout)
	assert.Regexp(t, "(?m)^error: .*"+limit, got.messages())
}

func configMapWith(fields string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: c, namespace: shop}\n" + fields + "\n"
}

func nested(levels int, open, inner, closing string) string {
	return strings.Repeat(open, levels) + inner + strings.Repeat(closing, levels)
}

// aliasTower has levels of anchors, each with ten aliases of the one before.
func aliasTower(levels int, format string) string {
	lines := []string{"a0: &a0 {key: value}"}
	for i := 1; i <= levels; i++ {
		lines = append(lines, fmt.Sprintf("a%d: &a%d "+format, i, i, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10)))
	}
	return configMapWith(strings.Join(lines, "\n"))
}

// chainOfRules makes a ConfigMap from the Namespace, and each further one from the last.
func chainOfRules(length int) []string {
	var policy strings.Builder
	policy.WriteString(clusterPolicy("Namespace", generateConfigMap("link-1", "x")))
	for i := 1; i < length; i++ {
		fmt.Fprintf(&policy, "  - {name: r%d, skipBackgroundRequests: false, match: {any: [{resources: {kinds: [ConfigMap], names: [link-%d]}}]}, %s}\n",
			i, i, generateConfigMap(fmt.Sprint("link-", i+1), "x"))
	}
	return []string{shopNamespace, policy.String()}
}

// fanOut makes the same number of ConfigMaps, each with a value, for each of some Namespaces.
func fanOut(namespaces, each int, value string) []string {
	documents := []string{clusterPolicy("Namespace", fmt.Sprintf(`generate: {foreach: [{list: "split('%s', ',')", apiVersion: v1, kind: ConfigMap,
      name: "c{{elementIndex}}", namespace: "{{request.object.metadata.name}}", data: {data: {value: %q}}}]}`, strings.Repeat("x,", each-1)+"x", value))}
	for i := range namespaces {
		documents = append(documents, strings.Replace(shopNamespace, "shop", fmt.Sprint("n", i), 1))
	}
	return documents
}

func withVariable(expression string) []string {
	return []string{shopNamespace, clusterPolicy("Namespace", generateConfigMap("c", "{{ "+expression+" }}"))}
}

func withCEL(expression string) []string {
	return []string{shopNamespace, generatingPolicy("namespaces", expression)}
}

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("its inputs are large")
	}
	t.Parallel()
	program := plainProgram(t)
	const (
		tooDeep    = "limit of 200 levels"
		tooLarge   = "limit of 16 MiB"
		tooAliased = "limit of expanding a document 100-fold"
		tooCostly  = "CEL cost budget of 10000000 units"
	)
	for _, c := range []struct {
		name      string
		documents []string
		// limit is "" for input that just fits.
		limit string
	}{
		{"nesting within the limit", []string{configMapWith("deep: " + nested(199, "[", "x", "]"))}, ""},
		{"nesting", []string{configMapWith("deep: " + nested(200, "[", "x", "]"))}, tooDeep},
		{"nesting past what the parser takes", []string{configMapWith("deep: " + nested(mebibyte, "[", "x", "]"))}, tooDeep},
		{"nesting in JSON", []string{nested(mebibyte, `{"a":`, "1", "}")}, tooDeep},
		{"nesting of Lists", []string{nested(150, "{apiVersion: v1, kind: List, items: [", shopNamespace, "]}")}, tooDeep},
		{"an anchor that holds itself", []string{configMapWith("data: &self {again: *self}")}, tooDeep},
		{"aliases within the limit", []string{aliasTower(2, "[%s]")}, ""},
		{"aliases", []string{aliasTower(12, "[%s]")}, tooAliased},
		{"aliases in merges", []string{aliasTower(12, "{<<: [%s]}")}, tooAliased},
		{"a value that is read", []string{configMapWith("large: " + strings.Repeat("x", 16*mebibyte+1))}, tooLarge},
		{"a value that JMESPath doubles", withVariable("'x'" + strings.Repeat(" | join('', [@, @])", 40)), tooLarge},
		{"a value that CEL doubles", withCEL("['x']" + strings.Repeat(".map(s, s + s)", 40) + "[0]"), tooLarge},
		{"a generated object", []string{shopNamespace, clusterPolicy("Namespace",
			`context: [{name: half, variable: {jmesPath: "'x'`+strings.Repeat(" | join('', [@, @])", 23)+`"}}],
      generate: {apiVersion: v1, kind: ConfigMap, namespace: shop, name: c, data: {data: {a: "{{half}}", b: "{{half}}", c: "{{half}}"}}}`)}, tooLarge},
		{"the number of generated objects", fanOut(2000, 1000, "x"), "limit of 100,000 generated objects"},
		{"the size of all generated objects", fanOut(2000, 10, strings.Repeat("x", mebibyte)), "limit of .*128 MiB"},
		{"a chain within the limit", chainOfRules(10), ""},
		{"a chain", chainOfRules(11), "limit of 10 rules"},
		{"a rule that triggers itself", []string{configMapWith(""), clusterPolicy("ConfigMap",
			"skipBackgroundRequests: false, "+generateConfigMap("{{request.object.metadata.name}}x", "x"))}, "limit of 10 rules"},
		{"a variable that expands itself", []string{configMapWith(`data: {self: "{{request.object.data.self}}"}`),
			clusterPolicy("ConfigMap", generateConfigMap("copy", "of {{request.object.data.self}}"))}, "limit of 10 levels"},
		{"a JMESPath expression within the limit", withVariable("length('" + strings.Repeat("x", 32<<10) + "') | to_string(@)"), ""},
		{"a JMESPath expression", withVariable(nested(9<<10, "(", "request.operation", ")")), "limit of 16 KiB"},
		{"a quantity's digits", withVariable("add('" + strings.Repeat("9", 1001) + "Ki', '1Ki')"), "limit of 1000 digits"},
		{"a quantity's exponent", withVariable("add('1e999999999', '1Ki')"), "limit of 1000 digits"},
		{"CEL that loops", withCEL("string(" + nested(4, "lists.range(1000).all(i, ", "i >= 0", ")") + ")"), tooCostly},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			got := capped(t, folderWithDocuments(t, c.documents...), program, "render", ".")
			if c.limit == "" {
				assert.Zero(t, got.code, got.stderr)
				assert.Contains(t, got.stdout, "kind: ConfigMap")
				return
			}
			assertRefusal(t, got, c.limit)
		})
	}

	t.Run("input over all files", func(t *testing.T) {
		t.Parallel()
		dir := folderWith(t, map[string]string{"a.yaml": "", "b.yaml": ""})
		for _, name := range []string{"a.yaml", "b.yaml"} {
			require.NoError(t, os.Truncate(filepath.Join(dir, name), 65*mebibyte))
		}
		assertRefusal(t, capped(t, dir, program, "render", "."), "limit of 128 MiB")
	})
	t.Run("input without end", func(t *testing.T) {
		t.Parallel()
		assertRefusal(t, capped(t, "", "sh", "-c", `"$0" </dev/zero`, program), "limit of 128 MiB")
	})
}
