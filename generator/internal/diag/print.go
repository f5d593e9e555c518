package diag

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var severityColors = map[Severity]Color{Error: Red, Warning: Yellow, Info: Cyan}

// Text returns a folded list for stderr, one diagnostic to a line. Of the same
// warning or note about many objects, it shows the first and a count.
func (l List) Text(palette Palette, withInfo bool) string {
	const mostAlike = 10
	alike := func(d *Diagnostic) string { return string(d.Severity) + d.format }
	total, shown := map[string]int{}, map[string]int{}
	for _, d := range l {
		total[alike(d)]++
	}
	var text strings.Builder
	for _, d := range l {
		key := alike(d)
		shown[key]++
		// Each error needs its own cure, so none is held back.
		abridged := d.Severity != Error && total[key] > mostAlike
		if (d.Severity == Info && !withInfo) || (abridged && shown[key] > 1) {
			continue
		}
		text.WriteString(palette.Paint(severityColors[d.Severity], string(d.Severity)+":") + " " + d.Line())
		if abridged {
			fmt.Fprintf(&text, " (and likewise for %d more, %d in all)", total[key]-1, total[key])
		}
		text.WriteString("\n")
	}
	return text.String()
}

// Line spells all but the severity: "file:line: object: field: message".
func (d *Diagnostic) Line() string {
	parts := []string{d.Place.Location(), d.Place.Object.String(), d.Place.Field, d.Message()}
	return Printable(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ": "))
}

// Message spells all but the severity and the place.
func (d *Diagnostic) Message() string {
	message := d.Attribution() + d.Error() + d.Times()
	if d.Code != "" {
		message += " [" + string(d.Code) + "]"
	}
	return Printable(message)
}

// Attribution names the rule and the trigger, to go before the cause.
func (d *Diagnostic) Attribution() string {
	switch {
	case d.Rule != "" && d.Trigger != "":
		return fmt.Sprintf("rule %q, for %s: ", d.Rule, d.Trigger)
	case d.Rule != "":
		return fmt.Sprintf("rule %q: ", d.Rule)
	case d.Trigger != "":
		return "for " + d.Trigger + ": "
	}
	return ""
}

// Times counts the repeats, if there are any: " (3 times)".
func (d *Diagnostic) Times() string {
	if d.Repeats == 0 {
		return ""
	}
	return fmt.Sprintf(" (%d times)", d.Repeats+1)
}

// Printable escapes what a terminal would act on, line breaks included.
func Printable(text string) string {
	hidden := func(r rune) bool { return !unicode.IsPrint(r) }
	if !strings.ContainsFunc(text, hidden) {
		return strings.ToValidUTF8(text, "\ufffd")
	}
	var escaped strings.Builder
	for _, r := range text {
		if hidden(r) {
			escaped.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

// Count spells a number of things: "1 Job", "2 Jobs".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
