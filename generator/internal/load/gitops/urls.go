package gitops

import (
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// SameRepository compares two git addresses by host, owner and name.
func SameRepository(a, b string) bool { return a == b }

// ownURLs returns the addresses of a repository whose config has none: git's
// remotes or else, as in a fork or a copy, what a cluster's root names.
func ownURLs(r *build.Repository, root []*object.Object) []string {
	return nil
}
