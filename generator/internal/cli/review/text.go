package review

import (
	"math"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/compare"
	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// Text presents a report for a terminal. It names every object, ends with the
// summary, and is empty if there is nothing to say.
func Text(r compare.Report, palette diag.Palette) string {
	sections := outline(r)
	if len(sections) == 0 {
		return ""
	}
	var out strings.Builder
	st := textStyle(palette)
	for _, s := range sections {
		h := headings[s.topic]
		out.WriteString(palette.Paint(diag.Bold, palette.Paint(h.color, s.title())))
		if h.meaning != "" {
			out.WriteString(". " + h.meaning)
		}
		out.WriteString("\n")
		for _, e := range s.entries {
			writeEntry(&out, e, st, palette)
		}
		out.WriteString("\n")
	}
	return out.String() + palette.Paint(diag.Bold, Summary(r)) + "\n"
}

func textStyle(palette diag.Palette) style {
	painted := func(color diag.Color) func(string) string {
		return func(text string) string { return palette.Paint(color, diag.Printable(text)) }
	}
	return style{
		quote: diag.Printable, name: painted(diag.Bold), before: painted(diag.Red), after: painted(diag.Green),
		arrow: " -> ", clusters: math.MaxInt, width: math.MaxInt,
	}
}

var signColors = map[sign]diag.Color{deleted: diag.Red, inserted: diag.Green, remark: diag.Cyan}

func writeEntry(out *strings.Builder, e *entry, st style, palette diag.Palette) {
	h, shared := headings[e.topic], e.shared()
	mark := palette.Paint(h.color, h.mark) + " "
	out.WriteString("  " + mark + st.title(e, shared) + "\n")
	notes, _ := st.notes(e, e.differences(math.MaxInt), math.MaxInt)
	for _, n := range notes {
		out.WriteString("      " + n.text + "\n")
		for _, line := range n.diff {
			text := string(line.sign) + " " + diag.Printable(line.text)
			if color, colored := signColors[line.sign]; colored {
				text = palette.Paint(color, text)
			}
			out.WriteString("        " + text + "\n")
		}
	}
	if len(e.places) > 1 {
		for _, p := range e.places {
			out.WriteString("      " + mark + st.place(p, shared) + "\n")
		}
	}
}
