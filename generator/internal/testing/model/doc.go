// Package model tests pregen against a model of what it must do.
//
// TestModel draws a package, then edits and renders it at random, as a
// ResourceList or in a folder. The model knows only the documented behaviour
// and uses none of pregen's code. It computes no hash: it checks that names and
// their causes go together one to one.
//
// Nothing may go wrong in silence. Some steps hide a part of the package or
// tamper with its output, and nothing may be lost on that account. A reference
// holds its Job's name or draws a warning, and so does a change that the hash
// misses. Each warning needs a ground, so an ordinary package draws none.
//
// Of a sample of the applies, pregen diff must tell exactly what they start,
// prune and change, and which changes to a Job the server would refuse.
//
// The run is seeded. -steps sets its least length and -seed picks another one;
// a failing case is shrunk, and prints the -rapid.seed that repeats it.
package model
