package refs

import (
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// container rewrites the mentions in a container's command, args and env, or in a probe's command.
func (w *walker) container(container map[string]any) map[string]any {
	var argv []string
	for _, argument := range slices.Concat(object.List(container, "command"), object.List(container, "args")) {
		argv = append(argv, object.Text(argument))
	}
	if slices.ContainsFunc(argv, mayMentionJob) {
		container = w.arguments(container, argv)
	}

	env := object.List(container, "env")
	var edited []any
	for i, variable := range env {
		text := object.String(variable, "value")
		spans := scanScript(text)
		if strings.Contains(strings.ToUpper(object.String(variable, "name")), "JOB") {
			spans = addBareWords(spans, text)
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

// arguments reads command and args as the one command line that they make.
func (w *walker) arguments(container map[string]any, argv []string) map[string]any {
	isScript := func(argument string) bool { return strings.ContainsAny(argument, " \t\n") }
	namespace := namespaceFlag(strings.Join(slices.DeleteFunc(slices.Clone(argv), isScript), " "))
	offset := 0
	for _, key := range []string{"command", "args"} {
		container = setTexts(container, key, func(i int, text string) string {
			spans := scanScript(text)
			if at := offset + i; at > 0 && isKeyword(argv[at-1]) && nameOnly.MatchString(text) {
				spans = []span{{end: len(text)}}
			}
			for j := range spans {
				if spans[j].namespace == "" && !isScript(text) {
					spans[j].namespace = namespace
				}
			}
			return w.replace(text, spans, indexed(key, i))
		})
		offset += len(object.List(container, key))
	}
	return container
}

func (w *walker) replace(text string, spans []span, field string) string {
	if len(spans) == 0 {
		return text
	}
	var edited strings.Builder
	done := 0
	for _, s := range spans {
		edited.WriteString(text[done:s.start])
		edited.WriteString(w.mention(Mention{Kind: object.Job, Name: text[s.start:s.end], Namespace: s.namespace, Bare: s.bare}, field))
		done = s.end
	}
	return edited.String() + text[done:]
}
