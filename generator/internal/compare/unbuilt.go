package compare

import (
	"cmp"
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/ownership"
	"github.com/pregen-dev/pregen/generator/internal/render"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// Level gives each side what it cannot build from the other, so that such an app counts as
// unchanged: its objects are not added or removed, nor those that come of its rules and triggers.
// It returns the apps to render, and why some are not compared.
func Level(base, head []*gitops.App) (levelBase, levelHead []*gitops.App, reasons []Reason) {
	b, h := appsByName(base), appsByName(head)
	var names []string
	for _, app := range slices.Concat(base, head) {
		names = append(names, app.Name)
	}
	slices.Sort(names)
	freshInBase, freshInHead := freshlyUnbuilt(base, h), freshlyUnbuilt(head, b)
	for _, name := range slices.Compact(names) {
		was, now := b[name], h[name]
		switch {
		case isUnbuilt(was) && isUnbuilt(now):
			// With the same errors, both lack the same, and the rest can be compared.
			if reasons = append(reasons, reasonOfBoth(was, now)); !SameErrors(was.Errors, now.Errors) {
				now = was
			}
		case isUnbuilt(now) && was == nil && now.Release:
			reasons, was = append(reasons, ReasonOf(name, Both, now.Errors[0])), now
		case isUnbuilt(was) && now == nil:
			reasons, now = append(reasons, ReasonOf(name, Both, was.Errors[0])), was
		case isUnbuilt(now):
			reasons, now = append(reasons, ReasonOf(name, Head, now.Errors[0])), cmp.Or(was, now)
			was = now
		case isUnbuilt(was):
			reasons, was = append(reasons, ReasonOf(name, Base, was.Errors[0])), now
		case now == nil:
			if above := hiddenBy(was, freshInHead, b); above != nil {
				reasons, now = append(reasons, hiddenReason(name, Head, above)), was
			}
		case was == nil:
			if above := hiddenBy(now, freshInBase, h); above != nil {
				reasons, was = append(reasons, hiddenReason(name, Base, above)), now
			}
		}
		if was != nil {
			levelBase = append(levelBase, was)
		}
		if now != nil {
			levelHead = append(levelHead, now)
		}
	}
	return levelBase, levelHead, reasons
}

// reasonOfBoth tells of an error that is new, since an old one must not hide it. A release's new version is none.
func reasonOfBoth(was, now *gitops.App) Reason {
	for _, err := range now.Errors {
		if !now.Release && !slices.ContainsFunc(was.Errors, func(old *diag.Diagnostic) bool { return SameErrors(diag.List{old}, diag.List{err}) }) {
			return ReasonOf(now.Name, Head, err)
		}
	}
	return ReasonOf(now.Name, Both, now.Errors[0])
}

// FailedRules returns a reason for each rule that fails on a side, so that not all of its objects are known.
func FailedRules(base, head *render.Result) (reasons []Reason) {
	for side, result := range []*render.Result{head, base} {
		for _, a := range result.Rules {
			errs := slices.DeleteFunc(slices.Concat(a.Rule.Diagnostics, a.Diagnostics), func(d *diag.Diagnostic) bool { return !d.Fails() })
			rule := ownership.Rule(a.Rule.Policy.ID, a.Rule.Name)
			if result.Fails() && len(errs) > 0 && !slices.ContainsFunc(reasons, func(r Reason) bool { return r.App == rule }) {
				reasons = append(reasons, ReasonOf(rule, []Side{Both, Base}[side], errs[0]))
			}
		}
	}
	return reasons
}

func isUnbuilt(app *gitops.App) bool { return app != nil && !app.Built() }

func appsByName(apps []*gitops.App) map[string]*gitops.App {
	byName := make(map[string]*gitops.App, len(apps))
	for _, app := range apps {
		byName[app.Name] = app
	}
	return byName
}

// SameErrors reports whether two builds fail alike.
func SameErrors(a, b diag.List) bool {
	key := func(d *diag.Diagnostic) [2]string { return [2]string{d.Place.Object.Name, d.Cause} }
	return slices.Equal(lists.Map(a, key), lists.Map(b, key))
}

// freshlyUnbuilt returns the apps that may hide others on their side only. A HelmRelease declares none.
func freshlyUnbuilt(apps []*gitops.App, other map[string]*gitops.App) []*gitops.App {
	return slices.DeleteFunc(slices.Clone(apps), func(app *gitops.App) bool {
		return app.Built() || app.Release || (other[app.Name] != nil && SameErrors(app.Errors, other[app.Name].Errors))
	})
}

// hiddenBy returns the unbuilt app of the other side for which an app may be missing there, or nil:
// one above it, or a new one beside it, such as an ApplicationSet that now needs a service.
func hiddenBy(app *gitops.App, unbuilt []*gitops.App, own map[string]*gitops.App) *gitops.App {
	// Apps may declare one another.
	for range len(own) {
		for _, other := range unbuilt {
			if other.Name == parentName(app) || (own[other.Name] == nil && parentName(other) == parentName(app)) {
				return other
			}
		}
		if app = app.Parent; app == nil {
			break
		}
	}
	return nil
}

func parentName(app *gitops.App) string { return cmp.Or(app.Parent, &gitops.App{}).Name }

// ReasonOf returns the reason that an error of a build gives.
func ReasonOf(app string, side Side, err *diag.Diagnostic) Reason {
	cause := err.Cause
	if place := err.Place.Location(); place != "" {
		cause = place + ": " + cause
	}
	return Reason{App: app, Side: side, Cause: cause, Cure: err.Cure}
}

func hiddenReason(app string, side Side, above *gitops.App) Reason {
	return Reason{App: app, Side: side, Cause: "is not found, perhaps because " + above.Name + " is not built", Cure: "have that app built"}
}
