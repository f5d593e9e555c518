// Package jmespath evaluates Kyverno's dialect of JMESPath, in which a key missing
// from a map is an error, with all of Kyverno's deterministic functions.
//
// The grammar is that of kyverno/go-jmespath, which parses the text. Its tree
// is compiled to closures here, because the library's interpreter visits maps
// in random order, sorts its input in place, drops every error to the left of
// a filter, and cannot bound the size of a result.
package jmespath

// Expression is a compiled expression. It is safe for concurrent use.
type Expression struct {
	evaluate evaluator
	paths    [][]string
}

// Compile parses text, and checks the name and argument count of each function
// that it is sure to call. An error is a *diag.Diagnostic or a *LimitError.
func Compile(text string) (*Expression, error) {
	return CompileGuarded(text, func([]string) error { return nil })
}

// CompileGuarded is Compile for data that is a map with parts missing. Where
// guard gives an error for one of the Paths, Search fails with that error if it
// comes to read the path.
func CompileGuarded(text string, guard func(path []string) error) (*Expression, error) {
	tree, err := parse(text)
	if err != nil {
		return nil, err
	}
	paths := readPaths(tree)
	pathFinder(func(path []string, reader *node) {
		if err := guard(path); err != nil {
			*reader = node{NodeType: guarded, Value: err}
		}
	}).read(&tree, []string{})
	evaluate, err := compile(tree)
	if err != nil {
		return nil, err
	}
	if contains(tree, decodesBytes) {
		// Only at the end, so that binary data can still be hashed, or encoded again.
		evaluate = chain(evaluate, func(result any) (any, error) { return validText(result), nil })
	}
	return &Expression{evaluate: evaluate, paths: paths}, nil
}

// Search evaluates the expression on a JSON value, whose numbers are float64
// or int64. It never changes data, but the result may share memory with data
// and with other results, so callers must not change it either.
//
// A field of data may hold an error in place of its value. Search fails with it
// if it comes to read the field.
//
// Any other error is a *MissingKeyError, *OfflineError, *FunctionError or
// *LimitError, or a *diag.Diagnostic for a mistake that Compile let through.
func (e *Expression) Search(data any) (any, error) {
	return e.evaluate(data)
}

// Paths returns the field paths, from the root of data that is a map, at or below
// which the expression may read, each once and in the order of the text. An
// empty path stands for the whole root. Callers must not change the result.
func (e *Expression) Paths() [][]string {
	return e.paths
}
