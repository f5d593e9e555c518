package jmespath

import "fmt"

// MissingKeyError reports a key that a map on the expression's path lacks.
type MissingKeyError struct {
	Key string
}

func (e *MissingKeyError) Error() string {
	return fmt.Sprintf("unknown key %q in path", e.Key)
}

// OfflineError reports a call that needs the clock, randomness or the network.
// No part of an expression turns it into null.
type OfflineError struct {
	Function string
}

func (e *OfflineError) Error() string {
	return e.Function + "() needs the clock, randomness or the network, so it cannot run at render time"
}

// FunctionError reports a function that failed on its arguments.
type FunctionError struct {
	Function string
	// Err may quote an argument, and so a Secret's value.
	Err error
}

func (e *FunctionError) Error() string { return e.Function + "(): " + e.Err.Error() }

func (e *FunctionError) Unwrap() error { return e.Err }

// LimitError reports an expression or a value that is too large. It quotes no
// data, and no part of an expression turns it into null.
type LimitError struct {
	// Limit names the limit, such as "16 MiB for one value".
	Limit string
}

func (e *LimitError) Error() string { return "the expression passes the limit of " + e.Limit }
