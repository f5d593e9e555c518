package jmespath

import (
	"encoding/json"
	"errors"
	"strconv"
	"strings"
)

var conversionFunctions = map[string]function{
	"type":       total1(anyValue, typeName),
	"to_array":   standard("to_array", anyValue),
	"to_string":  fn1(anyValue, toString),
	"to_number":  total1(anyValue, toNumber),
	"to_boolean": fn1(aString, toBoolean),
}

func toString(value any) (string, error) {
	if text, ok := value.(string); ok {
		return text, nil
	}
	if err := new(meter).add(value); err != nil {
		return "", err
	}
	text, err := json.Marshal(value)
	return string(text), err
}

func toNumber(value any) any {
	switch value := value.(type) {
	case float64, int64:
		return value
	case string:
		// Go also parses "inf" and "nan", which JSON cannot hold.
		if number, err := strconv.ParseFloat(value, 64); err == nil && finite(number) {
			return number
		}
	}
	return nil
}

func toBoolean(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true":
		return true, nil
	case "false":
		return false, nil
	}
	return false, errors.New(`the string must be "true" or "false"`)
}
