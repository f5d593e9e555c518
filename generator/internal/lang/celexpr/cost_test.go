package celexpr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/lang/celexpr"
)

// repeated applies a step to x so many times.
func repeated(start, step string, times int) string {
	return "[" + start + "]" + strings.Repeat(".map(x, "+step+")", times) + "[0]"
}

func TestRunawayExpressionsPassALimit(t *testing.T) {
	// With -short, little of the budget is left, and the operands shrink to match.
	spent, doublings, many := 0, 20, `lists.range(100000)`
	if testing.Short() {
		spent, doublings, many = 9_900_000, 17, `lists.range(5000)`
	}
	variables := []string{
		"long", repeated(`"a"`, "x + x", doublings),
		"many", many,
		// It takes little memory, and has a billion leaves.
		"tree", repeated(`dyn(1)`, "dyn([x, x])", 30),
		"packed", `gzip.compress(variables.long)`,
	}
	for name, text := range map[string]string{
		"nested loops":         `variables.many.all(a, variables.many.all(b, true))`,
		"absorbed by ||":       `variables.many.all(a, variables.many.all(b, true)) || true`,
		"errors in a loop":     `variables.many.all(a, variables.many.all(b, object.none))`,
		"string doubling":      repeated(`"a"`, "x + x", 40),
		"bytes doubling":       repeated(`b"a"`, "x + x", 40),
		"list doubling":        repeated(`[1]`, "x + x", 70),
		"accumulator doubling": `cel.bind(x, [], variables.many.map(i, x + [1] + x))`,
		"many strings":         `variables.many.map(i, variables.long + "b")`,
		"many maps":            `variables.many.map(a, variables.many.map(b, {"a": b}))`,
		"range":                `lists.range(9223372036854775807)`,
		"replace":              `variables.long.replace("", variables.long)`,
		"regex.replace":        `regex.replace(variables.long, "a", variables.long)`,
		"join":                 `variables.many.map(i, "").join(variables.long)`,
		"split":                `variables.many.map(i, variables.long.split(""))`,
		"format":               `"%s".format([variables.many.map(i, variables.long)])`,
		"quoting":              repeated(`"\""`, "strings.quote(x)", 40),
		"gzip bomb":            `gzip.decompress(` + repeated(`variables.packed`, "x + x", 10) + `)`,
		"gzip in a loop":       `variables.many.map(i, gzip.compress(""))`,
		"aliases":              `yaml.parse("a: &a " + variables.long + "\nb: [" + lists.range(99).map(i, "*a").join(",") + "]")`,
		"pattern":              `variables.long.matches("(a|b){1000}c")`,
		"search":               `variables.long.indexOf(variables.long.substring(variables.long.size() / 2) + "b")`,
		"distinct":             `variables.many.distinct()`,
		"sets":                 `sets.equivalent(variables.many, variables.many)`,
		"in":                   `variables.many.all(i, i in variables.many)`,
		"exponent":             `quantity("1e-999999999")`,
		"tree compared":        `variables.tree == variables.tree`,
		"tree in a list":       `variables.tree in [variables.tree]`,
		"tree flattened":       `variables.tree.flatten(99)`,
		"tree marshalled":      `json.marshal(variables.tree)`,
		"tree generated":       `generator.Apply("a", [{"tree": variables.tree}])`,
		"tree as the result":   `variables.tree`,
		"labels in error":      `cel.bind(m, json.unmarshal("{" + lists.range(999).map(i, '"%d": 1'.format([i])).join(",") + "}"), variables.many.all(i, resource.List("v1", "pods", "", m) == {}))`,
		"objects":              `variables.many.all(i, generator.Apply("a", [object, object, object]))`,
	} {
		t.Run(name, func(t *testing.T) {
			e, compiled := begin(t, celexpr.ClusterWide, text, variables...)
			e.Spend(spent)
			_, err := e.Value(compiled)
			require.NotNil(t, err)
			assert.True(t, e.Fatal(err))
			assert.True(t, e.PassedLimit)
			assert.Regexp(t, "CEL cost budget|limit of 16 MiB", err.Cause)
		})
	}
}

func TestTypesCannotDouble(t *testing.T) {
	scope, _ := compile(celexpr.ClusterWide, repeated(`1`, "{x: x}", 40))
	assert.Empty(t, scope.Diagnostics)
}

func TestLargeWorkFitsTheBudget(t *testing.T) {
	if testing.Short() {
		t.Skip("it spends much of the budget")
	}
	requireValues(t, celexpr.ClusterWide, [][2]string{
		{`lists.range(30000).all(i, generator.Apply("team-" + string(i), [{"kind": "ConfigMap", "metadata": {"name": string(i)}}]))`, `true`},
		{`lists.range(50000).map(i, string(i)).filter(s, s.matches("^1+$")).sort().size()`, `5`},
		{`lists.range(3000).distinct().size()`, `3000`},
		{`base64.encode(bytes(` + repeated(`"a"`, "x + x", 20) + `.replace("aa", "bbb"))).size()`, `2097152`},
	})
}
