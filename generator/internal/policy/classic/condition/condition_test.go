package condition

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

type (
	list   = []any
	fields = map[string]any
)

// A row names the operators that hold for a key and a value.
type row struct {
	key, value any
	holding    string
}

func holds(t *testing.T, key any, name string, value any) bool {
	t.Helper()
	operator, ok := Operators[name]
	require.True(t, ok, name)
	return operator(key, value)
}

// check runs each operator of a family on each row; those that a row does not name must be false.
func check(t *testing.T, family string, rows []row) {
	t.Helper()
	for _, r := range rows {
		got := slices.DeleteFunc(strings.Fields(family), func(name string) bool { return !holds(t, r.key, name, r.value) })
		assert.ElementsMatch(t, strings.Fields(r.holding), got, "key %#v, value %#v", r.key, r.value)
	}
}

func TestOperatorNames(t *testing.T) {
	assert.Len(t, Operators, 18)
	assert.NotContains(t, Operators, "equals")
}

func TestNullKeyIsAlwaysFalse(t *testing.T) {
	check(t, strings.Join(object.SortedKeys(Operators), " "), []row{{nil, nil, ""}, {nil, "web", ""}, {nil, list{}, ""}, {nil, list{nil}, ""}})
}

func TestEquality(t *testing.T) {
	const same, different = "Equals Equal", "NotEquals NotEqual"
	check(t, same+" "+different, []row{
		{"team-blue", "team-*", same},
		{"team-*", "team-blue", different},
		{"team", nil, different},
		{false, false, same},
		{false, "false", different},
		{3.0, int64(3), same},
		{int64(3), "3.0", same},
		{"3", 3.0, different},
		{3.0, "three", different},
		{int64(1<<53 + 1), "9007199254740992", different},
		{"90s", "1m30s", same},
		{"90s", 90.5, same},
		{"90s", "90", different},
		{90.0, "90s", different},
		{"0", 0.0, different},
		{"2Ki", "2048", same},
		{"7", "7.00", same},
		{"7", "*", different},
		{"7", "", different},
		{"12e3456789", "12e*", same},
		{"1e-1000000000", "1", different},
		{list{int64(1), fields{"a": "b"}}, list{1.0, fields{"a": "b"}}, same},
		{list{"web"}, list{"*"}, different},
		{fields{}, list{}, different},
	})
}

func TestOrder(t *testing.T) {
	const above, level, below = "GreaterThan GreaterThanOrEquals", "GreaterThanOrEquals LessThanOrEquals", "LessThan LessThanOrEquals"
	check(t, above+" "+below, []row{
		{2.5, int64(2), above},
		{2.5, 2.25, above},
		{int64(1 << 53), int64(1<<53 + 1), below},
		{"20", 3.0, above},
		{3.0, "3", level},
		{"100m", "1h", above},
		{"100m", "1", below},
		{120.0, "2m", level},
		{"0", "1s", ""},
		{"0", "1m", below},
		{"1Mi", "1M", above},
		{"1Mi", 1.0, ""},
		{"1.2.10", "1.2.9", above},
		{"2.0.0-beta", "2.0.0", below},
		{"2.0", "1.0.0", ""},
		{"NaN", 1.0, ""},
		{"1e1000000000", "1", ""},
		{"web", "web", ""},
		{1.0, nil, ""},
		{true, true, ""},
	})
}

func TestDurationOrder(t *testing.T) {
	const above, below = "DurationGreaterThan DurationGreaterThanOrEquals", "DurationLessThan DurationLessThanOrEquals"
	const level = "DurationGreaterThanOrEquals DurationLessThanOrEquals"
	check(t, above+" "+below, []row{
		{"3h", "179m", above},
		{int64(5), "6s", below},
		{5.9, 5.0, level},
		{"0", "1ms", below},
		{1e30, "1h", above},
		{"5", "1s", ""},
		{"1s", true, ""},
	})
}

func TestSets(t *testing.T) {
	const in, out, mixed = "AnyIn AllIn", "AnyNotIn AllNotIn", "AnyIn AnyNotIn"
	check(t, in+" "+out, []row{
		{"dev", list{"dev", "qa"}, in},
		{"prod", list{"dev", "qa"}, out},
		{list{"dev", "prod"}, list{"dev", "qa"}, mixed},
		{"d*", list{"dev"}, in},
		{list{"dev", "q?"}, list{"d*", "qa"}, in},
		{list{}, list{"dev"}, "AllIn AllNotIn"},
		{list{"dev"}, list{}, out},
		{fields{}, list{"dev"}, ""},
		{false, list{"false"}, in},
		{list{2000000.0, int64(5), 0.5}, list{"2000000", 5.0, "0.5"}, in},

		{"dev", "d*", in},
		{"d*", "dev", out},
		{list{"d*"}, "dev", in},
		{list{"dev", "qa"}, "dev", mixed},
		{"dev", `["dev"]`, in},
		{"dev", `["d*"]`, out},
		{list{"dev"}, `["d*"]`, in},
		{"3", "3", in},
		{list{"3"}, "3", in},
		{"4", "3", ""},
		{list{"3", "4"}, "3", ""},
		{"3", "[3]", ""},

		{list{1.0, "20"}, "1-20", in},
		{list{-1.0, 0.5}, "-2--0.5", mixed},
		{21.0, "1-20", out},
		{"web", "1-20", out},
		{"1-20", "1-20", in},
		{2000000.0, "1M-3M", in},
		{list{"1Gi", "3Gi"}, "512Mi-2Gi", mixed},
		{"45m", "30s-1h", in},
		{"10s", "0-1m", in},
		{"b", "a-c", out},

		{list{3.0}, 3.0, "AnyIn"},
		{list{false}, true, "AnyNotIn"},
		{3.0, 3.0, ""},
		{list{"dev"}, nil, ""},
		{"dev", fields{"dev": true}, ""},
	})
}

func TestDeprecatedSets(t *testing.T) {
	check(t, "In NotIn", []row{
		{"dev", list{"d*"}, "In"},
		{2.0, list{"1"}, "NotIn"},
		{"dev", "d*", "In"},
		{"dev", "qa", ""},
		{5.0, "1-10", ""},
		{"dev", `["d*"]`, "NotIn"},
		{list{"dev", "qa"}, list{"qa", "dev", "prod"}, "In"},
		{list{"dev", "qa"}, `["qa"]`, "NotIn"},
		{list{"dev"}, list{"d*"}, "NotIn"},
		{list{"dev"}, "dev", "In"},
		{list{"dev"}, "qa", ""},
		{list{}, list{"dev"}, "In"},
		{list{1.0}, list{"1"}, ""},
		{list{"1"}, list{1.0}, ""},
		{fields{}, list{}, ""},
	})
}
