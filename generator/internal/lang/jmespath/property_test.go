package jmespath

import (
	"encoding/json"
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	gojmespath "github.com/kyverno/go-jmespath"
	"github.com/stretchr/testify/require"
)

const sample = `{"a": {"a": [3, 1, 2], "b": "x", "c": null}, "c": "",
	"b": [{"a": 2, "b": [[1], "y"]}, {"a": 1, "c": false}, null, [{"a": "z"}]]}`

// randomExpression fills each "%" of a form with a smaller expression.
func randomExpression(random *rand.Rand, depth int) string {
	leaves := []string{"a", "b", "c", "gone", "@", "a.a", "b[0]", "b[:2]", "'x'", "`1`", "`[]`", "`null`", "[]", "[*]", "[0]", "[1:]", "[?a]", "`{}`"}
	// Left out are the forms that pregen means to differ on: ".*", keys, values, sort_by and avg.
	forms := []string{
		"%.a", "%.b", "%[0]", "%[-1]", "%[1:]", "%[::-1].a", "%[]", "%[].a", "%[*].b", "%[?%]", "%[?%].a", "(%)",
		"% | %", "% || %", "% && %", "!%", "% == %", "% != %", "% < %", "% >= %", "[%, %]", "%.[%]", "{a: %, b: %}",
		"length(%)", "type(%)", "to_string(%)", "to_number(%)", "to_array(%)", "not_null(%, %)", "contains(%, 'x')",
		"sort(%)", "max(%)", "min(%)", "map(&%, %)", "max_by(%, &%)", "min_by(%, &%)", "join('-', %)", "abs(%)",
		"reverse(%)", "ceil(%)", "floor(%)", "starts_with(%, %)", "ends_with(%, %)", "%[*][%]", "%[].[%]", "%.{a: %}", "%[?%][]",
	}
	if depth == 0 {
		return leaves[random.IntN(len(leaves))]
	}
	parts := strings.Split(forms[random.IntN(len(forms))], "%")
	for i := range len(parts) - 1 {
		parts[i] += randomExpression(random, random.IntN(depth))
	}
	return strings.Join(parts, "")
}

func trials(full int) int {
	if testing.Short() {
		return full / 10
	}
	return full
}

func TestAgreesWithKyvernosInterpreter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	data := decode(t, sample)
	for range trials(20000) {
		expression := randomExpression(random, 4)
		want, wantErr := gojmespath.Search(expression, data)
		got, err := search(t, expression, data)
		require.Equal(t, wantErr == nil, err == nil, "%s: %v, %v", expression, wantErr, err)
		require.Equal(t, errors.As(wantErr, new(gojmespath.NotFoundError)), errors.As(err, new(*MissingKeyError)), expression)
		require.Equal(t, want, got, expression)
	}
}

func TestPathsCoverAllThatIsRead(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range trials(5000) {
		text := randomExpression(random, 4)
		expression, err := Compile(text)
		require.NoError(t, err)
		want, wantErr := expression.Search(decode(t, sample))
		got, err := expression.Search(keepOnly(decode(t, sample), expression.Paths()))
		require.Equal(t, wantErr, err, text)
		require.Equal(t, want, got, text)
	}
}

// keepOnly deletes the fields of a value that are on none of the paths.
func keepOnly(value any, paths [][]string) any {
	fields, _ := value.(map[string]any)
	below := map[string][][]string{}
	for _, path := range paths {
		if len(path) == 0 {
			return value
		}
		below[path[0]] = append(below[path[0]], path[1:])
	}
	for key, item := range fields {
		if below[key] == nil {
			delete(fields, key)
		} else {
			keepOnly(item, below[key])
		}
	}
	return value
}

// FuzzSearch checks that any text gives an error or a plain JSON value.
func FuzzSearch(f *testing.F) {
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		for _, argument := range []string{"a", "a.a", "a.b", "`-1e300`", "'1.5Gi'", "'2024-05-01T00:00:00Z'"} {
			f.Add(name + "(" + strings.Join(slices.Repeat([]string{argument}, len(functions[name].params)), ", ") + ")")
		}
	}
	f.Add("b[?a > `1`].{x: b[], y: *}[::2] | sort_by(@, &x)")
	data := decode(f, sample)
	f.Fuzz(func(t *testing.T, text string) {
		expression, err := Compile(text)
		if err != nil {
			return
		}
		result, err := expression.Search(data)
		if err != nil {
			return
		}
		encoded, err := json.Marshal(result)
		require.NoError(t, err)
		require.Equal(t, decode(t, string(encoded)), result)
	})
}
