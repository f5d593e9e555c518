package review

import "unicode/utf8"

// The most bytes that show of a value or one of its lines, and of other text such as a name or a cause.
const (
	valueWidth = 160
	textWidth  = 600
)

// cut returns about width bytes of a text, with the offset at among them, and an ellipsis for what is left out.
func cut(text string, at, width int) string {
	if len(text) <= width {
		return text
	}
	start := 0
	if at > width/2 {
		start = runeStart(text, at-width/4)
	}
	end := runeStart(text, start+width)
	part := text[start:end]
	if start > 0 {
		part = "…" + part
	}
	if end < len(text) {
		part += "…"
	}
	return part
}

// runeStart moves an offset back to the start of its character.
func runeStart(text string, at int) int {
	if at >= len(text) {
		return len(text)
	}
	for i := at; i >= 0 && i > at-utf8.UTFMax; i-- {
		if utf8.RuneStart(text[i]) {
			return i
		}
	}
	return at
}

func firstDifference(a, b string) (at int) {
	for at < len(a) && at < len(b) && a[at] == b[at] {
		at++
	}
	return at
}
