package refs

import (
	"regexp"
	"slices"
	"strings"
)

// span is where a name stands in a text.
type span struct {
	start, end int
	namespace  string
	bare       bool
}

const (
	namePattern      = `[a-z0-9](?:[a-z0-9.-]*[a-z0-9-])?`
	namespacePattern = `[a-z0-9](?:[a-z0-9-]*[a-z0-9])?`
	keywordPattern   = `jobs?(?:(?:\.v1)?\.batch)?`
)

var (
	nameOnly    = regexp.MustCompile(`^` + namePattern + `$`)
	keywordOnly = regexp.MustCompile(`^` + keywordPattern + `$`)
	// lead is what says that a Job's name follows. Its group is the namespace of an API path.
	lead        = regexp.MustCompile(`/namespaces/([^/\s]+)/jobs/|(?:batch\.kubernetes\.io/)?job-name==?|(?i:` + keywordPattern + `)/|` + keywordPattern + `(?:[ \t]|\\\n)+`)
	quotedName  = regexp.MustCompile(`^["']?(` + namePattern + `)`)
	commandEnd  = regexp.MustCompile(`\\\n|[;&|\n]`)
	flag        = regexp.MustCompile(`(?:^|\s)(?:-n|--namespace)(?:=|\s+)["']?(` + namespacePattern + `)(?:$|[\s"')])`)
	word        = regexp.MustCompile(`(?:[\w./:$-]|\$[({]\w*[)}])+`)
	qualifiedBy = regexp.MustCompile(`^(?:(` + namespacePattern + `)[:/])?(` + namePattern + `)$`)
)

func isKeyword(argument string) bool { return keywordOnly.MatchString(argument) }

func mayMentionJob(text string) bool {
	return strings.Contains(text, "job") || strings.Contains(text, "Job")
}

// scanScript finds the names after job/, "job " and the like, in order. Each
// shell command in the text has its own namespace flag.
func scanScript(text string) []span {
	if !mayMentionJob(text) {
		return nil
	}
	var spans []span
	start := 0
	for _, end := range append(commandEnd.FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
		if continued := end[1]-end[0] > 1; !continued {
			spans = append(spans, scanCommand(text[start:end[0]], start)...)
			start = end[1]
		}
	}
	return spans
}

func scanCommand(command string, offset int) []span {
	var spans []span
	leads := lead.FindAllStringSubmatchIndex(command, -1)
	if leads == nil {
		return nil
	}
	namespace, done := namespaceFlag(command), 0
	for i, at := range leads {
		isPath := at[2] >= 0
		name := quotedName.FindStringSubmatchIndex(command[at[1]:])
		// Not cronjob/x, --job x, or a file in a folder called jobs.
		if name == nil || at[0] < done || (!isPath && at[0] > 0 && continuesWord(command[at[0]-1])) {
			continue
		}
		s := span{start: at[1] + name[2], end: at[1] + name[3], namespace: namespace}
		// In "job job/x", the second word is no name.
		isLead := i+1 < len(leads) && leads[i+1][0] == s.start
		if isLead || !endsName(command[s.end:], isPath) {
			continue
		}
		if isPath && nameOnly.MatchString(command[at[2]:at[3]]) {
			s.namespace = command[at[2]:at[3]]
		}
		done = s.end
		s.start, s.end = s.start+offset, s.end+offset
		spans = append(spans, s)
	}
	return spans
}

func continuesWord(c byte) bool {
	return c >= 0x80 || (c >= '0' && c <= '9') || (c|0x20 >= 'a' && c|0x20 <= 'z') || strings.IndexByte("_./-$", c) >= 0
}

// endsName is false where a variable, a wildcard or a path goes on with the name.
func endsName(rest string, isPath bool) bool {
	rest = strings.TrimLeft(rest, ".")
	return rest == "" || (isPath && rest[0] == '/') || (!continuesWord(rest[0]) && rest[0] != '*' && rest[0] != '{')
}

// namespaceFlag returns the namespace that a command names, or "". A number
// after -n belongs to another program, such as watch or xargs.
func namespaceFlag(command string) string {
	for _, found := range flag.FindAllStringSubmatch(command, -1) {
		if strings.Trim(found[1], "0123456789") != "" {
			return found[1]
		}
	}
	return ""
}

// addBareWords adds the other words of a text that could be names: NAME or NAMESPACE:NAME.
func addBareWords(spans []span, text string) []span {
	known := spans
	for _, at := range word.FindAllStringIndex(text, -1) {
		for len(known) > 0 && known[0].end <= at[0] {
			known = known[1:]
		}
		parts := qualifiedBy.FindStringSubmatch(text[at[0]:at[1]])
		if parts != nil && (len(known) == 0 || known[0].start >= at[1]) {
			spans = append(spans, span{start: at[1] - len(parts[2]), end: at[1], namespace: parts[1], bare: true})
		}
	}
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	return spans
}
