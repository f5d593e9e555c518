package jmespath

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestLimits(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes long to reach the limits")
	}
	laughs := []string{"l0: &l0 [ha, ha]"}
	for level := 1; level < 80; level++ {
		laughs = append(laughs, fmt.Sprintf("l%d: &l%[1]d [*l%d, *l%[2]d]", level, level-1))
	}
	text := strings.Repeat("x", 64<<10)
	data := map[string]any{
		"text":    text,
		"huge":    strings.Repeat("x", 13<<20),
		"laughs":  strings.Join(laughs, "\n"),
		"aliases": "[&a " + text + strings.Repeat(", *a", 1000) + "]",
		"deep":    strings.Repeat("[", 300) + strings.Repeat("]", 300),
		"digits":  strings.Repeat("9", 2000),
	}
	for _, test := range []struct {
		expression string
		want       error
	}{
		{"replace_all(text, '', text)", errTooLarge},
		{"replace(text, 'x', text, ~1000~)", errTooLarge},
		{"replace_all(text, '', text)[] || 'hidden'", errTooLarge},
		{"regex_replace_all('x', text, text)", errTooLarge},
		{"regex_replace_all('.+', text, replace_all(text, 'x', '$0'))", errTooLarge},
		{"regex_replace_all_literal('', text, truncate(text, ~300~))", errTooLarge},
		{"join(text, split(text, ''))", errTooLarge},
		{"split(huge, '')", errTooLarge},
		{"base64_encode(huge)", errTooLarge},
		{"items(split(text, ''), text, 'v')", errTooLarge},
		{"map(&'" + text + "', split(text, ''))", errTooLarge},
		{"sort_by(split(text, ''), &'" + text + "')", errTooLarge},
		{"split(text, '')[].not_null('" + text + "')", errTooLarge},
		{"text" + strings.Repeat(" | [@, @]", 64), errTooLarge},
		{"text" + strings.Repeat(" | {a: @, b: @}", 64), errTooLarge},
		{"[text]" + strings.Repeat("[].[@, @]", 64), errTooLarge},
		{"parse_yaml(laughs)", errTooLarge},
		{"parse_yaml(aliases)", errTooLarge},
		{"parse_yaml(deep)", errTooDeep},
		{"parse_json(deep)", errTooDeep},
		{"add('1e1000000000', '1')", errTooManyDigits},
		{"sum(['1', '1E-1000000000'])", errTooManyDigits},
		{"multiply(digits, ~2~)", errTooManyDigits},
	} {
		_, err := search(t, test.expression, data)
		assert.Equal(t, test.want, err, "%.60s", test.expression)
	}
	assert.EqualError(t, errTooLarge, "the expression passes the limit of 16 MiB for one value")
}

func TestLargeValuesWithinTheLimit(t *testing.T) {
	data := map[string]any{"text": "<" + strings.Repeat("x", 1<<20)}
	for expression, want := range map[string]float64{
		"length(regex_replace_all('^<', text, text))":  2<<20 + 1,
		"length(replace(text, 'x', text, ~2~))":        3<<20 + 1,
		"length('" + strings.Repeat("(", 1<<16) + "')": 1 << 16,
	} {
		got, err := search(t, expression, data)
		require.NoError(t, err)
		assert.InDelta(t, want, got, 0)
	}
}

func TestCompileRejectsEndlessNesting(t *testing.T) {
	_, err := Compile(strings.Repeat("(", 1<<16))
	assert.Equal(t, errTooLong, err)
}
