package matchconditions_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy/matchconditions"
)

// Package policy/cel tests evaluation, in both dialects side by side.

func TestNoConditionsAlwaysHold(t *testing.T) {
	none, diagnostics := matchconditions.Compile(&object.Object{}, nil, "field")
	require.Empty(t, diagnostics)
	_, hold := none.Hold(nil)
	assert.True(t, hold)
	assert.Empty(t, none.ClusterUses())
}

func TestCompileErrors(t *testing.T) {
	written := []any{map[string]any{"expresion": "true"}, map[string]any{"expression": `generator.Apply("a", [])`}}
	conditions, diagnostics := matchconditions.Compile(&object.Object{}, written, "field")
	assert.Nil(t, conditions)
	require.NotEmpty(t, diagnostics)
	assert.Equal(t, diag.UnknownKey, diagnostics[0].Topic)
	assert.Equal(t, "expression", diagnostics[0].Suggestion)
	assert.Contains(t, diagnostics.String(), `unknown function "Apply"`)
}
