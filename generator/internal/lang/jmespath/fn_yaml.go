package jmespath

import (
	"errors"
	"strconv"
	"strings"

	yaml11 "go.yaml.in/yaml/v2"
	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// One error serves every case, since a map's order decides which is met first.
var errNotJSON = errors.New("the YAML has no JSON form: it holds .inf, .nan, a null key, or two keys with the same text")

// ParseYAML is the function parse_yaml. An error is a *LimitError, or may quote the text.
func ParseYAML(text string) (any, error) {
	value, err := functions["parse_yaml"].run([]any{text})
	return validText(value), err
}

// parseYAML reads the first document of text as Kubernetes does, by YAML 1.1.
func parseYAML(text string) (any, error) {
	if strings.Contains(text, "*") {
		var document yaml.Node
		if err := yaml.Unmarshal([]byte(text), &document); err != nil {
			return nil, err
		}
		if expandedSize(&document, map[*yaml.Node]int{}) > maxValueBytes {
			return nil, errTooLarge
		}
	}
	var decoded any
	if err := yaml11.Unmarshal([]byte(text), &decoded); err != nil {
		return nil, err
	}
	value, err := jsonValue(decoded)
	if err != nil {
		return nil, err
	}
	return withinLimits(value)
}

// expandedSize measures a document with its aliases written out, without
// writing them out. It stops counting just past the limit.
func expandedSize(n *yaml.Node, anchors map[*yaml.Node]int) int {
	if n.Alias != nil {
		return anchors[n.Alias]
	}
	size := len(n.Value) + 1
	for _, child := range n.Content {
		size = min(size+expandedSize(child, anchors), maxValueBytes+1)
	}
	if n.Anchor != "" {
		anchors[n] = size
	}
	return size
}

// jsonValue converts as sigs.k8s.io/yaml does, but rejects keys such as 1 and
// "1" in one map, of which that library keeps one at random.
func jsonValue(decoded any) (any, error) {
	switch decoded := decoded.(type) {
	case int:
		return float64(decoded), nil
	case int64:
		return float64(decoded), nil
	case uint64:
		return float64(decoded), nil
	case float64:
		if !finite(decoded) {
			return nil, errNotJSON
		}
	case []any:
		for i, item := range decoded {
			var err error
			if decoded[i], err = jsonValue(item); err != nil {
				return nil, err
			}
		}
	case map[any]any:
		return jsonObject(decoded)
	}
	return decoded, nil
}

func jsonObject(decoded map[any]any) (any, error) {
	fields := make(map[string]any, len(decoded))
	for key, item := range decoded {
		name, ok := scalarText(key)
		switch key := key.(type) {
		case int:
			name, ok = strconv.Itoa(key), true
		case float64:
			name = strconv.FormatFloat(key, 'g', -1, 32)
		}
		value, err := jsonValue(item)
		if _, taken := fields[name]; taken || !ok || err != nil {
			return nil, errNotJSON
		}
		fields[name] = value
	}
	return fields, nil
}
