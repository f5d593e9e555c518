package jmespath

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// fails stands in a table for a *FunctionError.
const fails = "fails"

// A row is an expression, with "~" for each backtick, and its result as JSON.
type row struct{ expression, want string }

func decode(t testing.TB, text string) any {
	t.Helper()
	var value any
	require.NoError(t, json.Unmarshal([]byte(text), &value), text)
	return value
}

func backticks(expression string) string {
	return strings.ReplaceAll(expression, "~", "`")
}

func search(t testing.TB, expression string, data any) (any, error) {
	t.Helper()
	compiled, err := Compile(backticks(expression))
	require.NoError(t, err, expression)
	return compiled.Search(data)
}

// check runs rows on one document, and sees that it is left as it was.
func check(t *testing.T, document string, rows []row) {
	t.Helper()
	for _, r := range rows {
		t.Run(r.expression, func(t *testing.T) {
			data := decode(t, document)
			got, err := search(t, r.expression, data)
			assert.Equal(t, decode(t, document), data, "the input changed")
			if r.want == fails {
				assert.ErrorAs(t, err, new(*FunctionError))
				return
			}
			require.NoError(t, err)
			assert.Equal(t, decode(t, r.want), got)
		})
	}
}
