// Package immutable knows which updates the API server refuses.
package immutable

import (
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Field is one that an update may not change.
type Field struct {
	// Path is such as spec.selector.
	Path string `json:"field"`
	// Cure is one short clause that says what to do.
	Cure string `json:"cure"`
}

// Check returns the fields for which the API server will refuse to make one value of an object into the other.
// Where that depends on what only a cluster knows, it returns nothing.
func Check(kind object.Kind, before, after map[string]any) []Field {
	rows := table[kind]
	if len(rows) == 0 {
		return nil
	}
	u := update{before: stored(kind, before), after: stored(kind, after), spelt: [2]map[string]any{before, after}}
	var fields []Field
	for _, r := range rows {
		path := strings.Split(r.path, ".")
		u.was, u.is = object.Get(u.before, path...), object.Get(u.after, path...)
		if r.refuses(u) {
			fields = append(fields, Field{r.path, r.cure})
		}
	}
	return fields
}

// Fields returns all that Check can return, so that each can be proved against a server.
func Fields() map[object.Kind][]Field {
	fields := map[object.Kind][]Field{}
	for kind, rows := range table {
		for _, r := range rows {
			fields[kind] = append(fields[kind], Field{r.path, r.cure})
		}
	}
	return fields
}

// An update is what a row judges.
type update struct {
	// before and after are the objects, in the form that stored gives.
	before, after map[string]any
	// was and is are the row's field in them.
	was, is any
	// spelt is the two objects as written. An apply resets a field that is taken out, but keeps one that it never set.
	spelt [2]map[string]any
}

func changed(u update) bool { return !object.Equal(u.was, u.is) }

func changedOnceSet(u update) bool { return u.was != nil && changed(u) }
