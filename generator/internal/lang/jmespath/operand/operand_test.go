package operand

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEqual(t *testing.T) {
	for _, test := range []struct {
		a, b any
		want bool
	}{
		{int64(2), 2.0, true},
		{int64(1<<53 + 1), int64(1 << 53), false},
		{2.0, "2", false},
		{nil, nil, true},
		{nil, []any{}, false},
		{"a", map[string]any{}, false},
		{map[string]any{"a": []any{int64(1)}}, map[string]any{"a": []any{1.0}}, true},
		{map[string]any{"a": nil}, map[string]any{"b": nil}, false},
	} {
		assert.Equal(t, test.want, Equal(test.a, test.b), "%v, %v", test.a, test.b)
		assert.Equal(t, test.want, Equal(test.b, test.a), "%v, %v", test.b, test.a)
	}
}

func TestQuantityRejectsHugeOnes(t *testing.T) {
	for _, text := range []string{"1e1001", "-1.5E-1000000000", "1e+4294967296", strings.Repeat("1", MaxDigits+1)} {
		_, err := Quantity(text)
		assert.ErrorIs(t, err, ErrHugeQuantity, text)
	}
	for _, text := range []string{"1e1000", "2E", "2Ei", "1e-3"} {
		_, err := Quantity(text)
		assert.NoError(t, err, text)
	}
}
