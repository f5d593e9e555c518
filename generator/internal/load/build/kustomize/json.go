package kustomize

import (
	"bytes"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// toJSON writes a value for the library, which reads it as YAML.
func toJSON(value any) ([]byte, error) {
	text, err := json.Marshal(value)
	unprintable := func(r rune) bool { return (r >= 0x7f && r <= 0x9f) || r == 0xfeff || r == 0xfffe || r == 0xffff }
	if !bytes.ContainsFunc(text, unprintable) {
		return text, err
	}
	var escaped []byte
	for _, r := range string(text) {
		if unprintable(r) {
			escaped = fmt.Appendf(escaped, `\u%04x`, r)
		} else {
			escaped = utf8.AppendRune(escaped, r)
		}
	}
	return escaped, err
}

// fromJSON reads an object's plain value.
func fromJSON(text []byte) (value map[string]any, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	plainNumbers(value)
	return value, err
}

func plainNumbers(value any) any {
	switch v := value.(type) {
	case json.Number:
		if n, err := v.Int64(); err == nil {
			return n
		}
		n, _ := v.Float64()
		return object.Number(n)
	case []any:
		for i, item := range v {
			v[i] = plainNumbers(item)
		}
	case map[string]any:
		for key, field := range v {
			v[key] = plainNumbers(field)
		}
	}
	return value
}
