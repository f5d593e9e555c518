package load

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops/argocd"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops/discover"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops/flux"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/render"
)

var appliers = []gitops.Applier{flux.Applier, argocd.Applier}

// DeclaresApps reports whether an applier would follow one of the objects.
func DeclaresApps(objects []*object.Object) bool {
	return slices.ContainsFunc(objects, func(o *object.Object) bool {
		return slices.ContainsFunc(appliers, func(a gitops.Applier) bool { return slices.Contains(a.Kinds, o.ID.Kind) })
	})
}

// Repository is the clusters that a folder feeds.
type Repository struct {
	// Found is set if no config names the clusters, so that they were looked for.
	Found *discover.Found

	follower gitops.Follower
	// shared is what all clusters have alike: the config, and what its paths bring.
	shared render.Input
}

// OpenRepository reads a repository's config or, if that names no clusters, finds them.
func (l *Loader) OpenRepository(s Survey) (*Repository, diag.List) {
	configs, errs := l.configsAmong(s.config.objects())
	// A config stands at the root that its paths start from.
	dir := l.mustRealPath(s.Repository)
	root, described := dir, configs.repository()
	if len(described.Clusters) == 0 {
		root = cmp.Or(l.gitRoot(dir), dir)
	}
	l.confinement = root
	r := &Repository{}
	r.shared, _ = l.input(nil, configs)
	if errs = append(errs, r.shared.Diagnostics...).Configure(r.shared.Config.Allow, false); errs.Fails() {
		return nil, errs
	}

	var built atomic.Int64
	tree, inside := l.open(root, s.Repository)
	r.follower = gitops.Follower{
		Repository: tree, Config: described, Appliers: appliers,
		Progress: func() { l.progress(fmt.Sprintf("building, %d done", built.Add(1))) },
	}
	if len(described.Clusters) == 0 {
		l.progress("looking for clusters")
		if r.Found = new(discover.Find(r.follower, inside)); r.Found.OwnRepository {
			r.follower.Repository, inside = l.open(dir, s.Repository)
			r.Found = new(discover.Find(r.follower, inside))
		}
		r.follower.Config = r.Found.Config
	}
	return r, nil
}

// Name returns how messages spell a path in the repository.
func (r *Repository) Name(path string) string { return r.follower.Repository.Name(path) }

// Config returns the clusters, whether they were found or configured.
func (r *Repository) Config() config.Repository { return r.follower.Config }

// Cluster is one cluster of a repository, built.
type Cluster struct {
	Name  string
	Apps  []*gitops.App
	Input render.Input
}

// Build builds the apps of a cluster.
func (r *Repository) Build(cluster config.Cluster) *Cluster {
	var apps []*gitops.App
	if r.Found != nil {
		apps = r.Found.Apps[cluster.Name]
	}
	if apps == nil {
		apps = r.follower.Follow(cluster)
	}
	in := r.shared
	in.Extra, in.Diagnostics = slices.Clone(in.Extra), slices.Clone(in.Diagnostics)
	addApps(&in, apps)
	return &Cluster{Name: cluster.Name, Apps: apps, Input: in}
}

// Reaches returns a test of whether an app of some clusters reads a file, given by its real path.
func (r *Repository) Reaches(clusters []*Cluster) func(file string) bool {
	reached := map[string]bool{}
	for _, c := range clusters {
		for _, app := range c.Apps {
			for _, name := range app.Files {
				if resolved, err := r.follower.Repository.Resolve(name); err == nil {
					reached[r.follower.Repository.OnDisk(resolved)] = true
				}
			}
		}
	}
	return func(file string) bool {
		// A chart's folder stands for its files.
		for !reached[file] && file != filepath.Dir(file) {
			file = filepath.Dir(file)
		}
		return reached[file]
	}
}
