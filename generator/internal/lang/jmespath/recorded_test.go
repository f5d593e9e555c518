package jmespath

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/testing/shared"
)

// TestRecordedAnswers compares with the answers of Kyverno's CLI. Every line
// must agree: none touches pregen's departures, which are sorted map order,
// all numbers alike, the limits and the offline functions.
func TestRecordedAnswers(t *testing.T) {
	type record struct {
		Expr        string
		Input, Want any
		Error       bool
	}
	for _, recorded := range shared.Records[record](t, "expressions/jmespath.jsonl") {
		var got any
		expression, err := Compile(recorded.Expr)
		if err == nil {
			got, err = expression.Search(recorded.Input)
		}
		if recorded.Error {
			assert.Error(t, err, recorded.Expr)
		} else if assert.NoError(t, err, recorded.Expr) {
			assert.Equal(t, recorded.Want, got, recorded.Expr)
		}
	}
}
