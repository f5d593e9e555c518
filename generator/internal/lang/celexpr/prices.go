package celexpr

import (
	"regexp"
	"regexp/syntax"
	"strconv"
	"strings"

	"github.com/google/cel-go/common/operators"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	"github.com/google/cel-go/common/types/traits"
)

// maxPrecision bounds the digits that a clause of format() can ask for.
const maxPrecision = 400

// pay pays for a call before it runs: for reading its arguments, and for the
// most that it can build. function is in its canonical spelling.
func (e *Evaluation) pay(function string, args []ref.Val) {
	switch function {
	// These do less than copy their arguments, or pay as they go.
	case rangeFunction, "type", "first", "last", "value", "hasValue", "optional.of", "optional.ofNonZeroValue",
		applyFunction, getFunction, listFunction, gvrFunction, globalFunction:
	case iterationFunction:
		e.Spend(int(args[1].(types.Int)))
	case "size":
		e.Spend(length(args[0]) / bytesReadPerUnit)
	case operators.Equals, operators.NotEquals:
		if args[0].Type() == args[1].Type() && count(args[0]) == count(args[1]) {
			e.read(args[0])
		}
	case operators.Add:
		if _, grows := args[0].(traits.MutableLister); !grows {
			e.Spend(count(args[0]))
		}
		e.Spend(itemCost * count(args[1]))
		e.reserve(length(args[0]) + length(args[1]))
	case "cel.@mapInsert":
		e.Spend(sortCost * (1 + count(args[1])))
	case "slice", "reverse", "optional.unwrap", "unwrapOpt":
		e.Spend(itemCost*count(args[0]) + length(args[0])/2)
	case "contains", "startsWith", "endsWith", "md5", "sha1", "sha256", "hash.md5", "hash.sha1", "hash.sha256":
		e.read(args...)
	case "json.marshal", "json.encode", "strings.quote", "base64.encode", "base64.decode", "string", "bytes":
		e.reserve(e.read(args[0]))

	// These take more than linear time.
	case operators.In:
		cost := e.readCost(args[0])
		if list, isList := args[1].(traits.Lister); isList {
			e.Spend((1 + cost) * count(list))
		}
	case "distinct", "sets.contains", "sets.equivalent", "sets.intersects":
		e.Spend(e.readCost(args[0]) * count(args[len(args)-1]) / 4)
	case "indexOf", "lastIndexOf":
		e.read(args...)
		e.Spend(length(args[0]) / bytesBuiltPerUnit * (1 + length(args[1])/bytesReadPerUnit))
	case "sort", "@sortByAssociatedKeys":
		e.read(args...)
		e.Spend(2 * sortCost * count(args[0]))
	case "matches", "find", "findAll", "regex.extract", "regex.extractAll", "regex.replace":
		e.payPattern(function, args)
	case "quantity", "isQuantity":
		e.payQuantity(text(args[0]))

	// These can build much from little.
	case "lists.range":
		n, _ := args[0].(types.Int)
		e.Spend(itemCost * int(max(0, min(n, budget))))
	case "replace":
		e.read(args...)
		hits := atMost(strings.Count(text(args[0]), text(args[1])), args[3:])
		e.reserve(length(args[0]) + hits*(length(args[2])-length(args[1])))
	case "split":
		e.read(args...)
		e.Spend(itemCost * atMost(strings.Count(text(args[0]), text(args[1])), args[2:]))
	case "join":
		e.reserve(e.read(args[0]) + count(args[0])*length(args[len(args)-1]))
	case "format":
		e.reserve(length(args[0]) + e.read(args[1]))
		e.Spend(strings.Count(text(args[0]), "%") * (itemCost + maxPrecision/bytesBuiltPerUnit))
	case "json.unmarshal":
		e.Spend(mapCost + 2*length(args[0]))
	case "yaml.parse":
		e.Spend(10*mapCost + 4*length(args[0]))
	case "gzip.compress":
		e.Spend(gzipCost + length(args[0]))

	// Any other result is about as large as the arguments.
	default:
		if needs[function] != "" {
			return // It aborts, whatever its arguments.
		}
		for _, arg := range args {
			e.Spend(e.read(arg) / 2)
		}
	}
}

// atMost applies the optional last argument of a function that limits its hits.
func atMost(hits int, limit []ref.Val) int {
	if len(limit) == 1 {
		if n, isInt := limit[0].(types.Int); isInt && n >= 0 && int64(n) < int64(hits) {
			return int(n)
		}
	}
	return hits
}

// payQuantity counts digits, which an exponent stands for.
func (e *Evaluation) payQuantity(quantity string) {
	const numeric = "+-.0123456789"
	digits := len(quantity) - len(strings.TrimLeft(quantity, numeric))
	e.Spend(len(quantity) + digits*digits)
	if digits > 0 && strings.LastIndexAny(quantity, "eE") == digits {
		exponent, _ := strconv.ParseInt(quantity[digits+1:], 10, 32)
		digits = int(min(max(exponent, -exponent), budget))
		e.Spend(digits * digits)
	}
}

func (e *Evaluation) payPattern(function string, args []ref.Val) {
	subject, pattern := text(args[0]), text(args[1])
	e.Spend(patternCost * len(pattern))
	states := len(pattern)
	if strings.Contains(pattern, "{") {
		if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil {
			states = patternSize(parsed)
		}
	}
	e.Spend(states * (1 + len(subject)/bytesBuiltPerUnit))
	switch function {
	case "findAll", "regex.extractAll":
		e.Spend(2 * len(subject))
	case "regex.replace":
		e.Spend(2 * len(subject))
		if compiled, err := regexp.Compile(pattern); err == nil {
			hits, replacement := atMost(len(compiled.FindAllStringIndex(subject, -1)), args[3:]), text(args[2])
			e.reserve(len(subject)*(1+strings.Count(replacement, `\`)) + hits*len(replacement))
		}
	}
}

// patternSize counts a pattern's states, with its repetitions written out.
func patternSize(pattern *syntax.Regexp) int {
	size := 1
	if pattern.Op == syntax.OpLiteral {
		size = len(pattern.Rune)
	}
	for _, part := range pattern.Sub {
		size += patternSize(part)
	}
	return size * max(1, pattern.Min, pattern.Max)
}
