package object

import (
	"encoding/base64"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"
)

// oldBoolean reads the booleans that YAML 1.1, and so kubectl, has beside true and false.
func oldBoolean(text string) (truth, is bool) {
	switch text {
	case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON":
		return true, true
	case "n", "N", "no", "No", "NO", "off", "Off", "OFF":
		return false, true
	}
	return false, false
}

// appliedKey returns the text that kubectl makes of a plain key.
func appliedKey(text string) string {
	if truth, is := oldBoolean(text); is {
		return strconv.FormatBool(truth)
	}
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	value, err := scalar(node)
	if err != nil || value == nil {
		return text
	}
	if number, err := strconv.ParseFloat(Text(value), 64); err == nil && node.ShortTag() == yaml.NodeTagFloat {
		return strconv.FormatFloat(number, 'g', -1, 32)
	}
	return Text(value)
}

// AsApplied returns a deep copy of a value as kubectl reads its YAML: a plain no is false.
func AsApplied(value any) any {
	switch v := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(v))
		// In order, as two keys may become one.
		for _, key := range SortedKeys(v) {
			fields[Text(appliedText(key, plainKey))] = AsApplied(v[key])
		}
		return fields
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = AsApplied(item)
		}
		return items
	case string:
		return appliedText(v, plainValue)
	}
	return value
}

func appliedText(text string, plain spelling) any {
	switch spellingOf(text, plain) {
	case plainValue:
		truth, _ := oldBoolean(text)
		return truth
	case plainKey:
		return appliedKey(text)
	case binary:
		if decoded, err := base64.StdEncoding.DecodeString(text); err == nil {
			return strings.ToValidUTF8(string(decoded), "\ufffd")
		}
		return strings.Clone(text)
	default:
		return text
	}
}
