package cli

import (
	"context"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/pregen-dev/pregen/generator/internal/compare"
	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/load/revision"
)

// sides is one cluster in the base and in the working tree.
type sides struct {
	name       string
	base, head *load.Cluster
	reasons    []compare.Reason
	// partial is set for a lone build of which the two sides lack different parts.
	partial bool
}

// side is a path, and the loader that shows it as it is at one time.
type side struct {
	loader *load.Loader
	path   string
	survey load.Survey
	// absent is set for a path that is new since the base.
	absent bool
}

// loadSides loads a path as it is, and as it is in a revision or another folder.
func (a *app) loadSides(loader *load.Loader, path, rev string) ([]sides, error) {
	base, head := side{loader: new(*loader), path: rev}, side{loader: loader, path: path}
	if _, err := os.Stat(rev); err != nil || !(filepath.IsAbs(rev) || strings.HasPrefix(rev, ".") || !revision.Resolves(path, rev)) {
		checkout, remove, err := a.checkOut(path, rev)
		if err != nil {
			return nil, err
		}
		defer remove()
		base.path, base.absent = path, !base.loader.AtRevision(checkout.WorkTree, checkout.Dir, path)
	}

	a.progress.show("reading")
	var errs diag.List
	if head.survey, errs = loader.Survey([]string{path}); len(errs) > 0 {
		return nil, a.failIfAny(errs)
	}
	if !base.absent {
		if base.survey, errs = base.loader.Survey([]string{base.path}); len(errs) > 0 {
			return nil, a.failInBase(rev, errs)
		}
	}
	if head.survey.Repository != "" || (base.survey.Repository != "" && len(head.survey.Builds) == 0) {
		return a.loadRepositories(base, head, rev)
	}
	return a.loadAlone(base, head, rev)
}

// checkOut copies a revision. An interrupt removes the copy too.
func (a *app) checkOut(path, rev string) (*revision.Checkout, func(), error) {
	a.progress.show("reading the base")
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	checkout, failure := revision.Open(ctx, path, rev)
	if failure != nil {
		stop()
		return nil, nil, a.failIfAny(diag.List{failure})
	}
	// Builds cannot be stopped, so the process ends here.
	disarm := context.AfterFunc(ctx, func() {
		checkout.Remove()
		os.Exit(exitFailed)
	})
	return checkout, sync.OnceFunc(func() {
		disarm()
		checkout.Remove()
		stop()
	}), nil
}

func (a *app) failInBase(rev string, errs diag.List) error {
	a.say("pregen: the base, %s, cannot be read; compare with one that can, or review this change by hand:", diag.Printable(rev))
	return a.failIfAny(errs.Redact(redact.URLs))
}

// loadAlone loads files or a build, which are one cluster.
func (a *app) loadAlone(base, head side, rev string) ([]sides, error) {
	in, err := a.loadSurveyed(head.loader, head.survey, loading{})
	if err != nil {
		return nil, err
	}
	c := sides{base: &load.Cluster{}, head: in.clusters[0]}
	if !base.absent {
		files, errs := base.loader.ReadItems(base.survey.Files)
		if errs.Fails() {
			return nil, a.failInBase(rev, errs)
		}
		if base.survey.Repository != "" {
			files, _ = base.loader.ReadItems([]string{base.path})
		}
		c.base.Input, _ = base.loader.FromBuilds(base.survey, files)
	}
	unbuilt := func(c *load.Cluster) diag.List {
		return slices.DeleteFunc(slices.Clone(c.Input.Diagnostics), func(d *diag.Diagnostic) bool { return d.Code != diag.Unbuilt })
	}
	switch was, now := unbuilt(c.base), unbuilt(c.head); {
	case len(now) > 0 && compare.SameErrors(was, now):
		c.reasons = []compare.Reason{compare.ReasonOf(head.path, compare.Both, now[0])}
	case len(now) > 0:
		c.partial, c.reasons = true, []compare.Reason{compare.ReasonOf(head.path, compare.Head, now[0])}
	case len(was) > 0:
		c.partial, c.reasons = true, []compare.Reason{compare.ReasonOf(head.path, compare.Base, was[0])}
	}
	return []sides{c}, nil
}

// loadRepositories reads both sides as repositories, though one may be plain files by itself.
func (a *app) loadRepositories(base, head side, rev string) (all []sides, err error) {
	open := func(s side) (*load.Repository, diag.List) {
		if s.survey.Repository == "" {
			s.survey = s.loader.AsRepository(s.path)
		}
		return s.loader.OpenRepository(s.survey)
	}
	now, errs := open(head)
	if now == nil {
		return nil, a.failIfAny(errs.Redact(redact.URLs))
	}
	was := &load.Repository{}
	if !base.absent {
		if was, errs = open(base); was == nil {
			return nil, a.failInBase(rev, errs)
		}
		if was.Found != nil && now.Found == nil {
			a.say("pregen: the base has no config with clusters, so it is read with the working tree's")
		}
		was.Borrow(now)
		now.Borrow(was)
	}
	clusters := slices.Clone(now.Config().Clusters)
	for _, cluster := range was.Config().Clusters {
		if !slices.Contains(namesOf(clusters), cluster.Name) {
			clusters = append(clusters, cluster)
		}
	}
	if len(clusters) == 0 {
		return nil, a.failIfAny(append(unplaced(now), noCluster(head.path)))
	}
	if clusters, err = chooseClusters(clusters, a.clusterPatterns(head.survey)); err != nil {
		return nil, err
	}
	for _, name := range namesOf(clusters) {
		// The working tree comes first, and the base takes over its builds.
		nowApps := appsOf(now, name)
		wasApps, nowApps, reasons := compare.Level(appsOf(was, name), nowApps)
		all = append(all, sides{name: name, base: was.WithApps(name, wasApps), head: now.WithApps(name, nowApps), reasons: reasons})
	}
	return all, nil
}

func appsOf(r *load.Repository, name string) []*gitops.App {
	if i := slices.IndexFunc(r.Config().Clusters, func(c config.Cluster) bool { return c.Name == name }); i >= 0 {
		return r.Apps(r.Config().Clusters[i])
	}
	return nil
}
