package celexpr

import (
	"maps"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

var (
	errKey  = diag.Errorf("a map in the value has a key that is no string").Curef("convert the key with string()")
	errForm = diag.Errorf("the value holds something that JSON cannot, such as an empty optional").Curef("convert it to a string, or use orValue()")
)

// plain converts a value to maps, lists and scalars. Maps from the input are shared, not copied.
func (e *Evaluation) plain(value ref.Val, depth int) (any, error) {
	if depth > object.MaxDepth {
		e.Abort(object.ErrTooDeep)
	}
	switch v := value.(type) {
	case types.String:
		return string(v), nil
	case types.Bool, types.Int, types.Double:
		return v.Value(), nil
	case types.Uint:
		if n, fits := v.ConvertToType(types.IntType).(types.Int); fits {
			return int64(n), nil
		}
		return float64(v), nil
	case missing:
		return nil, v.why
	case *types.Optional:
		if v.HasValue() {
			return e.plain(v.GetValue(), depth+1)
		}
	case traits.Mapper:
		return e.plainMap(v, depth)
	case traits.Lister:
		e.Spend(listCost + itemCost*count(v))
		items := make([]any, count(v))
		for i := range items {
			var err error
			if items[i], err = e.plain(v.Get(types.Int(i)), depth+1); err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	e.reserve(length(value))
	converted, _ := value.ConvertToNative(types.JSONValueType)
	if message, isJSON := converted.(interface{ AsInterface() any }); isJSON {
		return message.AsInterface(), nil
	}
	return nil, errForm
}

func (e *Evaluation) plainMap(value traits.Mapper, depth int) (any, error) {
	var entries map[ref.Val]ref.Val
	switch backing := value.Value().(type) {
	case map[string]any:
		return backing, nil
	case map[ref.Val]ref.Val:
		entries = backing
	default:
		entries = map[ref.Val]ref.Val{}
		for key := range each(value) {
			entries[key] = value.Get(key)
		}
	}
	e.Spend(mapCost + itemCost*len(entries))
	// In order, so that the same error is always met first.
	keys := slices.AppendSeq(make([]ref.Val, 0, 8), maps.Keys(entries))
	if slices.ContainsFunc(keys, func(key ref.Val) bool { return key.Type() != types.StringType }) {
		return nil, errKey
	}
	slices.SortFunc(keys, func(a, b ref.Val) int { return strings.Compare(text(a), text(b)) })
	fields := make(map[string]any, len(keys))
	for _, key := range keys {
		var err error
		if fields[text(key)], err = e.plain(entries[key], depth+1); err != nil {
			return nil, err
		}
	}
	return fields, nil
}
