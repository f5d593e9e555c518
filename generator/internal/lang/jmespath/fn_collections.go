package jmespath

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath/operand"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

var collectionFunctions = map[string]function{
	"length":            standard("length", ofType("a string, an array or an object", "string", "array", "object")),
	"reverse":           standard("reverse", aSequence),
	"merge":             variadic(standard("merge", anObject)),
	"not_null":          variadic(standard("not_null", anyValue)),
	"contains":          total2(aSequence, anyValue, includes),
	"keys":              total1(anObject, keys),
	"values":            fn1(anObject, mapValues),
	"map":               fn2(anExpression, anArray, mapItems),
	"items":             fn3(aCollection, aString, aString, items),
	"lookup":            fn2(aCollection, anyValue, lookup),
	"label_match":       total2(anObject, anObject, labelMatch),
	"object_from_lists": fn2(anArray, anArray, objectFromLists),
}

func includes(sequence, wanted any) bool {
	if list, ok := sequence.([]any); ok {
		return slices.ContainsFunc(list, func(item any) bool { return operand.Equal(item, wanted) })
	}
	part, ok := wanted.(string)
	return ok && strings.Contains(sequence.(string), part)
}

func keys(fields map[string]any) []any {
	return lists.Map(object.SortedKeys(fields), func(key string) any { return key })
}

func mapItems(each evaluator, list []any) (any, error) { return mapWithinLimits(list, each.orNull) }

func items(collection any, keyName, valueName string) (any, error) {
	pairs := []any{}
	switch collection := collection.(type) {
	case []any:
		for i, item := range collection {
			pairs = append(pairs, map[string]any{keyName: float64(i), valueName: item})
		}
	case map[string]any:
		for _, key := range object.SortedKeys(collection) {
			pairs = append(pairs, map[string]any{keyName: key, valueName: collection[key]})
		}
	}
	return withinLimits(pairs)
}

func lookup(collection, key any) (any, error) {
	if fields, ok := collection.(map[string]any); ok {
		name, ok := key.(string)
		if !ok {
			return nil, errors.New("the key of an object must be a string, not " + typeName(key))
		}
		return fields[name], nil
	}
	list := collection.([]any)
	position, ok := operand.Float(key)
	if !ok || position != math.Trunc(position) {
		return nil, errors.New("the index of an array must be a whole number")
	}
	if position < 0 || position >= float64(len(list)) {
		return nil, nil
	}
	return list[int(position)], nil
}

func labelMatch(wanted, labels map[string]any) bool {
	for key, value := range wanted {
		if label, found := labels[key]; !found || !operand.Equal(label, value) {
			return false
		}
	}
	return true
}

func objectFromLists(keys, values []any) (map[string]any, error) {
	fields := make(map[string]any, len(keys))
	for i, key := range keys {
		name, ok := scalarText(key)
		if !ok {
			return nil, errors.New("a key must be a string, a number or a boolean, not " + typeName(key))
		}
		fields[name] = nil
		if i < len(values) {
			fields[name] = values[i]
		}
	}
	return fields, nil
}
