// Package model tests pregen against a model of what it must do.
//
// TestModel draws a package, then edits and renders it at random, as a
// ResourceList or in a folder. The model knows only the documented behaviour
// and uses none of pregen's code. It computes no hash: it checks that names and
// their causes go together one to one.
//
// The run is seeded. -steps sets its least length and -seed picks another one;
// a failing case is shrunk, and prints the -rapid.seed that repeats it.
package model
