package explain

import (
	"fmt"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// How much is shown before a count takes over.
const (
	few  = 3
	many = 12
	// Each policy needs its own verdict, until there are so many that most must be copies.
	manyPolicies = 50
)

// page is text in the making.
type page struct {
	strings.Builder
	palette diag.Palette
	// whole is set if nothing may be left out, and abridged once something was.
	whole, abridged bool
	told            map[string]bool
}

func (p *page) line(indent int, text string) {
	p.WriteString(strings.Repeat(" ", indent) + text + "\n")
}

// gap starts a paragraph.
func (p *page) gap() {
	if p.Len() > 0 {
		p.WriteString("\n")
	}
}

// labelWidth fits the longest label, and a blank.
const labelWidth = len(MissingSource) + 1

// row writes lines in a column beside a label. color may be "".
func (p *page) row(color diag.Color, label string, lines ...string) {
	const indent = 2
	padding := strings.Repeat(" ", max(1, labelWidth-len(label)))
	if color != "" {
		label = p.palette.Paint(color, label)
	}
	p.line(indent, label+padding+lines[0])
	for _, line := range lines[1:] {
		p.line(indent+labelWidth, line)
	}
}

// fits reports whether n things are each spelt out.
func (p *page) fits(n int) bool { return p.whole || n <= many }

// shown returns how many of n things to spell out.
func (p *page) shown(n int) int {
	if p.fits(n) {
		return n
	}
	p.abridged = true
	return few
}

// count stands for things that are not spelt out, with a few of their names.
func (p *page) count(names []string) string {
	p.abridged = true
	text := fmt.Sprintf("%d more: %s", len(names), strings.Join(names[:min(few, len(names))], ", "))
	if len(names) > few {
		text += ", ..."
	}
	return text
}

// suffix spells a location to follow a name.
func (l Location) suffix() string {
	if l.File == "" {
		return ""
	}
	return "  (" + diag.InFile(l.File, l.Line).Location() + ")"
}
