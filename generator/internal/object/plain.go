package object

import (
	"math"
	"slices"
	"unicode/utf8"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// Limits on any one document or value.
const (
	MaxDepth      = 200
	MaxValueSize  = 16 << 20
	maxAliasFold  = 100
	maxAliasBytes = 64 << 20
)

// The errors for passing a limit.
var (
	ErrTooDeep  = diag.Errorf("nesting passes the limit of %d levels", MaxDepth).Curef("flatten the value")
	ErrTooLarge = diag.Errorf("a value passes the limit of %d MiB", MaxValueSize>>20).Curef("make it smaller")
)

var errNoText = diag.Errorf("a value holds bytes that are no UTF-8 text").Curef("keep it base64-encoded")

// Plain returns a deep copy, as a plain value, of what an expression computed,
// and roughly its size in bytes. It refuses what JSON cannot hold or what
// passes a limit.
func Plain(value any) (plain any, size int, err error) {
	plain, err = copyPlain(value, 0, &size)
	return plain, size, err
}

func copyPlain(value any, depth int, size *int) (any, error) {
	if depth > MaxDepth {
		return nil, ErrTooDeep
	}
	text, _ := value.(string)
	if *size += len(text) + 2; *size > MaxValueSize {
		return nil, ErrTooLarge
	}
	var err error
	switch v := value.(type) {
	case nil, bool, int64:
		return value, nil
	case string:
		if !utf8.ValidString(v) {
			return nil, errNoText
		}
		return value, nil
	case float64:
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, diag.Errorf("a number is infinite or undefined").Curef("check the arithmetic")
		}
		return Number(v), nil
	case []any:
		items := make([]any, len(v))
		for i, item := range v {
			if items[i], err = copyPlain(item, depth+1, size); err != nil {
				return nil, err
			}
		}
		return items, nil
	case map[string]any:
		fields := make(map[string]any, len(v))
		// In order, so that of two errors the same one is told each time.
		keys := make([]string, 0, 8)
		for key := range v {
			keys = append(keys, key)
		}
		slices.Sort(keys)
		for _, key := range keys {
			if *size += len(key); !utf8.ValidString(key) {
				return nil, errNoText
			}
			if fields[key], err = copyPlain(v[key], depth+1, size); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return nil, diag.Errorf("a value of type %T has no JSON form", value).Curef("convert it to a string")
}
