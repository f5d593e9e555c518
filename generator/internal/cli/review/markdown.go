package review

import (
	"fmt"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/compare"
	"github.com/pregen-dev/pregen/generator/internal/diag"
)

const (
	// marker lets a workflow find its earlier comment.
	marker = "<!-- pregen diff -->\n"
	// sizeLimit is in bytes. GitHub refuses a comment of more than 65,536 characters.
	sizeLimit = 65_000
	seeAll    = "Run `pregen diff` with `--format text` or `--format json` to see it all."
)

// How much shows before the rest goes behind a <details>.
const (
	openEntries = 12
	openPlaces  = 5
	openNotes   = 8
	openLines   = 24
)

// namedClusters is the most that one line lists.
const namedClusters = 24

// Markdown presents a report as a comment for GitHub or GitLab. It is under
// 65,000 bytes, and users' text is only in code spans and code blocks.
func Markdown(r compare.Report) string {
	head := marker + "### pregen diff: " + Summary(r) + "\n"
	sections := outline(r)
	if len(sections) == 0 {
		return head + "\nBoth sides render the same objects.\n"
	}
	if sections[0].topic.footnote() {
		head += "\nWhat could be compared is the same on both sides.\n"
	}
	var out strings.Builder
	out.WriteString(head)
	whole := true
	for i, d := range fit(sections, sizeLimit-len(head)-frameSize*(len(sections)+1)) {
		// Footnotes have no heading, and would seem part of the section above.
		if i > 0 && d.topic.footnote() && !sections[i-1].topic.footnote() {
			out.WriteString("\n---\n")
		}
		writeSection(&out, d)
		whole = whole && d.whole()
	}
	if !whole {
		out.WriteString("\nPart of the diff is left out of this comment. " + seeAll + "\n")
	}
	return out.String()
}

// frameSize is more than a section takes without its entries.
const frameSize = 400

func writeSection(out *strings.Builder, d *draft) {
	h := headings[d.topic]
	if d.topic.footnote() {
		out.WriteString("\n<details><summary>" + d.title() + "</summary>\n")
	} else {
		out.WriteString("\n#### " + strings.TrimSpace(h.icon+" "+d.title()) + "\n")
	}
	if h.meaning != "" {
		out.WriteString("\n" + h.meaning + "\n")
	}
	out.WriteString("\n")
	// A <details> for one or two entries would save nothing.
	tail := !d.topic.footnote() && len(d.items) > openEntries+2
	for i, it := range d.items {
		if tail && i == openEntries {
			fmt.Fprintf(out, "\n<details><summary>%d more entries</summary>\n\n", len(d.items)-i)
		}
		out.WriteString(it.text)
	}
	if tail {
		out.WriteString("\n</details>\n")
	}
	if n := d.leftOut(); n > 0 {
		out.WriteString("\n**Left out for lack of room: " + diag.Count(n, h.noun) + ".**\n")
	}
	if d.topic.footnote() {
		out.WriteString("\n</details>\n")
	}
}

// listItem spells an entry with no more than limit places, clusters and notes,
// and twice as many lines for each diff. It reports whether that is all.
func listItem(e *entry, limit int) (text string, whole bool) {
	st := style{
		quote: code, name: func(text string) string { return "**" + code(text) + "**" }, before: code, after: code,
		arrow: " → ", clusters: min(limit, namedClusters), width: 80,
	}
	var out strings.Builder
	shared := e.shared()
	out.WriteString("- " + st.title(e, shared) + "\n")
	notes, rest := st.notes(e, e.differences(limit), limit)
	whole = writeNotes(&out, notes, rest, 2*limit)
	if len(e.places) > 1 {
		st.name = code
		writePlaces(&out, e, shared, st, limit, len(notes) > 0)
	}
	return out.String(), whole && len(e.places) <= limit && e.all(func(p place) bool { return len(p.clusters) <= st.clusters })
}

func writeNotes(out *strings.Builder, notes []note, rest, lineLimit int) (whole bool) {
	whole = rest == 0
	var bullets []string
	for _, n := range notes {
		bullet := "  - " + n.text + "\n"
		if lines := first(n.diff, lineLimit); len(lines) > 0 {
			if left := len(n.diff) - len(lines); left > 0 {
				lines, whole = append(lines[:len(lines):len(lines)], diffLine{remark, more(left, "line")}), false
			}
			block := fence("    ", lines)
			if len(lines) > openLines {
				block = details("    ", diag.Count(len(lines), "line"), block)
			}
			bullet += block
		}
		bullets = append(bullets, bullet)
	}
	if rest > 0 {
		bullets = append(bullets, "  - "+more(rest, "detail")+"\n")
	}
	if len(bullets) > openNotes+2 {
		bullets = append(bullets[:openNotes], details("  ", "More details", strings.Join(bullets[openNotes:], "")))
	}
	out.WriteString(strings.Join(bullets, ""))
	return whole
}

func writePlaces(out *strings.Builder, e *entry, shared place, st style, limit int, afterNotes bool) {
	noun := headings[e.topic].noun
	hidden := len(e.places) > openPlaces && !e.topic.dangerous() && !e.topic.footnote()
	indent := "  "
	if afterNotes && !hidden {
		// On the level of the notes, places would read as more of them.
		out.WriteString("  - Where:\n")
		indent = "    "
	}
	var bullets []string
	// counts[i] is how many objects or apps come after the first i places.
	counts := []int{e.count()}
	for i, p := range first(e.places, limit) {
		bullets = append(bullets, indent+"- "+st.place(p, shared)+"\n")
		counts = append(counts, counts[i]-len(p.clusters))
	}
	if left := counts[len(bullets)]; left > 0 {
		bullets = append(bullets, indent+"- "+more(left, noun)+"\n")
	}
	switch {
	case hidden:
		bullets = []string{details(indent, "Show the "+noun+"s", strings.Join(bullets, ""))}
	case e.topic.dangerous() && len(bullets) > openPlaces+1:
		bullets = append(bullets[:openPlaces], details(indent, diag.Count(counts[openPlaces], "more "+noun), strings.Join(bullets[openPlaces:], "")))
	}
	out.WriteString(strings.Join(bullets, ""))
}

// details folds a body away inside a list item. The summary must be our own text.
func details(indent, summary, body string) string {
	return indent + "<details><summary>" + summary + "</summary>\n\n" + body + "\n" + indent + "</details>\n\n"
}
