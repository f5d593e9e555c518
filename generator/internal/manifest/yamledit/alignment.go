package yamledit

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// alignment pairs the lines of an original text with those that the encoder wrote of it.
type alignment struct {
	original, before []string
	// at is the original line of each line of before, or -1.
	at []int
}

func (a *alignment) apply(after []string) (text []byte, done bool) {
	a.align()
	next := 0
	for _, change := range lcs.DiffLines(a.before, after) {
		from, to := a.span(change.Start, change.End)
		if from < next || to < from {
			return nil, false
		}
		text = append(text, strings.Join(a.original[next:from], "")...)
		text = append(text, a.withComments(a.reindentAll(after[change.ReplStart:change.ReplEnd], change.Start), change)...)
		next = to
	}
	return append(text, strings.Join(a.original[next:], "")...), true
}

// align pairs the lines that differ only in blanks, and runs of equal length between those.
func (a *alignment) align() {
	var kept []int
	var original, before []string
	for i, line := range a.original {
		if squeezed := squeeze(line); squeezed != "" {
			kept, original = append(kept, i), append(original, squeezed)
		}
	}
	var filled []int
	for i, line := range a.before {
		a.at = append(a.at, -1)
		if squeezed := squeeze(line); squeezed != "" {
			filled, before = append(filled, i), append(before, squeezed)
		}
	}
	o, b := 0, 0
	for _, change := range append(lcs.DiffLines(original, before), lcs.Diff{Start: len(original), End: len(original), ReplStart: len(before), ReplEnd: len(before)}) {
		paired := change.ReplStart
		if change.End-change.Start == change.ReplEnd-change.ReplStart {
			paired = change.ReplEnd
		}
		for ; b < paired; o, b = o+1, b+1 {
			a.at[filled[b]] = kept[o]
		}
		o, b = change.End, change.ReplEnd
	}
}

func squeeze(line string) string { return strings.Join(strings.Fields(line), "") }

// span returns the original lines that stand for before[start:end]. from is -1 if there are none.
func (a *alignment) span(start, end int) (from, to int) {
	switch {
	case end > start:
		return a.at[start], a.at[end-1] + 1
	case start > 0 && a.at[start-1] >= 0:
		return a.at[start-1] + 1, a.at[start-1] + 1
	case start < len(a.at):
		return a.at[start], a.at[start]
	}
	return len(a.original), len(a.original)
}

// withComments gives new lines the comments of the lines that they replace, as
// they were. The library loses or moves one that follows an anchor.
func (a *alignment) withComments(text string, change lcs.Diff) string {
	for i := change.Start; i < change.End; i++ {
		if a.at[i] < 0 {
			continue
		}
		original := a.original[a.at[i]]
		code, comment, found := strings.Cut(original, " #")
		switch {
		case !found:
		case strings.HasSuffix(a.before[i], " #"+comment) && squeeze(code) != "" && !strings.Contains(text, "  #"+comment):
			// The encoder puts one blank before a comment.
			text = strings.Replace(text, " #"+comment, code[len(strings.TrimRight(code, " ")):]+" #"+comment, 1)
		case squeeze(code) == squeeze(a.before[i]) && !strings.Contains(text, "#"+comment):
			text = original[:indentOf(original)] + "#" + comment + text
		}
	}
	return text
}

// reindentAll indents new lines that go before before[place]. The lines under
// a new key go one step of the original's further in than that key.
func (a *alignment) reindentAll(lines []string, place int) string {
	step := "  "
	if i := slices.IndexFunc(a.original, func(line string) bool { return indentOf(line) > 0 && squeeze(line) != "" }); i >= 0 {
		step = a.original[i][:indentOf(a.original[i])]
	}
	placed := make([]string, len(lines))
	key := -1
	for i, line := range lines {
		if key >= 0 && indentOf(line) > indentOf(lines[key]) {
			placed[i] = placed[key][:indentOf(placed[key])] + step + strings.TrimPrefix(line[indentOf(lines[key]):], "  ")
			continue
		}
		placed[i], key = a.reindent(line, place), -1
		code, _, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " #")
		if opens := strings.HasSuffix(code, ":") || strings.HasSuffix(code, "{"); opens && contentOf(line) == indentOf(line) {
			key = i
		}
	}
	return strings.Join(placed, "")
}

// reindent indents a new line as the original indents its siblings or its parent.
func (a *alignment) reindent(line string, place int) string {
	content := strings.TrimLeft(line, " ")
	if squeeze(content) == "" {
		return line
	}
	column, isItem := indentOf(line), strings.HasPrefix(content, "- ")
	for i := min(place, len(a.before)-1); i >= 0; i-- {
		if a.at[i] < 0 {
			continue
		}
		encoded, original := a.before[i], a.original[a.at[i]]
		margin := original[:indentOf(original)]
		switch indent := indentOf(encoded); {
		case indent == column && strings.HasPrefix(encoded[indent:], "- ") == isItem:
			return margin + content
		case indent < column && contentOf(encoded) == column:
			return strings.Repeat(" ", contentOf(original)) + content
		case indent < column && i < place:
			return margin + strings.Repeat(" ", column-indent) + content
		}
	}
	return line
}

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// contentOf returns the column after a line's indentation and dashes.
func contentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-")) }
