package classic

import (
	"cmp"

	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// query is a compiled JMESPath expression.
type query struct {
	text, field string
	expression  *jmespath.Expression
	// computed is set if the text was made of results, and so is data.
	computed bool

	// onVariables is set if it runs on the rule's variables, not on a value of its own. The rest is for that case.
	onVariables bool
	reads       []read
	// clusterOnly names a variable that it reads and only a cluster has, or is "".
	clusterOnly string
}

// read is a path into the variables: a name, a key below it, and the rest.
type read struct {
	name, key string
	rest      []string
}

func readOf(path []string) read {
	var r read
	if len(path) > 0 {
		r.name = path[0]
	}
	if len(path) > 1 {
		r.key, r.rest = path[1], path[2:]
	}
	return r
}

func parseQuery(text, field string, onVariables bool) (*query, error) {
	q := &query{text: text, field: field, onVariables: onVariables}
	var err error
	q.expression, err = jmespath.CompileGuarded(text, func(path []string) error {
		variable := readOf(path).clusterOnly()
		if !onVariables || variable == "" {
			return nil
		}
		q.clusterOnly = cmp.Or(q.clusterOnly, variable)
		return fatalError{errorf(field, "reads %s, which only a request to a cluster has", variable).NeedsCluster()}
	})
	if err != nil {
		return nil, err
	}
	q.reads = lists.Map(q.expression.Paths(), readOf)
	return q, nil
}
