package load

import (
	"path"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/config"
)

// AtRevision has the loader read a copy of a revision in place of its work tree, under the same names.
// The paths in flags that the revision lacks are left out. It reports whether the revision has a path.
func (l *Loader) AtRevision(workTree, revision, path string) bool {
	l.FS = OS{workTree: workTree, revision: revision, workingDir: l.mustRealPath(".")}
	for _, paths := range []*[]string{&l.Flags.Sources, &l.Flags.Policies, &l.Flags.Triggers, &l.Flags.Context} {
		*paths = slices.DeleteFunc(slices.Clone(*paths), func(path string) bool { return !l.exists(path) })
	}
	if l.ConfigFile != "" && !l.exists(l.ConfigFile) {
		l.ConfigFile = ""
	}
	return l.exists(path)
}

// Borrow gives a repository whose config names no clusters those of another revision, as far as it
// has their paths: a cluster is not gone because it was configured since, or is too broken to be found.
func (r *Repository) Borrow(other *Repository) {
	if r.Found == nil {
		return
	}
	if other.Found == nil {
		r.Found.Apps = nil
		r.follower.Config = config.Repository{URLs: other.Config().URLs}
	}
	for _, cluster := range other.Config().Clusters {
		if slices.ContainsFunc(r.Config().Clusters, func(own config.Cluster) bool { return own.Name == cluster.Name }) {
			continue
		}
		if cluster.Root != nil && !r.has(*cluster.Root) {
			cluster.Root = nil
		}
		if cluster.Apps = slices.DeleteFunc(slices.Clone(cluster.Apps), func(app config.App) bool { return !r.has(app) }); cluster.Root != nil || len(cluster.Apps) > 0 {
			r.follower.Config.Clusters = append(slices.Clip(r.follower.Config.Clusters), cluster)
		}
	}
}

// has is false for an entry that names one path, which is missing.
func (r *Repository) has(app config.App) bool {
	return app.Path == "" || strings.ContainsAny(app.Path, "!*?[{") || r.follower.Repository.Exists(path.Clean(app.Path))
}
