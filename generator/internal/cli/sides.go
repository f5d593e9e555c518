package cli

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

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

// loadSides loads a path as it is, and as it is in a revision or another folder. The caller removes what that has copied.
func (a *app) loadSides(loader *load.Loader, path, rev string) (all []sides, remove func(), err error) {
	base, head := side{loader: new(*loader), path: rev}, side{loader: loader, path: path}
	var copied func() (*revision.Checkout, *diag.Diagnostic)
	remove = func() {}
	switch _, missing := os.Stat(rev); {
	case missing == nil && (isPath(rev) || !revision.Resolves(path, rev)):
	case isPath(rev):
		return nil, remove, a.failIfAny(diag.List{diag.InFile(rev, 0).Errorf("does not exist").Curef("give --base a folder or a git revision")})
	default:
		copied, remove = checkOut(path, rev)
	}
	// The revision is copied while the working tree is built, whose builds it then takes over.
	surveyBase := sync.OnceValues(func() (side, error) {
		var errs diag.List
		if copied != nil {
			checkout, failure := copied()
			if failure != nil {
				return base, a.failIfAny(diag.List{failure})
			}
			base.path, base.absent = path, !base.loader.AtRevision(checkout.WorkTree, checkout.Dir, path)
		}
		if !base.absent {
			if base.survey, errs = base.loader.Survey([]string{base.path}); len(errs) > 0 {
				return base, a.failInBase(rev, errs)
			}
		}
		return base, nil
	})

	a.progress.show("reading")
	var errs diag.List
	if head.survey, errs = loader.Survey([]string{path}); len(errs) > 0 {
		return nil, remove, a.failIfAny(errs)
	}
	if head.survey.Repository == "" {
		if base, err = surveyBase(); err != nil {
			return nil, remove, err
		}
	}
	if head.survey.Repository != "" || (base.survey.Repository != "" && len(head.survey.Builds) == 0) {
		all, err = a.loadRepositories(surveyBase, head, rev)
	} else {
		all, err = a.loadAlone(base, head, rev)
	}
	return all, remove, err
}

// isPath is true of what no revision can be called.
func isPath(rev string) bool {
	first, _, _ := strings.Cut(filepath.ToSlash(rev), "/")
	return filepath.IsAbs(rev) || first == "." || first == ".."
}

// checkOut starts to copy a revision. An interrupt removes the copy too.
func checkOut(path, rev string) (wait func() (*revision.Checkout, *diag.Diagnostic), remove func()) {
	ctx, stop := untilInterrupt()
	wait = sync.OnceValues(func() (*revision.Checkout, *diag.Diagnostic) { return revision.Open(ctx, path, rev) })
	go wait() //nolint:errcheck // The next call returns the same.
	removeCopy := func() {
		checkout, _ := wait()
		checkout.Remove()
	}
	// Builds cannot be stopped, so the process ends here.
	disarm := context.AfterFunc(ctx, func() {
		removeCopy()
		os.Exit(exitFailed)
	})
	return wait, sync.OnceFunc(func() {
		removeCopy()
		disarm()
		stop()
	})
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

// open reads a side as a repository, though by itself it may be plain files.
func (s side) open() (*load.Repository, diag.List) {
	if s.survey.Repository == "" {
		s.survey = s.loader.AsRepository(s.path)
	}
	return s.loader.OpenRepository(s.survey)
}

func (a *app) loadRepositories(surveyBase func() (side, error), head side, rev string) (all []sides, err error) {
	now, errs := head.open()
	if now == nil {
		return nil, a.failIfAny(errs.Redact(redact.URLs))
	}
	patterns, built := a.clusterPatterns(head.survey), map[string][]*gitops.App{}
	if chosen, _ := chooseClusters(now.Config().Clusters, patterns); now.Found == nil {
		for _, cluster := range chosen {
			built[cluster.Name] = now.Apps(cluster)
		}
	}
	base, err := surveyBase()
	if err != nil {
		return nil, err
	}
	was := &load.Repository{}
	if !base.absent {
		if was, errs = base.open(); was == nil {
			return nil, a.failInBase(rev, errs)
		}
		if was.Found != nil && now.Found == nil {
			a.say("pregen: the base has no config with clusters, so it is read with the working tree's")
		}
		was.Borrow(now)
		now.Borrow(was)
		was.RenameAs(now)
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
	if clusters, err = chooseClusters(clusters, patterns); err != nil {
		return nil, err
	}
	for _, name := range namesOf(clusters) {
		if built[name] == nil {
			built[name] = appsOf(now, name)
		}
		wasApps, nowApps, reasons := compare.Level(appsOf(was, name), built[name])
		all = append(all, sides{name: name, base: was.WithApps(name, wasApps), head: now.WithApps(name, nowApps), reasons: reasons})
	}
	for _, u := range now.UnplacedChanges(was) {
		all[0].reasons = append(all[0].reasons, compare.Reason{
			App: now.Name(u.Path), Side: compare.Both, Cause: redact.URLs("has changed, but is in no cluster: " + u.Why),
			Cure: "give it as the path, or run pregen init and list it",
		})
	}
	return all, nil
}

func appsOf(r *load.Repository, name string) []*gitops.App {
	if i := slices.IndexFunc(r.Config().Clusters, func(c config.Cluster) bool { return c.Name == name }); i >= 0 {
		return r.Apps(r.Config().Clusters[i])
	}
	return nil
}
