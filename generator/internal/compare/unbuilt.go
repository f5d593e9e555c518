package compare

import (
	"cmp"
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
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
			if reasons = append(reasons, ReasonOf(name, Both, now.Errors[0])); !SameErrors(was.Errors, now.Errors) {
				was = now
			}
		case isUnbuilt(now):
			reasons, now = append(reasons, ReasonOf(name, Head, now.Errors[0])), cmp.Or(was, now)
			was = now
		case isUnbuilt(was):
			reasons, was = append(reasons, ReasonOf(name, Base, was.Errors[0])), cmp.Or(now, was)
			now = was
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
