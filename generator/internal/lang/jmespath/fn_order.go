package jmespath

import (
	"errors"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath/operand"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

var orderFunctions = map[string]function{
	"sort":    byValue(sorted),
	"min":     byValue(extreme(slices.MinFunc)),
	"max":     byValue(extreme(slices.MaxFunc)),
	"sort_by": byExpression(sorted),
	"min_by":  byExpression(extreme(slices.MinFunc)),
	"max_by":  byExpression(extreme(slices.MaxFunc)),
}

// A ranked item has the key that it is ordered by.
type ranked struct {
	item, key any
}

func byValue(pick func([]ranked) any) function {
	return fn1(anArray, func(list []any) (any, error) {
		return rank(list, func(item any) (any, error) { return item, nil }, pick)
	})
}

func byExpression(pick func([]ranked) any) function {
	return fn2(anArray, anExpression, func(list []any, key evaluator) (any, error) {
		if len(list) == 1 {
			// Kyverno does not look at the key of a lone item.
			return pick([]ranked{{item: list[0]}}), nil
		}
		return rank(list, key, pick)
	})
}

func rank(list []any, keyOf evaluator, pick func([]ranked) any) (any, error) {
	var size meter
	all := make([]ranked, len(list))
	for i, item := range list {
		key, err := keyOf.orNull(item)
		if err != nil {
			return nil, err
		}
		all[i] = ranked{item, key}
		if kind := typeName(key); kind != typeName(all[0].key) || kind != "string" && kind != "number" {
			return nil, errors.New("the values to order by must be all numbers or all strings")
		}
		if err := size.add(key); err != nil {
			return nil, err
		}
	}
	return pick(all), nil
}

func compareRanks(a, b ranked) int {
	if order, ok := operand.CompareNumbers(a.key, b.key); ok {
		return order
	}
	return strings.Compare(a.key.(string), b.key.(string))
}

func sorted(all []ranked) any {
	slices.SortStableFunc(all, compareRanks)
	return lists.Map(all, func(entry ranked) any { return entry.item })
}

func extreme(find func([]ranked, func(a, b ranked) int) ranked) func([]ranked) any {
	return func(all []ranked) any {
		if len(all) == 0 {
			return nil
		}
		return find(all, compareRanks).item
	}
}
