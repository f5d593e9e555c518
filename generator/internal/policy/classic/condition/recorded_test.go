package condition

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/testing/shared"
)

// TestRecordedAnswers compares with the answers of Kyverno's CLI. Every line
// must agree: none touches pregen's departures, which are all numbers alike
// and the limit on a quantity's digits.
func TestRecordedAnswers(t *testing.T) {
	type record struct {
		Key, Value any
		Operator   string
		Want       bool
	}
	for _, recorded := range shared.Records[record](t, "expressions/conditions.jsonl") {
		assert.Equal(t, recorded.Want, holds(t, recorded.Key, recorded.Operator, recorded.Value), "%+v", recorded)
	}
}
