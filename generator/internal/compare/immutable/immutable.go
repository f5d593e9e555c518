// Package immutable knows which updates the API server refuses.
package immutable

import "github.com/pregen-dev/pregen/generator/internal/object"

// Field is one that an update may not change.
type Field struct {
	// Path is such as spec.selector.
	Path string `json:"field"`
	// Cure is one short clause that says what to do.
	Cure string `json:"cure"`
}

// Check returns the fields for which the API server will refuse to make one value of an object into the other.
func Check(kind object.Kind, before, after map[string]any) []Field { return nil }

// Recreated reports whether an applier deletes and creates an object where it cannot update it.
// declared is the Flux Kustomization or Argo CD Application that applies it, or nil.
func Recreated(value map[string]any, declared *object.Object) bool { return false }
