package template

import (
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/lang/celexpr"
)

const (
	opening        = "(("
	closing        = "))"
	escapedOpening = `\` + opening
)

// piece is a run of literal text, or the expression of a placeholder.
type piece struct {
	text        string
	placeholder bool
	// expression is set once a placeholder is compiled.
	expression *celexpr.Expression
}

var (
	errEmpty    = diag.Errorf("a placeholder is empty").Curef(`write an expression in it, or \(( for the text ((`)
	errUnclosed = diag.Errorf("a placeholder is not closed").Curef(`end it with )), or write \(( for the text ((`)
)

// scan splits a scalar's text into pieces.
func scan(text string) ([]piece, *diag.Diagnostic) {
	var pieces []piece
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			pieces = append(pieces, piece{text: literal.String()})
			literal.Reset()
		}
	}
	for text != "" {
		switch {
		case strings.HasPrefix(text, escapedOpening):
			literal.WriteString(opening)
			text = text[len(escapedOpening):]
		case strings.HasPrefix(text, opening):
			text = text[len(opening):]
			end := expressionEnd(text)
			if end < 0 {
				return nil, errUnclosed
			}
			expression := strings.TrimSpace(text[:end])
			if expression == "" {
				return nil, errEmpty
			}
			flush()
			pieces = append(pieces, piece{text: expression, placeholder: true})
			text = text[end+len(closing):]
		default:
			literal.WriteByte(text[0])
			text = text[1:]
		}
	}
	flush()
	return pieces, nil
}

// expressionEnd returns where the )) stands that closes a placeholder, or -1.
func expressionEnd(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' || c == '\'':
			i = stringEnd(text, i) - 1
		case c == '(':
			depth++
		case c == ')' && depth > 0:
			depth--
		case strings.HasPrefix(text[i:], closing):
			return i
		}
	}
	return -1
}

// stringEnd returns the offset after the CEL string whose quote stands at start.
func stringEnd(text string, start int) int {
	quote := text[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(text[start:], triple) {
		quote = triple
	}
	raw := start > 0 && (text[start-1] == 'r' || text[start-1] == 'R')
	for i := start + len(quote); i < len(text); i++ {
		if strings.HasPrefix(text[i:], quote) {
			return i + len(quote)
		}
		if text[i] == '\\' && !raw {
			i++
		}
	}
	return len(text)
}
