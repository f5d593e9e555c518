package review

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// diffLine is a line of a diff, after its sign.
type diffLine struct {
	sign sign
	text string
}

type sign string

const (
	deleted  sign = "-"
	inserted sign = "+"
	kept     sign = " "
	remark   sign = "#"
)

const (
	contextLines = 2
	// longestRun is how many deleted or inserted lines show in a row, so that the one kind cannot push out the other.
	longestRun = 40
)

// lineDiff returns the lines that differ, and a few around them.
func lineDiff(before, after string) (lines []diffLine) {
	// A missing last line break is worth a remark only if it is part of the change.
	ended, ends := strings.HasSuffix(before, "\n"), strings.HasSuffix(after, "\n")
	breakChanges := before != "" && after != "" && ended != ends
	before, after = terminated(before), terminated(after)
	// The edits are the library's own, so they apply.
	diff, _ := udiff.ToUnifiedDiff("", "", before, udiff.Lines(before, after), contextLines)
	for i, hunk := range diff.Hunks {
		if i > 0 || hunk.FromLine > 1 {
			lines = append(lines, diffLine{kept, "…"})
		}
		lines = appendHunk(lines, hunk.Lines)
	}
	switch {
	case breakChanges && ends:
		lines = append(lines, diffLine{remark, "gains a line break at the end"})
	case breakChanges:
		lines = append(lines, diffLine{remark, "loses the line break at the end"})
	}
	return lines
}

func terminated(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

func appendHunk(lines []diffLine, hunk []udiff.Line) []diffLine {
	var before, after []string
	flush := func() {
		lines = appendRun(appendRun(lines, deleted, before, after), inserted, after, before)
		before, after = nil, nil
	}
	for _, line := range hunk {
		switch text := strings.TrimSuffix(line.Content, "\n"); line.Kind {
		case udiff.Delete:
			before = append(before, text)
		case udiff.Insert:
			after = append(after, text)
		default:
			flush()
			lines = append(lines, diffLine{kept, cut(text, 0, valueWidth)})
		}
	}
	flush()
	return lines
}

// appendRun adds deleted or inserted lines, each cut around where it differs from its counterpart.
func appendRun(lines []diffLine, s sign, run, counterparts []string) []diffLine {
	for i, text := range first(run, longestRun) {
		at := 0
		if i < len(counterparts) {
			at = firstDifference(text, counterparts[i])
		}
		lines = append(lines, diffLine{s, cut(text, at, valueWidth)})
	}
	if len(run) > longestRun {
		lines = append(lines, diffLine{s, more(len(run)-longestRun, "line") + "; see --format json"})
	}
	return lines
}
