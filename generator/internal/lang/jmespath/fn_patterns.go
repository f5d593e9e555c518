package jmespath

import (
	"regexp"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

var aRegex = parsedBy(regexp.Compile)

var patternFunctions = map[string]function{
	"pattern_match": total2(aString, aText, object.Glob),
	"regex_match":   total2(aRegex, aText, (*regexp.Regexp).MatchString),
	"regex_replace_all": fn3(aRegex, aText, aText, func(re *regexp.Regexp, text, template string) (string, error) {
		if !safeToReplace(re, text, len(template), strings.Count(template, "$")) {
			return "", errTooLarge
		}
		return re.ReplaceAllString(text, template), nil
	}),
	"regex_replace_all_literal": fn3(aRegex, aText, aText, func(re *regexp.Regexp, text, literal string) (string, error) {
		if !safeToReplace(re, text, len(literal), 0) {
			return "", errTooLarge
		}
		return re.ReplaceAllLiteralString(text, literal), nil
	}),
	"random": offline(anyValue),
}

// safeToReplace reports whether a replacement of the given length, with as
// many group references, is small enough to carry out. It takes each group for
// the whole match and so allows some slack; the result is measured afterwards.
func safeToReplace(re *regexp.Regexp, text string, length, references int) bool {
	const slack = 4
	safe := func(matches, matchedBytes int) bool {
		return int64(matches)*int64(length)+int64(matchedBytes)*int64(references) <= slack*maxValueBytes
	}
	if safe(len(text)+1, len(text)) {
		return true
	}
	matches := 0
	unmatched := re.ReplaceAllStringFunc(text, func(string) string {
		matches++
		return ""
	})
	return safe(matches, len(text)-len(unmatched))
}
