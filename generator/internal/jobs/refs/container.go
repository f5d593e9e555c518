package refs

import (
	"regexp"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// container rewrites the mentions in a container's command, args and env, or in a probe's command.
func (w *walker) container(container map[string]any) map[string]any {
	argv := lists.Map(slices.Concat(object.List(container, "command"), object.List(container, "args")), object.Text)
	if slices.ContainsFunc(argv, mayMentionJob) {
		spans, offset := scanArguments(argv, entrypointOf(container)), 0
		for _, key := range []string{"command", "args"} {
			container = setTexts(container, key, func(i int, text string) string { return w.replace(text, spans[offset+i], indexed(key, i)) })
			offset += len(object.List(container, key))
		}
	}

	env := object.List(container, "env")
	var edited []any
	for i, variable := range env {
		text := object.String(variable, "value")
		spans := scanScript(text, inText)
		if name := object.String(variable, "name"); mayMentionJob(name) && !otherKind.MatchString(strings.ReplaceAll(name, "_", "-")) {
			spans = withAllWords(spans, text)
		}
		if next := w.replace(text, spans, indexed("env", i)+".value"); next != text {
			if edited == nil {
				edited = slices.Clone(env)
			}
			edited[i] = setText(object.Map(variable), "value", next)
		}
	}
	if edited != nil {
		container = object.With(container, edited, "env")
	}
	return container
}

var kubectlImage = regexp.MustCompile(`(?:kubectl|origin-cli|ose-cli)[^/]*$`)

func entrypointOf(container map[string]any) entrypoint {
	switch {
	case len(object.List(container, "command")) > 0:
		return inText
	case kubectlImage.MatchString(object.String(container, "image")):
		return isKubectl
	}
	return ofImage
}

// scanArguments returns the names in each argument. An argument with a blank
// is a script, and the others are the words of one command.
func scanArguments(argv []string, program entrypoint) [][]span {
	spans, starts := make([][]span, len(argv)), make([]int, len(argv))
	var line strings.Builder
	for i, argument := range argv {
		if starts[i] = line.Len(); strings.ContainsAny(argument, " \t\n") {
			spans[i], argument = scanScript(argument, inText), "_"
		}
		line.WriteString(argument + " ")
	}
	for _, s := range scanScript(line.String(), program) {
		i, atStart := slices.BinarySearch(starts, s.start)
		if !atStart {
			i--
		}
		s.start, s.end = s.start-starts[i], s.end-starts[i]
		spans[i] = append(spans[i], s)
	}
	return spans
}

var (
	listEntry   = regexp.MustCompile(`(?:[\w./:$-]|\$[({]\w*[)}])+`)
	qualifiedBy = regexp.MustCompile(`^(?:(` + namespacePattern + `)[:/])?(` + namePattern + `)$`)
)

// withAllWords adds the other words of a text that could be names: NAME or NAMESPACE:NAME.
func withAllWords(spans []span, text string) []span {
	known := spans
	for _, at := range listEntry.FindAllStringIndex(text, -1) {
		for len(known) > 0 && known[0].end <= at[0] {
			known = known[1:]
		}
		parts := qualifiedBy.FindStringSubmatch(text[at[0]:at[1]])
		if parts != nil && (len(known) == 0 || known[0].start >= at[1]) {
			spans = append(spans, span{start: at[1] - len(parts[2]), end: at[1], namespace: parts[1], certainty: Possible})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	return spans
}

func (w *walker) replace(text string, spans []span, field string) string {
	if len(spans) == 0 {
		return text
	}
	var edited strings.Builder
	done := 0
	for _, s := range spans {
		edited.WriteString(text[done:s.start])
		edited.WriteString(w.mention(s.mention(text), field))
		done = s.end
	}
	return edited.String() + text[done:]
}

func (s span) mention(text string) Mention {
	return Mention{Kind: object.Job, Name: text[s.start:s.end], Namespace: s.namespace, Certainty: s.certainty, InText: true}
}
