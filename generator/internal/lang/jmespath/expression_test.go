package jmespath

import (
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

const shop = `{"name": "shop", "none": null, "zero": 0, "labels": {"tier": "web", "app": "shop", "zone": "eu"},
	"ports": [{"name": "https", "port": 443}, {"port": 9090}, {"name": "http", "port": 80}]}`

func TestCompileErrors(t *testing.T) {
	for expression, want := range map[string]string{
		"":                      "syntax error at position 1: the expression is incomplete",
		"a ||":                  "syntax error at position 5: the expression is incomplete",
		"a[":                    `syntax error at position 3: expected "*" but found the end`,
		"a.":                    `syntax error at position 3: expected a key, "[" or "{"`,
		"a = b":                 `syntax error at position 3: unexpected "="`,
		"'é' b":                 "syntax error at position 5: unexpected key",
		"a || 'b":               "syntax error at position 8: unclosed '",
		"labels.part-of":        `syntax error at position 12: unexpected number; a key with "-" or "/" needs double quotes`,
		"a > 1":                 "syntax error at position 5: unexpected number; a number needs backticks",
		"a || ~web~":            "syntax error at position 6: backticks must hold JSON",
		`a."b\q"`:               "syntax error at position 3: a quoted key must be a JSON string",
		"a[0][-]":               "syntax error at position 5: expected an index",
		"a | [1":                "syntax error at position 5: expected an index",
		"'\xff'":                "not valid UTF-8",
		"a[::0]":                "the step of a slice cannot be 0",
		"to_uper(a)":            `unknown function "to_uper"; did you mean "to_upper"?`,
		"toLower(a) || a":       `unknown function "toLower"; did you mean "to_lower"?`,
		"@(a)":                  `"(" must follow the name of a function`,
		"trim(a)":               "trim() takes 2 arguments, not 1",
		"length(a, b)":          "length() takes 1 argument, not 2",
		"merge()":               "merge() takes at least 1 argument, not 0",
		"time_now('UTC')":       "time_now() takes 0 arguments, not 1",
		"sort_by(a, name)":      "argument 2 of sort_by() must be an expression after an ampersand",
		"[&a]":                  `"&" belongs only before`,
		"map(&lengths(@), all)": `did you mean "length"?`,
	} {
		_, err := Compile(backticks(expression))
		assert.ErrorContains(t, err, want, expression)
	}
	_, err := Compile("kubernetes_version()")
	assert.EqualError(t, err, `unknown function "kubernetes_version"; use a function of JMESPath or of Kyverno`)
}

func TestCompileErrorsKeepTheirCuresApart(t *testing.T) {
	for expression, want := range map[string]string{
		"to_uper(a)": `did you mean "to_upper"?`,
		"a == 1":     "a number needs backticks, as in `1`",
		"a == `b`":   "a string goes in single quotes",
		"a.":         "",
	} {
		_, err := Compile(expression)
		var d *diag.Diagnostic
		require.ErrorAs(t, err, &d, expression)
		assert.Equal(t, want, d.Cure, expression)
		assert.NotContains(t, d.Cause, ";", expression)
	}
}

func TestMissingKeyIsAnError(t *testing.T) {
	for _, expression := range []string{"gone", "labels.gone.deeper", "ports[0].gone", "gone[0]", "name && gone"} {
		_, err := search(t, expression, decode(t, shop))
		assert.Equal(t, &MissingKeyError{Key: "gone"}, err, expression)
	}
}

func TestMissingKeyTurnsIntoNull(t *testing.T) {
	check(t, shop, []row{
		{"none.deeper", `null`},
		{"name.deeper", `null`},
		{"ports[7]", `null`},
		{"gone || 'default'", `"default"`},
		{"none || gone", `null`},
		{"zero || 'default'", `0`},
		{"gone && name", `null`},
		{"!gone", `true`},
		{"gone == none", `true`},
		{"gone | @", `null`},
		{"labels | gone", `null`},
		{"type(gone)", `"null"`},
		{"gone[*].a", `null`},
		{"ports[*].name", `["https", "http"]`},
		{"ports[?name].port", `[443, 80]`},
		{"[gone, name]", `[null, "shop"]`},
		{"{a: gone}", `{"a": null}`},
	})
}

func TestAnErrorBeforeAProjectionTurnsIntoNull(t *testing.T) {
	check(t, shop, []row{
		{"split(gone, ',')[]", `null`},
		{"split(gone, ',')[?@ != ''] || ~[]~", `[]`},
		{"parse_json(name).*", `null`},
		{"split(gone, ',')[*]", fails},
		{"split(gone, ',') || 'default'", fails},
	})
}

func TestSelection(t *testing.T) {
	check(t, shop, []row{
		{"ports[-1].port", `80`},
		{"ports[1:].port", `[9090, 80]`},
		{"ports[::-2].port", `[80, 443]`},
		{"ports[1::9223372036854775807].port", `[9090]`},
		{"ports[?port >= ~443~ && port != ~9090~].name", `["https"]`},
		{"[name < 'z', zero < ~1~, zero <= ~0~, zero > ~0~]", `[null, true, true, false]`},
		{"labels.*", `["shop", "web", "eu"]`},
		{"labels.*.to_upper(@)", `["SHOP", "WEB", "EU"]`},
		{"labels | *.type(@)", `["string", "string", "string"]`},
	})
}

func TestLargeWholeNumbers(t *testing.T) {
	const large = int64(1<<53 + 1)
	data := map[string]any{"n": large, "list": []any{large, large - 1, 2.0}, "index": int64(1)}
	for expression, want := range map[string]any{
		"n":                               large,
		"to_number(n)":                    large,
		"abs(floor(ceil(round(n, ~2~))))": large,
		"max(list)":                       large,
		"sort(list)":                      []any{2.0, large - 1, large},
		"to_string({n: n})":               `{"n":9007199254740993}`,
		"type(n)":                         "number",
		"n > list[1] && n != list[1]":     true,
		"n == ~9007199254740993~":         true,
		"[index] == ~[1]~":                true,
		"contains(~[1]~, index)":          true,
		"add(index, ~1~)":                 2.0,
		"lookup(list, index)":             large - 1,
		"regex_match('993$', n)":          true,
		"compare('b', 'a') > ~0~":         true,
	} {
		got, err := search(t, expression, data)
		assert.NoError(t, err, expression)
		assert.Equal(t, want, got, expression)
	}
}

func TestOfflineFunctionsFailWhereverTheyRun(t *testing.T) {
	calls := map[string]string{
		"time_now":        "time_now()",
		"time_now_utc":    "time_now_utc()",
		"random":          "random('[a-z]{5}')",
		"time_since":      "time_since('', '2024-05-01T00:00:00Z', '')",
		"is_external_url": "is_external_url('https://shop.example')",
	}
	places := []string{
		"%", "% || 'x'", "gone || %", "% | @", "!%", "% == name", "not_null(name, %)", "[%]", "{a: %}",
		"%[]", "%[*]", "%[?a]", "%.*", "ports[].%", "ports[?%]", "labels.*.%", "ports[?%][].a",
		"map(&%, ports)", "sort_by(ports, &%)", "max_by(ports, &%)[]",
	}
	for function, call := range calls {
		for _, place := range places {
			expression := strings.Replace(place, "%", call, 1)
			_, err := search(t, expression, decode(t, shop))
			assert.Equal(t, &OfflineError{Function: function}, err, expression)
		}
	}
	check(t, shop, []row{{"name || time_now()", `"shop"`}})
}

func TestFunctionErrorNamesTheFunctionThatFailed(t *testing.T) {
	for expression, want := range map[string]string{
		"to_upper(trim(name, zero))":       "trim(): argument 2 must be a string, not number",
		"map(&to_lower(gone), ports)":      "to_lower(): argument 1 must be a string, not null",
		"length(merge(labels, name))":      "merge(): argument 2 must be an object, not string",
		"add('1Gi', ~1~)":                  "add(): cannot combine a quantity with a number",
		"regex_match('[', name) || 'none'": "regex_match(): error parsing regexp: missing closing ]: `[`",
	} {
		_, err := search(t, expression, decode(t, shop))
		assert.ErrorAs(t, err, new(*FunctionError), expression)
		assert.EqualError(t, err, want)
	}
}

func TestPaths(t *testing.T) {
	for expression, want := range map[string][][]string{
		"a.status.x || b.c[0].d":       {{"a", "status", "x"}, {"b", "c"}},
		`a."b.c"`:                      {{"a", "b.c"}},
		"a | b | @.c":                  {{"a", "b", "c"}},
		"a.{x: b, y: c.d}":             {{"a", "b"}, {"a", "c", "d"}},
		"a | length(b)":                {{"a", "b"}},
		"a.['constant']":               {{"a"}},
		"a[?b == c].d":                 {{"a"}},
		"a.*.b":                        {{"a"}},
		"a[].b | c":                    {{"a"}},
		"a[1:].b":                      {{"a"}},
		"(a || b).c":                   {{"a"}, {"b"}},
		"sort_by(a, &b)[0].c":          {{"a"}},
		"!a && join('-', [b, a, c.d])": {{"a"}, {"b"}, {"c", "d"}},
		"@.a":                          {{"a"}},
		"@":                            {{}},
		"keys(@)":                      {{}},
		"*.a":                          {{}},
		"'text' | a":                   nil,
		"@ | time_now()":               nil,
	} {
		compiled, err := Compile(expression)
		require.NoError(t, err)
		assert.Equal(t, want, compiled.Paths(), expression)
	}
}

func TestSearchIsSafeForConcurrentUse(t *testing.T) {
	compiled, err := Compile(backticks(
		"[sort_by(ports, &port)[0].port, sort_by(~[2, 1]~, &@), add('1.5Gi', '0.5Gi'), subtract('2Gi', '1.5Gi'), regex_match('^s', name)]"))
	require.NoError(t, err)
	data, want := decode(t, shop), decode(t, `[80, [1, 2], "2Gi", "512Mi", true]`)
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			got, err := compiled.Search(data)
			assert.NoError(t, err)
			assert.Equal(t, want, got)
		})
	}
	group.Wait()
}

func BenchmarkSearch(b *testing.B) {
	data := decode(b, `{"request": {"object": {"metadata": `+shop+`}}}`)
	for name, expression := range map[string]string{
		"path":    "request.object.metadata.name",
		"default": "request.object.metadata.labels.team || 'none'",
		"regex":   "regex_replace_all('[aeiou]', request.object.metadata.name, '-')",
		"filter":  "request.object.metadata.ports[?port > `100`].name",
	} {
		compiled, err := Compile(expression)
		require.NoError(b, err)
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if _, err := compiled.Search(data); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
