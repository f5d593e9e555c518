package explain

import (
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// messagesAbout returns the render's diagnostics about an object, as far as a test selects them.
func (e *Explanation) messagesAbout(o *object.Object, selects func(*diag.Diagnostic) bool) []Message {
	messages := []Message{}
	for _, d := range e.byObject[o.Place("").WholeObject()] {
		if selects(d) {
			e.shown[d] = true
			messages = append(messages, e.message(d))
		}
	}
	return messages
}

// otherMessages returns what no rule and no Job has shown. An error about a
// file, and no object in it, is one of reading.
func (e *Explanation) otherMessages() (messages []Message, unreadable diag.List) {
	messages = []Message{}
	for _, d := range e.diagnostics {
		switch {
		case e.shown[d], len(e.Apps) > 0 && (d.Code == diag.Unbuilt || d.Code == diag.HiddenTriggers):
		case d.Fails() && d.Place.File != "" && !d.Place.HasObject() && d.Code != diag.Unbuilt:
			unreadable.Add(e.redacted(d))
		default:
			m := e.message(d)
			m.Object = diag.Printable(m.diagnostic.Place.Object.String())
			messages = append(messages, m)
		}
	}
	return messages, unreadable
}

func (e *Explanation) redacted(d *diag.Diagnostic) *diag.Diagnostic {
	return diag.List{d}.Redact(e.redactor.Message)[0]
}

func (e *Explanation) message(d *diag.Diagnostic) Message { return messageOf(e.redacted(d)) }

func messageOf(d *diag.Diagnostic) Message {
	m := note("", d.Attribution()+d.Cause, d.Cure)
	m.Severity, m.Code, m.Text, m.diagnostic = d.Severity, d.Code, m.Text+d.Times(), d
	m.Location, m.Field = Location{File: diag.Printable(d.Place.File), Line: d.Place.Line}, diag.Printable(d.Place.Field)
	// A count of repeats is about the cause, not about its cure.
	m.lines[0] += d.Times()
	return m
}

// note returns a message of explain's own. Its clauses each get a line.
func note(topic Topic, clauses ...string) Message {
	lines := lists.Map(slices.DeleteFunc(clauses, func(clause string) bool { return clause == "" }), diag.Printable)
	return Message{Severity: diag.Info, Topic: topic, Text: strings.Join(lines, "; "), lines: lines}
}
