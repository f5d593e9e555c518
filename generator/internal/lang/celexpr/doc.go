// Package celexpr is Kyverno's CEL dialect, made a pure function of the input:
// maps iterate in sorted order, what only a cluster knows is an error, and every
// evaluation has a cost budget. It knows no policy: the caller supplies the
// Bindings and the Cluster.
//
// It uses cel-go's parser, checker and planner directly, as a cel.Env would
// copy all its functions for each variable of a policy and for each program.
package celexpr
