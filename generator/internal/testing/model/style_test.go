package model

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"pgregory.net/rapid"
)

// style is how an author writes YAML. An encoder would give only its own few layouts.
type style struct {
	indent                                                             int
	wideLists, flow, quotes, shuffled, anchors, comments, blanks, crlf bool
	// seed decides where each habit shows.
	seed uint64
}

func drawStyle(t *rapid.T) style {
	return rapid.Custom(func(t *rapid.T) style {
		return style{
			indent: rapid.IntRange(2, 4).Draw(t, "indent"), wideLists: chance(t, "wide lists"), flow: chance(t, "flow"),
			quotes: chance(t, "quotes"), shuffled: chance(t, "shuffled"), anchors: chance(t, "anchors"),
			comments: rapid.IntRange(0, 7).Draw(t, "comments") > 0, blanks: chance(t, "blanks"), crlf: chance(t, "crlf"),
			seed: rapid.Uint64().Draw(t, "seed"),
		}
	}).Draw(t, "style")
}

// note matches the comments that a style writes.
var note = regexp.MustCompile(`# note [0-9]+\.`)

type writer struct {
	style
	strings.Builder
	random *rand.Rand
	notes  int
	// repeats counts each value's occurrences, and anchored has the names of those written.
	repeats  map[string]int
	anchored map[string]string
}

func (s style) write(o fields) string {
	w := &writer{style: s, random: rand.New(rand.NewPCG(s.seed, 0)), repeats: map[string]int{}, anchored: map[string]string{}}
	if s.anchors {
		w.count(o, 0)
	}
	w.mapping(o, "", "", 0)
	if w.sometimes(s.comments) {
		w.WriteString(w.comment() + "\n")
	}
	if s.crlf {
		return strings.ReplaceAll(w.String(), "\n", "\r\n")
	}
	return w.String()
}

func (w *writer) sometimes(habit bool) bool { return habit && w.random.IntN(4) == 0 }

func (w *writer) comment() string {
	w.notes++
	return "# note " + strconv.Itoa(w.notes) + "."
}

func (w *writer) endLine() {
	if w.sometimes(w.comments) {
		w.WriteString(" " + w.comment())
	}
	w.WriteString("\n")
}

// sharing returns the text by which a value is found again, or "" for one that is not shared.
func sharing(value any, depth int) string {
	if s, isString := value.(string); isString && depth > 1 {
		return "=" + s
	}
	if depth > 1 && height(value) == 1 {
		return canonical(value)
	}
	return ""
}

func height(value any) int {
	tallest := 0
	switch v := value.(type) {
	case fields:
		for _, field := range v {
			tallest = max(tallest, height(field))
		}
	case list:
		for _, item := range v {
			tallest = max(tallest, height(item))
		}
	default:
		return 0
	}
	return tallest + 1
}

func (w *writer) count(value any, depth int) {
	if key := sharing(value, depth); key != "" {
		w.repeats[key]++
	}
	switch v := value.(type) {
	case fields:
		for _, field := range v {
			w.count(field, depth+1)
		}
	case list:
		for _, item := range v {
			w.count(item, depth+1)
		}
	}
}

// share returns an alias that stands for a value, or else the anchor, if any, to write before it.
func (w *writer) share(value any, depth int) (alias, anchor string) {
	if !w.anchors {
		return "", ""
	}
	key := sharing(value, depth)
	if name := w.anchored[key]; name != "" {
		if _, isMap := value.(fields); isMap && w.random.IntN(2) == 0 {
			return "{<<: *" + name + "}", ""
		}
		return "*" + name, ""
	}
	if w.repeats[key] < 2 {
		return "", ""
	}
	w.anchored[key] = "a" + strconv.Itoa(len(w.anchored))
	return "", "&" + w.anchored[key] + " "
}

func (w *writer) keys(m fields) []string {
	keys := slices.Sorted(maps.Keys(m))
	if w.shuffled {
		w.random.Shuffle(len(keys), func(i, j int) { keys[i], keys[j] = keys[j], keys[i] })
	}
	return keys
}

// mapping writes a block map. Its first line starts with lead, and the others with margin.
func (w *writer) mapping(m fields, lead, margin string, depth int) {
	for i, key := range w.keys(m) {
		if i > 0 && w.sometimes(w.blanks) {
			w.WriteString("\n")
		}
		if w.sometimes(w.comments) {
			w.WriteString(strings.TrimSuffix(lead, "- ") + w.comment() + "\n")
		}
		w.WriteString(lead + key + ":")
		w.value(m[key], margin, depth+1)
		lead = margin
	}
}

// value writes what follows a colon or a dash, to the end of its last line.
func (w *writer) value(value any, margin string, depth int) {
	alias, anchor := w.share(value, depth)
	inner := margin + strings.Repeat(" ", w.indent)
	s, _ := value.(string)
	switch {
	case alias != "":
		w.WriteString(" " + alias)
		w.endLine()
	case strings.HasSuffix(s, "\n") && !w.sometimes(w.quotes):
		w.WriteString(" " + anchor + "|\n")
		for line := range strings.Lines(s) {
			w.WriteString(inner + line)
		}
	case height(value) == 0 || w.sometimes(w.flow):
		w.WriteString(" " + anchor + w.inline(value, depth))
		w.endLine()
	default:
		w.WriteString(strings.TrimSuffix(" "+anchor, " "))
		w.endLine()
		if m, isMap := value.(fields); isMap {
			w.mapping(m, inner, inner, depth)
		} else if w.wideLists {
			w.sequence(value.(list), inner, depth)
		} else {
			w.sequence(value.(list), margin, depth)
		}
	}
}

func (w *writer) sequence(items list, margin string, depth int) {
	for _, item := range items {
		if m, isMap := item.(fields); isMap {
			w.mapping(m, margin+"- ", margin+"  ", depth+1)
		} else {
			w.WriteString(margin + "-")
			w.value(item, margin, depth+1)
		}
	}
}

var plain = regexp.MustCompile(`^[a-zA-Z][a-zA-Z0-9./-]*$`)

// inline returns a value on one line.
func (w *writer) inline(value any, depth int) string {
	child := func(value any) string {
		alias, anchor := w.share(value, depth+1)
		if alias != "" {
			return alias
		}
		return anchor + w.inline(value, depth+1)
	}
	var parts []string
	switch v := value.(type) {
	case nil:
		return "null"
	case fields:
		for _, key := range w.keys(v) {
			parts = append(parts, key+": "+child(v[key]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case list:
		for _, item := range v {
			parts = append(parts, child(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case string:
		switch {
		case w.sometimes(w.quotes) && !strings.ContainsAny(v, "'\n"):
			return "'" + v + "'"
		case w.sometimes(w.quotes) || v == "no" || v == "true" || !plain.MatchString(v):
			return strconv.Quote(v)
		}
	}
	return fmt.Sprint(value)
}
