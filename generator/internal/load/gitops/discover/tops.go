package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// top is a kustomization or a chart that nothing uses, or plain manifests beside them.
type top struct {
	app config.App
	// environment is "" for one that is the same in all.
	environment string
	plain       bool
}

// fromTops returns a cluster for each overlay name.
func (s *search) fromTops() (clusters []cluster) {
	tops := s.topKustomizations()
	tops = append(tops, s.chartTops(tops)...)
	if len(tops) == 0 {
		return nil
	}
	named := slices.DeleteFunc(slices.Clone(tops), func(t top) bool { return t.environment == "" })
	environments := lists.Map(lists.GroupBy(named, func(t top) string { return spelling(t.environment) }), func(alike []top) string { return alike[0].environment })
	tops = append(tops, s.plainTops(environments)...)
	if len(environments) == 0 {
		environments = []string{""}
	}
	names := distinct(environments, environments)
	follow := s.followAmong(names)
	for i, environment := range environments {
		members := membersOf(tops, environment)
		followed := follow(s.listing(names[i], members))
		groups := s.apart(members, followed.apps, environment)
		for _, group := range groups {
			c := cluster{Cluster: s.listing(names[i], group), followed: followed}
			if len(groups) > 1 {
				c.Name = cmp.Or(tellingFolder(group[0].app.Path), path.Base(group[0].app.Path))
			}
			c.apps = slices.DeleteFunc(slices.Clone(followed.apps), func(app *gitops.App) bool {
				return !slices.ContainsFunc(group, func(t top) bool { return t.app.Path == app.Path })
			})
			clusters = append(clusters, c)
		}
	}
	names = distinct(lists.Map(clusters, func(c cluster) string { return c.Name }), lists.Map(clusters, func(c cluster) string { return c.Apps[0].Path }))
	for i := range clusters {
		clusters[i].Name = names[i]
	}
	return clusters
}

func (s *search) listing(name string, tops []top) config.Cluster {
	return config.Cluster{Name: name, Apps: s.withGlobs(lists.Map(tops, func(t top) config.App { return t.app }))}
}

// membersOf returns an environment's own tops, and then those that are for all.
func membersOf(tops []top, environment string) (members []top) {
	has := map[string]bool{}
	for _, wanted := range slices.Compact([]string{spelling(environment), ""}) {
		for _, t := range tops {
			if spelling(t.environment) == wanted && !has[t.app.Path] {
				members, has[t.app.Path] = append(members, t), true
			}
		}
	}
	return members
}

// isTop is true too of a staging overlay that prod builds on.
func (s *search) isTop(dir string) bool {
	if s.uses[dir].IsComponent || !s.isUsed(dir) {
		return !s.uses[dir].IsComponent
	}
	own := path.Base(dir)
	return isEnvironmentName(own) && !slices.ContainsFunc(s.users[dir], func(user string) bool {
		return !s.isAside(user) && (path.Dir(user) != path.Dir(dir) || strings.Contains(path.Base(user), own))
	})
}

func (s *search) topKustomizations() (tops []top) {
	dirs := slices.DeleteFunc(slices.Clone(s.kustomizations), func(dir string) bool { return s.isAside(dir) || !s.isTop(dir) })
	// An app that has only a base is deployed by it.
	hasTops := map[string]int{}
	for _, dir := range dirs {
		for above := range ancestors(dir) {
			hasTops[above]++
		}
	}
	count, hasEnvironment := map[string]int{}, map[string]bool{}
	for _, dir := range dirs {
		count[path.Base(dir)]++
		hasEnvironment[path.Dir(dir)] = hasEnvironment[path.Dir(dir)] || isEnvironmentName(path.Base(dir))
	}
	for _, dir := range dirs {
		t := top{app: config.App{Path: dir}, environment: environmentOf(dir).name}
		base := baseOf(dir)
		if base != "" && hasTops[path.Dir(base)] > hasTops[base] {
			s.reasons[dir] = whyBase
			continue
		}
		// Beside a base, a name that comes again or stands next to prod is an overlay's.
		if own := path.Base(dir); t.environment == "" && base == "" && s.isKustomization(path.Join(path.Dir(dir), "base")) &&
			(count[own] > 1 || hasEnvironment[path.Dir(dir)]) {
			t.environment = own
		}
		// Else apps/web/prod would be called prod, and the repository's root after the checkout.
		if name := gitops.NameOf(s.r, dir); dir == "." || ((name == t.environment || baseFolders[name]) && tellingFolder(path.Dir(dir)) != "") {
			t.app.Name = fit(cmp.Or(tellingFolder(path.Dir(dir)), "root"))
		}
		tops = append(tops, t)
	}
	return tops
}

func (s *search) chartTops(others []top) (tops []top) {
	for _, dir := range s.topCharts() {
		if s.isAside(dir) {
			continue
		}
		variants := slices.DeleteFunc(s.variants(dir, false), func(v variant) bool {
			return !v.listed && !isEnvironmentName(v.name) && !slices.ContainsFunc(others, func(t top) bool { return t.environment == v.name })
		})
		for _, v := range variants {
			tops = append(tops, top{app: v.app, environment: v.name})
		}
		// With values for only one environment, the chart's own are for the rest.
		if len(variants) < 2 {
			tops = append(tops, top{app: s.release(dir), environment: environmentOf(dir).name})
		}
	}
	return tops
}

// plainTops returns the manifests that no kustomization uses, and that are
// clearly meant for clusters: by their environment, or as policies and Namespaces.
func (s *search) plainTops(environments []string) (tops []top) {
	files := slices.DeleteFunc(slices.Clone(s.files), func(name string) bool {
		return s.isAside(name) || s.isUsed(name) || s.reasons[name] != "" || len(s.objects(name)) == 0
	})
	for _, files := range lists.GroupBy(files, path.Dir) {
		dir := path.Dir(files[0])
		environment := environmentOf(dir).name
		var meant []string
		// A Namespace among an app's own manifests goes with those.
		amongOthers := dir != s.dir && slices.ContainsFunc(files, func(name string) bool { return !isForAllApps(s.objects(name)) })
		for _, name := range files {
			switch {
			case dir != "." && s.isKustomization(dir):
				s.reasons[name] = "the kustomization beside it does not list it"
			case slices.ContainsFunc(environments, func(known string) bool { return spelling(known) == spelling(environment) }),
				environment == "" && (slices.Contains(strings.Split(dir, "/"), "policies") || (isForAllApps(s.objects(name)) && (!amongOthers || s.text[name].policies))):
				meant = append(meant, name)
			default:
				s.reasons[name] = "no kustomization or chart has these manifests"
			}
		}
		if len(meant) == len(files) && s.isPlainFolder(dir, dir) {
			meant = []string{dir}
		}
		for _, name := range meant {
			t := top{app: config.App{Path: name}, environment: environment, plain: true}
			// namespaces/prod.yaml is for prod alone.
			if slices.Contains(environments, stem(name)) && name != dir {
				t.environment = stem(name)
			}
			tops = append(tops, t)
		}
	}
	return tops
}

// isForAllApps reports whether objects are policies or Namespaces, with nothing that runs.
func isForAllApps(objects []*object.Object) bool {
	return !slices.ContainsFunc(objects, runs) &&
		slices.ContainsFunc(objects, func(o *object.Object) bool {
			return o.ID.Kind.IsPolicy() || o.ID.Kind.IsException() || o.ID.Kind == object.Namespace
		})
}

func runs(o *object.Object) bool { return object.TemplatePath(o.ID.Kind) != nil }
