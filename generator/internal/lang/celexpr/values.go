package celexpr

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// adapter shows plain values to CEL without copying them.
type adapter struct{}

func (a adapter) NativeToValue(value any) ref.Val {
	switch v := value.(type) {
	case string:
		return types.String(v)
	case map[string]any:
		return sortedMap{types.NewStringInterfaceMap(a, v)}
	case []any:
		return types.NewDynamicList(a, v)
	case ref.Val:
		return v
	}
	return types.DefaultTypeAdapter.NativeToValue(value)
}

// sortedMap is a map that gives its keys in order.
type sortedMap struct{ traits.Mapper }

// sorted returns a map as a sortedMap, and any other value as it is.
func sorted(value ref.Val) ref.Val {
	switch v := value.(type) {
	case types.String, types.Bool, sortedMap, traits.MutableMapper:
	case traits.Mapper:
		return sortedMap{v}
	}
	return value
}

func (m sortedMap) Iterator() traits.Iterator {
	return types.NewRefValList(adapter{}, slices.SortedFunc(each(m.Mapper), compareKeys)).Iterator()
}

func (m sortedMap) IsZeroValue() bool { return count(m) == 0 }

// String is how the libraries' errors spell the map.
func (m sortedMap) String() string { return fmt.Sprintf("a map of size %d", count(m)) }

func isKey(value ref.Val) bool {
	switch value.(type) {
	case types.String, types.Int, types.Uint, types.Double, types.Bool:
		return true
	}
	return false
}

func compareKeys(a, b ref.Val) int {
	if a.Type() != b.Type() {
		return strings.Compare(a.Type().TypeName(), b.Type().TypeName())
	}
	if number, isDouble := a.(types.Double); isDouble {
		return cmp.Compare(number, b.(types.Double))
	}
	order, _ := a.(traits.Comparer).Compare(b).(types.Int)
	return int(order)
}

// Missing returns the null that a look-up gives for a missing object. Where an
// object is needed, it turns into the error.
func Missing(why *diag.Diagnostic) any { return missing{why: why} }

type missing struct {
	types.Null
	why *diag.Diagnostic
}

func (m missing) Get(ref.Val) ref.Val { return types.WrapErr(m.why) }
func (missing) IsSet(ref.Val) ref.Val { return types.False }

func orNull(value ref.Val) ref.Val {
	if _, isMissing := value.(missing); isMissing {
		return types.NullValue
	}
	return value
}

func equal(a, b ref.Val) bool { return types.Equal(orNull(a), orNull(b)) == types.True }

func valueOrError(value any, err error) ref.Val {
	if err != nil {
		return types.WrapErr(err)
	}
	return adapter{}.NativeToValue(value)
}

// opaque is the base of values that expressions can only pass around.
type opaque struct{ of *types.Type }

func (o opaque) Type() ref.Type        { return o.of }
func (o opaque) Value() any            { return o.String() }
func (o opaque) String() string        { return o.of.TypeName() }
func (o opaque) Equal(ref.Val) ref.Val { return types.False }

func (o opaque) ConvertToNative(to reflect.Type) (any, error) {
	return nil, fmt.Errorf("type conversion error from '%s' to '%v'", o, to)
}

func (o opaque) ConvertToType(to ref.Type) ref.Val {
	if to == types.TypeType {
		return o.of
	}
	return types.NewErr("type conversion error from '%s' to '%s'", o, to.TypeName())
}

// each yields the items of a list, or the keys of a map.
func each(collection traits.Iterable) iter.Seq[ref.Val] {
	return func(yield func(ref.Val) bool) {
		for it := collection.Iterator(); it.HasNext() == types.True; {
			if !yield(it.Next()) {
				return
			}
		}
	}
}

// count returns the size of a list or a map, and 0 for other values.
func count(value ref.Val) int {
	switch v := value.(type) {
	case types.String, types.Bytes:
	case traits.Sizer:
		size, _ := v.Size().(types.Int)
		return int(size)
	}
	return 0
}

// length returns how many bytes a string or bytes has, and 0 for other values.
func length(value ref.Val) int {
	if bytes, isBytes := value.(types.Bytes); isBytes {
		return len(bytes)
	}
	return len(text(value))
}

// text returns a string's text, and "" for other values.
func text(value ref.Val) string {
	s, _ := value.(types.String)
	return string(s)
}
