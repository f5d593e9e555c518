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
// that it calls. An error is a *diag.Diagnostic or a *LimitError.
func Compile(text string) (*Expression, error) {
	tree, err := parse(text)
	if err != nil {
		return nil, err
	}
	evaluate, err := compile(tree)
	if err != nil {
		return nil, err
	}
	if contains(tree, decodesBytes) {
		// Only at the end, so that binary data can still be hashed, or encoded again.
		evaluate = chain(evaluate, func(result any) (any, error) { return validText(result), nil })
	}
	return &Expression{evaluate: evaluate, paths: readPaths(tree)}, nil
}

// Search evaluates the expression on a JSON value, whose numbers are float64
// or int64. It never changes data, but the result may share memory with data
// and with other results, so callers must not change it either.
//
// An error is a *MissingKeyError, *OfflineError, *FunctionError or *LimitError.
func (e *Expression) Search(data any) (any, error) {
	return e.evaluate(data)
}

// Paths returns the field paths, from the root of the data, at or below which
// the expression may read, each once and in the order of the text. An empty
// path stands for the whole root. Callers must not change the result.
func (e *Expression) Paths() [][]string {
	return e.paths
}
