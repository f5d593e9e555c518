// Package discover finds the clusters of a repository that has no config.
package discover

import (
	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
)

// Found is what a repository was found to hold.
type Found struct {
	// Config has the clusters, sorted by name.
	Config config.Repository
	// FromAppliers is set if they come from Flux or Argo CD objects, and not from the top kustomizations and charts.
	FromAppliers bool
	// Apps has the apps of each cluster that had to be followed to find it, so that they need not be built again.
	Apps map[string][]*gitops.App
	// Unplaced is what may be a cluster or an app, and is in no cluster.
	Unplaced []Unplaced
}

// Unplaced is a path, and why no cluster has it.
type Unplaced struct{ Path, Why string }

// Find looks for clusters in a folder of the follower's repository, whose Config may have URLs and has no clusters.
func Find(follower gitops.Follower, dir string) Found {
	return Found{Config: follower.Config, Unplaced: []Unplaced{{dir, "it is not searched yet"}}}
}
