package jmespath

import (
	"errors"
	"math"

	gojmespath "github.com/kyverno/go-jmespath"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// nullOnError gives null where source fails. Kyverno does so to the left of
// "[]", "[?" and ".*", and policies rely on it, as in split(absent, ',')[].
// Limit and offline errors still come through: null for them would be a silently wrong answer.
func nullOnError(source evaluator) evaluator {
	return func(current any) (any, error) {
		value, err := source.orNull(current)
		if _, failed := errors.AsType[*FunctionError](err); failed {
			return nil, nil
		}
		return value, err
	}
}

// project applies each, compiled from tree, to the items of a list that pass
// the optional filter, and drops the nulls.
func project(filter, each evaluator, tree node) evaluator {
	// A projection that only selects cannot outgrow its input, and is not metered.
	metered := contains(tree, builds)
	return func(current any) (any, error) {
		list, ok := current.([]any)
		if !ok {
			return nil, nil
		}
		var size meter
		results := []any{}
		for _, item := range list {
			if filter != nil {
				passed, err := filter.orNull(item)
				if err != nil {
					return nil, err
				}
				if !truthy(passed) {
					continue
				}
			}
			result, err := each.orNull(item)
			if err == nil && metered {
				err = size.add(result)
			}
			if err != nil {
				return nil, err
			}
			if result != nil {
				results = append(results, result)
			}
		}
		return results, nil
	}
}

func builds(n node) bool {
	return n.NodeType == gojmespath.ASTFunctionExpression ||
		n.NodeType == gojmespath.ASTMultiSelectList || n.NodeType == gojmespath.ASTMultiSelectHash
}

var flatten = interpreted(node{NodeType: gojmespath.ASTFlatten, Children: []node{{NodeType: gojmespath.ASTIdentity}}})

// mapValues lists a map's values in the order of their keys.
func mapValues(current any) (any, error) {
	if fields, ok := current.(map[string]any); ok {
		return lists.Map(object.SortedKeys(fields), func(key string) any { return fields[key] }), nil
	}
	return nil, nil
}

func compileSlice(n node) (evaluator, error) {
	if step := n.Value.([]*int)[2]; step != nil {
		if *step == 0 {
			return nil, diag.Errorf("the step of a slice cannot be 0").Curef("leave it out for 1")
		}
		// A larger step selects the same items, but overflows the library's index.
		*step = min(*step, math.MaxInt32)
	}
	return interpreted(n), nil
}

func selectList(parts []evaluator) evaluator {
	return func(current any) (any, error) {
		if current == nil {
			return nil, nil
		}
		return mapWithinLimits(parts, func(part evaluator) (any, error) { return part.orNull(current) })
	}
}

func selectMap(pairs []node, parts []evaluator) evaluator {
	return chain(selectList(parts), func(selected any) (any, error) {
		values, ok := selected.([]any)
		if !ok {
			return nil, nil
		}
		fields := make(map[string]any, len(pairs))
		for i, pair := range pairs {
			fields[pair.Value.(string)] = values[i]
		}
		return fields, nil
	})
}
