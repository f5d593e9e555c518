package classic

import (
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath"
)

// query is a compiled JMESPath expression.
type query struct {
	text, field string
	expression  *jmespath.Expression
	// computed is set if the text was made of results, and so is data.
	computed bool

	// The rest is for an expression that runs on the rule's variables.
	reads []read
	// clusterOnly names a variable that it reads and only a cluster has, or is "".
	clusterOnly string
	// preferred is the part before a || that can be had without that variable, or nil.
	preferred *query
}

// read is a path into the variables: a name, a key below it, and the rest.
type read struct {
	name, key string
	rest      []string
}

func parseQuery(text, field string) (*query, error) {
	q, err := parseWhole(text, field)
	if err == nil && q.clusterOnly != "" {
		q.preferred = preferredPart(text, field)
	}
	return q, err
}

func parseWhole(text, field string) (*query, error) {
	expression, err := jmespath.Compile(text)
	if err != nil {
		return nil, err
	}
	q := &query{text: text, field: field, expression: expression}
	for _, path := range expression.Paths() {
		var r read
		if len(path) > 0 {
			r.name = path[0]
		}
		if len(path) > 1 {
			r.key, r.rest = path[1], path[2:]
		}
		if q.reads = append(q.reads, r); q.clusterOnly == "" {
			q.clusterOnly = r.clusterOnly()
		}
	}
	return q, nil
}

// preferredPart finds the longest a in "a || b" that needs no cluster. Its
// result is null where b would be evaluated.
func preferredPart(text, field string) *query {
	const mostAlternatives = 16
	alternatives := strings.SplitN(text, "||", mostAlternatives)
	for n := len(alternatives) - 1; n > 0; n-- {
		if slices.ContainsFunc(alternatives[n:], func(rest string) bool { return strings.Contains(rest, "|") }) {
			// A pipe binds more loosely, and would take the result further.
			return nil
		}
		if q, err := parseWhole(strings.Join(alternatives[:n], "||")+"|| `null`", field); err == nil && q.clusterOnly == "" {
			q.text = text
			return q
		}
	}
	return nil
}
