package flux

import (
	"slices"
	"strings"

	"github.com/fluxcd/pkg/envsubst"
	"github.com/fluxcd/pkg/envsubst/parse"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Limits on one ${...}, which keep the library's parser from running away.
const (
	maxExpression = 64 << 10
	maxBraces     = 64
)

// expansion is a text with its variables filled in.
type expansion struct {
	// output gives, when Flux substitutes it, what the text would have given. applied is that, as far as it is known.
	output, applied string
	left            []unfilled
	// defaulted names the variables that no source in sight has, and whose default was taken.
	defaulted []string
}

func escape(text string) string { return strings.ReplaceAll(text, "$", "$$") }

// expand evaluates each expression alone, since the library can only fill in all of a text.
func (all variables) expand(text string, budget *int) (e expansion, err *diag.Diagnostic) {
	var output, applied strings.Builder
	for text != "" {
		var length int
		var forOutput, forCluster string
		switch {
		case strings.HasPrefix(text, "$$"):
			length, forOutput, forCluster = 2, "$$", "$"
		case strings.HasPrefix(text, "${"):
			var call *parse.FuncNode
			if call, length = firstExpression(text); call == nil {
				return e, badExpression()
			}
			written, c := text[:length], all.certaintyOf(call, &e.defaulted)
			if forCluster = written; c != unknown {
				if forCluster, err = all.evaluate(written, call, budget); err != nil {
					return e, err
				}
			}
			if forOutput = escape(forCluster); c != known {
				// Its default is not shown, as that may be a Secret's value.
				forOutput, e.left = written, append(e.left, unfilled{text: "${" + call.Param + "}", certainty: c})
			}
		default:
			if length = strings.IndexByte(text[1:], '$') + 1; length == 0 {
				length = len(text)
			}
			forOutput, forCluster = text[:length], text[:length]
		}
		output.WriteString(forOutput)
		applied.WriteString(forCluster)
		text = text[length:]
	}
	e.output, e.applied = output.String(), applied.String()
	return e, nil
}

func badExpression() *diag.Diagnostic {
	return diag.Errorf("has a ${...} that fails Flux's substitution").Curef("correct it, or write $${ to keep it as text")
}

// firstExpression parses the ${...} at the start of a text. It returns nil if that is malformed.
func firstExpression(text string) (call *parse.FuncNode, length int) {
	text = text[:min(len(text), maxExpression)]
	for range maxBraces {
		next := strings.IndexByte(text[length:], '}')
		if next < 0 {
			break
		}
		length += next + 1
		if tree, err := parse.Parse(text[:length]); err == nil {
			call, _ = tree.Root.(*parse.FuncNode)
			return call, length
		}
	}
	return nil, 0
}

// certaintyOf returns that of the least certain variable on which an expression's value depends.
func (all variables) certaintyOf(node parse.Node, defaulted *[]string) certainty {
	call, isCall := node.(*parse.FuncNode)
	if !isCall {
		return known
	}
	v, found := all[call.Param]
	switch hasDefault := slices.Contains([]string{"=", ":=", ":-", ":?", ":+"}, call.Name); {
	case !found && !hasDefault:
		return unknown
	case !found:
		*defaulted = append(*defaulted, call.Param)
	case hasDefault && v.value != "":
		return v.certainty
	}
	for _, argument := range call.Args {
		v.certainty = max(v.certainty, all.certaintyOf(argument, defaulted))
	}
	return v.certainty
}

func (all variables) evaluate(written string, call *parse.FuncNode, budget *int) (value string, failure *diag.Diagnostic) {
	if all.cost(call) > *budget {
		return "", object.ErrTooLarge
	}
	// The library panics on a slice of negative length.
	defer func() {
		if recover() != nil {
			failure = badExpression()
		}
	}()
	value, err := envsubst.Eval(written, func(name string) (string, bool) { return all[name].value, true })
	if err != nil {
		return "", badExpression()
	}
	*budget -= len(value)
	return value, nil
}

// cost bounds both the size of an expression's value and the work of computing it.
func (all variables) cost(node parse.Node) int {
	const tooMuch = object.MaxValueSize + 1
	call, isCall := node.(*parse.FuncNode)
	if !isCall {
		text, _ := node.(*parse.TextNode)
		return len(text.Value)
	}
	size, arguments := int64(len(all[call.Param].value)), int64(0)
	for _, argument := range call.Args {
		arguments += int64(all.cost(argument))
	}
	switch {
	case call.Name == "//":
		size += size * arguments
	case strings.Trim(call.Name, "#%") == "" && len(call.Args) > 0:
		// Trimming tries the pattern at each length.
		size *= size
	}
	return int(min(size+arguments, tooMuch))
}
