// Package decode fills Go structs from plain values and reports every key or
// type that does not fit, each with its field path.
package decode

import (
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Strict fills what into points at, by json tags. Embedded structs are inlined,
// a field of type any takes anything, and null leaves a field unset. A string
// takes a number or a boolean too, and a boolean takes its usual spellings.
// field is the path of value. The errors have only a field as their place, and
// quote keys, never values.
func Strict(value, into any, field string) diag.List {
	var d decoder
	d.fill(value, reflect.ValueOf(into).Elem(), field)
	return d.errors
}

type decoder struct{ errors diag.List }

func (d *decoder) fill(value any, into reflect.Value, field string) {
	if value == nil {
		return
	}
	if wanted := d.convert(value, into, field); wanted != "" {
		d.errors.Add(diag.InField(field).Errorf("is %s", Describe(value)).Curef("write %s", wanted))
	}
}

// convert returns what it wanted instead, if the value does not fit.
func (d *decoder) convert(value any, into reflect.Value, field string) (wanted string) {
	fields, isMap := value.(map[string]any)
	items, isList := value.([]any)
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.convert(value, into.Elem(), field)
	case reflect.String:
		if isMap || isList {
			return "a string"
		}
		into.SetString(object.Text(value))
	case reflect.Bool:
		truth, known := booleans[strings.ToLower(object.Text(value))]
		if !known {
			return "true or false"
		}
		into.SetBool(truth)
	case reflect.Int, reflect.Int32, reflect.Int64:
		n, whole := value.(int64)
		if !whole {
			return "a whole number"
		}
		into.SetInt(n)
	case reflect.Slice:
		if !isList {
			return "a list"
		}
		into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
		for i, item := range items {
			d.fill(item, into.Index(i), field+"["+strconv.Itoa(i)+"]")
		}
	case reflect.Map, reflect.Struct:
		if !isMap {
			return "a map"
		}
		d.fillFields(fields, into, field)
	default:
		into.Set(reflect.ValueOf(value))
	}
	return ""
}

var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func (d *decoder) fillFields(fields map[string]any, into reflect.Value, parent string) {
	if into.Kind() == reflect.Map {
		into.Set(reflect.MakeMapWithSize(into.Type(), len(fields)))
	}
	for _, key := range object.SortedKeys(fields) {
		field := strings.TrimPrefix(parent+"."+key, ".")
		if into.Kind() == reflect.Map {
			entry := reflect.New(into.Type().Elem()).Elem()
			d.fill(fields[key], entry, field)
			into.SetMapIndex(reflect.ValueOf(key), entry)
			continue
		}
		known := keysOf(into.Type())
		if index, found := known[key]; found {
			d.fill(fields[key], into.FieldByIndex(index), field)
			continue
		}
		d.errors.Add(diag.InField(field).Errorf("unknown key %q", key).WithTopic(diag.UnknownKey).Suggest(key, object.SortedKeys(known)))
	}
}

var structKeys sync.Map

func keysOf(structType reflect.Type) map[string][]int {
	if cached, found := structKeys.Load(structType); found {
		return cached.(map[string][]int)
	}
	keys := map[string][]int{}
	for _, field := range reflect.VisibleFields(structType) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			keys[name] = field.Index
		}
	}
	structKeys.Store(structType, keys)
	return keys
}

// Describe names a value's type for a message: "a list".
func Describe(value any) string {
	switch value.(type) {
	case nil:
		return "null"
	case map[string]any:
		return "a map"
	case []any:
		return "a list"
	case string:
		return "a string"
	case bool:
		return "a boolean"
	}
	return "a number"
}
