package jmespath

import (
	"errors"
	"strings"
)

var stringFunctions = map[string]function{
	"starts_with": total2(aString, aString, strings.HasPrefix),
	"ends_with":   total2(aString, aString, strings.HasSuffix),
	"compare":     total2(aString, aString, func(a, b string) float64 { return float64(strings.Compare(a, b)) }),
	"equal_fold":  total2(aString, aString, strings.EqualFold),
	"to_upper":    total1(aString, strings.ToUpper),
	"to_lower":    total1(aString, strings.ToLower),
	"trim":        total2(aString, aString, strings.Trim),
	"trim_prefix": total2(aString, aString, strings.TrimPrefix),
	"truncate":    total2(aString, aFloat, truncate),
	"split":       fn2(aString, aString, split),
	"join":        fn2(aString, anArray, join),
	"replace_all": fn3(aString, aString, aString, func(text, from, to string) (string, error) {
		return replace(text, from, to, -1)
	}),
	"replace": {params: []param{aString, aString, aString, aFloat}, call: func(args []any) (any, error) {
		return replace(args[0].(string), args[1].(string), args[2].(string), args[3].(float64))
	}},
}

func truncate(text string, length float64) string {
	for offset := range text {
		if length < 1 {
			return text[:offset]
		}
		length--
	}
	return text
}

// replace replaces the first occurrences of from, or all for a negative limit.
func replace(text, from, to string, limit float64) (string, error) {
	count := strings.Count(text, from)
	if limit > -1 && limit < float64(count) {
		count = int(limit)
	}
	if !fits(len(text), count, len(to)-len(from)) {
		return "", errTooLarge
	}
	return strings.Replace(text, from, to, count), nil
}

func split(text, separator string) ([]any, error) {
	count := strings.Count(text, separator)
	if !fits(len(text), count, len(`"",`)-len(separator)) {
		return nil, errTooLarge
	}
	pieces := make([]any, 0, count+1)
	for piece := range strings.SplitSeq(text, separator) {
		pieces = append(pieces, piece)
	}
	return pieces, nil
}

func join(separator string, list []any) (string, error) {
	pieces := make([]string, len(list))
	size := 0
	for i, item := range list {
		piece, ok := item.(string)
		if !ok {
			return "", errors.New("the array must hold only strings, not " + typeName(item))
		}
		pieces[i] = piece
		size += len(piece)
	}
	if !fits(size, len(pieces)-1, len(separator)) {
		return "", errTooLarge
	}
	return strings.Join(pieces, separator), nil
}
