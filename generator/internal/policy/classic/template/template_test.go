package template

import (
	"errors"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// table takes each expression for one of its keys.
type table map[string]any

var errUnknown, errLimit = errors.New("unknown"), errors.New("limit")

func (table) Placeholder(expression, _ string) *string { return &expression }
func (table) Exceeded(d *diag.Diagnostic) error        { return errors.Join(errLimit, d) }
func (table) Outline(_, _ string)                      {}
func (v table) Evaluate(query *string) (any, error)    { return v.EvaluateText(*query, "") }

func (v table) EvaluateText(expression, _ string) (any, error) {
	if value, found := v[expression]; found {
		return value, nil
	}
	return nil, errUnknown
}

var variables = table{
	"s": "x", "num": 7200000.0, "null": nil, "{a: b}": true, "key.x": 2.0, "empty": "",
	"map": map[string]any{"b": "<", "a": []any{1.0}}, "code": "{{ s }}", "codes": []any{"{{ num }}", `\{{ s }}`, map[string]any{"{{ s }}": "a"}},
	"self": "a{{ self }}", "selves": []any{"{{ selves }}"}, "wide": strings.Repeat("{{ wide }}", 100),
}

func parse(t *testing.T, text string) (value any) {
	t.Helper()
	require.NoError(t, yaml.Unmarshal([]byte(text), &value))
	return value
}

func TestExpand(t *testing.T) {
	for source, want := range map[string]string{
		`["{{ num }}", "{{null}}", "{{ {a: b} }}", "{{ map }}"]`: `[7200000, null, true, {a: [1], b: <}]`,
		`["{{ num }} ", "-{{ null }}", "-{{ map }}"]`:            `["7200000 ", "-null", '-{"a":[1],"b":"\u003c"}']`,
		`"{{s}}{{s}}{{empty}}{{num}}"`:                           `xx7200000`,
		`["{{ key.{{ s }} }}", "-{{ key.{{ s }} }}"]`:            `[2, "-2"]`,
		`["{{ code }}", "-{{ code }}", "{{ codes }}"]`:           `["{{ s }}", "-x", [7200000, "{{ s }}", {x: a}]]`,
		`["-{{- code }}", "{{- code }} {{ code }}"]`:             `["-{{ s }}", "{{ s }} x"]`,
		`["{{ code }} {{- code }}", "-{{- num }}"]`:              `["{{ s }} {{ s }}", "-7200000"]`,
		`"{{- codes }}"`:                                          `[7200000, "{{ s }}", {x: a}]`,
		`['\{{ s }}', '\{{ {{ s }} }}', 'a\{{']`:                  `["{{ s }}", "{{ x }}", "a{{"]`,
		`['{"a":{"b":{{ num }}}}', '{{ s', '{{{ s }}', '${A}']`:   `['{"a":{"b":7200000}}', "{{ s", "{x", "${A}"]`,
		`{"{{ s }}": 1, "k-{{ num }}": 2, "{{ null }}": 3, x: 0}`: `{x: 1, k-7200000: 2, "{{ null }}": 3}`,
	} {
		t.Run(source, func(t *testing.T) {
			got, _, err := Compile(parse(t, source), "f", variables).Expand(variables)
			require.NoError(t, err)
			assert.Equal(t, parse(t, want), got)
		})
	}
}

func TestExpandErrors(t *testing.T) {
	for source, want := range map[string]struct {
		field, cause string
		limit        bool
	}{
		`{a: [{"{{ num }}": 1}]}`: {"f.a[0].{{ num }}", "a key comes out as a number", false},
		`{a: "-{{ self }}"}`:      {"f.a", "limit of 10 levels", true},
		`{a: "{{ selves }}"}`:     {"f.a", "limit of 10 levels", true},
		`["-{{ wide }}"]`:         {"f[0]", "limit of 16 MiB", true},
	} {
		t.Run(source, func(t *testing.T) {
			if testing.Short() && strings.Contains(source, "wide") {
				t.Skip("it takes long to reach the limit")
			}
			_, _, err := Compile(parse(t, source), "f", variables).Expand(variables)
			var d *diag.Diagnostic
			require.ErrorAs(t, err, &d)
			assert.Contains(t, d.Cause, want.cause)
			assert.NotEmpty(t, d.Cure)
			assert.Equal(t, want.field, d.Place.Field)
			assert.Equal(t, want.limit, errors.Is(err, errLimit))
		})
	}
}

func TestTenReExpansionsAreAllowed(t *testing.T) {
	chain := table{"v": "end"}
	for name := "v"; len(name) <= maxRounds+1; name += "v" {
		chain[name+"v"] = "{{ " + name + " }}"
	}
	expand := func(rounds int) (any, error) {
		value, _, err := Compile("-{{ v"+strings.Repeat("v", rounds)+" }}", "f", chain).Expand(chain)
		return value, err
	}
	value, err := expand(10)
	require.NoError(t, err)
	assert.Equal(t, "-end", value)
	_, err = expand(11)
	assert.Error(t, err)
}

func TestResolve(t *testing.T) {
	for text, want := range map[string]string{
		"$(./../sibling)":                      "{{ s }}",
		"$(../../name)-$(../../list/1)":        "top-b",
		"$(>=../../name) $(!../../name)":       ">=top !top",
		"$(/name)":                             "top",
		`\$(../sibling) \$(A)-\$(B) \$((1+2))`: "$(../sibling) $(A)-$(B) $((1+2))",
		`$(POD_NAME) $(cat ../a) $(./run.sh)`:  `$(POD_NAME) $(cat ../a) $(./run.sh)`,
		`\$(cat a) $(/bin/date) $() $(.) $(a`:  `\$(cat a) $(/bin/date) $() $(.) $(a`,
		"$(../nope)":                           "",
		"$(../../list)":                        "",
		"$(/generate/name)":                    "",
	} {
		t.Run(text, func(t *testing.T) {
			value := map[string]any{"name": "top", "list": []any{"a", "b"}, "data": map[string]any{"sibling": "{{ s }}", "leaf": text}}
			got, errs := Resolve(value, "f")
			if want == "" {
				require.Len(t, errs, 1)
				assert.Equal(t, "f.data.leaf", errs[0].Place.Field)
				return
			}
			assert.Empty(t, errs)
			assert.Equal(t, want, object.Get(got, "data", "leaf"))
		})
	}
}

func TestResolveIsBounded(t *testing.T) {
	_, errs := Resolve(map[string]any{"a": strings.Repeat("a", 1<<20), "b": strings.Repeat("$(../a)", 1000)}, "f")
	require.Len(t, errs, 1)
	assert.Equal(t, object.ErrTooLarge.Cause, errs[0].Cause)
}

// FuzzPlaceholders holds the scanner to a regular expression for the same grammar.
func FuzzPlaceholders(f *testing.F) {
	for _, seed := range []string{"{{ s }}", `\{{ s }}`, "{{{a: b}}}", "{{ key.{{s}} }}", "{{- code }}{{s}}", "{{{{", "{{ { }}", "{{}}", "-{{ self }}"} {
		f.Add(seed)
	}
	grammar := regexp.MustCompile(`(?s)^(|.*?[^\\])\{\{((?:\{[^{}]*\}|[^{}])*)\}\}`)
	f.Fuzz(func(t *testing.T, source string) {
		found, tail := scan[string](source)
		first := grammar.FindStringSubmatch(source)
		require.Equal(t, first != nil, len(found) > 0)
		if first == nil {
			assert.Equal(t, source, tail)
		} else {
			assert.Equal(t, first[1], found[0].before)
			assert.Contains(t, first[2], found[0].expression)
		}
		known := table{"s": "x", "self": "a{{ self }}", "code": "{{ s }}", "codes": variables["codes"]}
		if _, _, err := Compile(source, "f", known).Expand(known); !errors.Is(err, errUnknown) && err != nil {
			assert.ErrorAs(t, err, new(*diag.Diagnostic))
		}
	})
}

func FuzzReferences(f *testing.F) {
	for _, seed := range []string{"$(../0)", "$(./../../name)", `\$(A)`, "$(>=/name)", "$($($(", "$(../../../..)", "$(../-1)", "$(!)", "0$(00/..)"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		got, _ := Resolve(map[string]any{"name": "@", "list": []any{"@", source}}, "f")
		text := object.List(got, "list")[1].(string)
		if !strings.Contains(source, "$(") {
			assert.Equal(t, source, text)
		}
		// Every string that it can refer to is shorter than a reference.
		assert.LessOrEqual(t, len(text), len(source))
	})
}
