// Package object is the Kubernetes object that all stages share, and the only
// code that reads or edits a YAML node.
//
// Stages work on plain values: map[string]any, []any, string, bool, nil, int64
// for whole numbers and float64 for the others. A value is never changed once
// it is shared. An edit makes a new value, which Object.Node carries over to
// the YAML that the object was read from. A string that was a plain yes or no
// is written so again: see spelling.
package object
