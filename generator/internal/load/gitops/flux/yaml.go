package flux

import (
	"encoding/json"

	"sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// parseYAML returns the plain value that Flux reads from a text, as YAML 1.1.
// It gives no error, as the parser's would quote the text.
func parseYAML(text string) (value any, ok bool) {
	exact := func(d *json.Decoder) *json.Decoder { d.UseNumber(); return d }
	if yaml.Unmarshal([]byte(text), &value, exact) != nil {
		return nil, false
	}
	value, _, err := object.Plain(object.MapScalars(value, func(scalar any) any {
		number, isNumber := scalar.(json.Number)
		if !isNumber {
			return scalar
		}
		if whole, err := number.Int64(); err == nil {
			return whole
		}
		fraction, _ := number.Float64()
		return fraction
	}))
	return value, err == nil
}
