package model

import (
	"regexp"
	"slices"
	"strings"

	"pgregory.net/rapid"
)

// foreignPrefix is that of a Job in another build, which no package has.
const foreignPrefix = "import-"

var waitForms = []string{
	"argument", "not", "two arguments", "script", "variable", "mode", "flags between", "flag",
	"shell variable", "shell variable with JOB", "another build", "path", "subcommand",
}

// drawContainer returns a container that may wait for one of the Jobs, or only look as if it did.
func drawContainer(t *rapid.T, prefixes []string) fields {
	container := fields{"name": "main", "image": pick(t, "image", images), "args": list{"run"}}
	prefix := pick(t, "waits for", prefixes)
	bare := strings.TrimSuffix(prefix, "-")
	// The last prefix may be the Job's own, and no Job waits for itself.
	awaited := bare
	if prefix == prefixes[len(prefixes)-1] {
		awaited = prefix
	}
	switch pick(t, "how", waitForms) {
	case "argument":
		container["args"] = list{"wait", "job/" + prefix}
	case "two arguments":
		container["args"] = list{"job", awaited}
	case "script":
		container["args"] = list{"set -e\n" + waitScript(prefix)}
	case "variable":
		container["env"] = list{fields{"name": "AFTER_JOBS", "value": prefix}}
	case "mode":
		container["args"] = list{pick(t, "mode", []string{"job-wr", "job-we"}), pick(t, "as", []string{prefix, awaited})}
	case "flags between":
		flags := "--timeout 5m"
		// The last prefix may be the Job's own, and its namesakes would wait for each other.
		if prefix != prefixes[len(prefixes)-1] && chance(t, "names a namespace") {
			flags += " -n " + pick(t, "in", namespaces)
		}
		container["args"] = list{"kubectl wait job " + flags + " " + pick(t, "as", []string{prefix, bare}) + " --for=condition=complete"}
	case "flag":
		container["args"] = list{"--job-name=" + prefix}
	case "shell variable":
		container["args"] = list{"STEP=" + prefix + "\n" + waitScript("$STEP")}
	case "shell variable with JOB":
		container["args"] = list{"JOB=" + prefix + "\n" + waitScript("$JOB")}
	case "another build":
		container["args"] = list{waitScript(foreignPrefix)}
	case "path":
		container["command"] = list{"python", "jobs/" + bare}
	case "subcommand":
		container["command"] = list{"runner", "job", bare}
	}
	return container
}

func waitScript(job string) string { return "kubectl wait job/" + job + " --for=condition=complete\n" }

// writeScript puts a wait into a ConfigMap, for a prefix or for a name pasted from the last render.
func (w *world) writeScript(t *rapid.T) {
	job := pick(t, "waits for", jobPrefixes)
	if chance(t, "pasted") {
		job = nameOf(w.choose(t, authored("Job")).value)
	}
	w.choose(t, authored("ConfigMap")).set(waitScript(job), "data", "setting")
}

// mention is a word in an object that is, or looks like, a Job's name.
type mention struct {
	word string
	job  id
	// key is the nearest one above it, and before the text that leads up to it.
	key, before string
	inConfigMap bool
}

// isDecoy goes by the field: the model's authors write no reference in a command.
func (m mention) isDecoy() bool { return m.key == "command" }

// follows reports whether the mention is certain enough to be rewritten.
func (m mention) follows() bool { return !m.isDecoy() && !m.inConfigMap && m.before != "STEP=" }

// saysJob is false of a flag or a variable, which may hold any word where no Job has it.
func (m mention) saysJob() bool { return m.key != "value" && !strings.HasSuffix(m.before, "=") }

// jobWord finds mentions by their words, which nothing else in a package uses.
var jobWord = regexp.MustCompile(`(?:namespaces/(\w+)/Job/|-n (\w+) )?\b((seed|migrate|backfill|reindex|import)\b[a-z0-9-]*)`)

// mapMentions returns an object with each mention's word replaced.
func mapMentions(o fields, edit func(mention) string) fields {
	own, prefixes := idOf(o), append(slices.Clip(jobPrefixes), foreignPrefix)
	editText := func(key, s string) string {
		if !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.Contains(s, prefix[:4]) }) {
			return s
		}
		at := jobWord.FindStringSubmatchIndex(s)
		if at == nil {
			return s
		}
		m := mention{word: s[at[6]:at[7]], key: key, before: s[:at[6]], inConfigMap: own.kind == "ConfigMap"}
		m.job = id{"Job", own.namespace, prefixes[slices.IndexFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(prefix, s[at[8]:at[9]]) })]}
		if start := max(at[2], at[4]); start >= 0 {
			m.job.namespace = s[start:max(at[3], at[5])]
		}
		return m.before + edit(m) + s[at[7]:]
	}
	switch own.kind {
	case "Job":
		return with(o, mapStrings("spec", o["spec"], editText), "spec")
	case "Deployment", "Role", "ConfigMap":
		return mapStrings("", o, editText).(fields)
	}
	return o
}

func mentions(o fields) (found []mention) {
	mapMentions(o, func(m mention) string {
		found = append(found, m)
		return m.word
	})
	return found
}

// refer returns an object with each reference to a Job that exists spelled by
// name. Every other mention stays as it is.
func (e *expectation) refer(o fields, name func(job id) string) fields {
	return mapMentions(o, func(m mention) string {
		if !m.follows() || e.objects[m.job] == nil {
			return m.word
		}
		return name(m.job)
	})
}

func asPrefix(job id) string { return job.name }
