package compare_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/compare"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// appsOf reads words such as parent/name!error. Each app's Path tells its side.
func appsOf(side, words string) (apps []*gitops.App) {
	byName := map[string]*gitops.App{}
	for word := range strings.FieldsSeq(words) {
		name, cause, broken := strings.Cut(word, "!")
		app := &gitops.App{Name: name, Path: side, Release: strings.HasSuffix(name, "release")}
		if parent, child, found := strings.Cut(name, "/"); found {
			app.Name, app.Parent = child, byName[parent]
		}
		if broken {
			app.Errors = diag.List{diag.Errorf("%s", cause)}
		}
		apps, byName[app.Name] = append(apps, app), app
	}
	return apps
}

func TestLevel(t *testing.T) {
	for name, c := range map[string]struct {
		base, head string
		// These say from which side each app comes, and on which it is not built.
		wantBase, wantHead, reasons string
	}{
		"all built":           {"a b", "b c", "a:base b:base", "b:head c:head", ""},
		"unbuilt in the head": {"a b", "a!x b", "a:base b:base", "a:base b:head", "a:head"},
		"unbuilt in the base": {"a!x", "a", "a:head", "a:head", "a:base"},
		"unbuilt alike":       {"a!x", "a!x", "a:base", "a:head", "a:both"},
		"unbuilt otherwise":   {"a!x", "a!y", "a:base", "a:base", "a:head"},
		"a new broken app":    {"", "a!x", "a:head", "a:head", "a:head"},
		"a broken app goes":   {"a!x", "", "a:base", "a:base", "a:both"},
		"children hidden in the head": {
			"a a/b b/c", "a!x", "a:base b:base c:base", "a:base b:base c:base", "a:head b:head c:head",
		},
		"a child hidden in the base":          {"a!x", "a a/b", "a:head b:head", "a:head b:head", "a:base b:base"},
		"a child goes, under the same error":  {"a!x a/b", "a!x", "a:base b:base", "a:head", "a:both"},
		"an app goes, beside one that breaks": {"r r/a r/b", "r r/a!x", "a:base b:base r:base", "a:base r:head", "a:head"},
		"a new broken app may stand for another": {
			"r r/a", "r r/set!x", "a:base r:base set:head", "a:base r:head set:head", "a:head set:head",
		},
		"a new broken release stands for none": {
			"r r/a", "r r/release!x", "a:base r:base release:head", "r:head release:head", "release:both",
		},
	} {
		t.Run(name, func(t *testing.T) {
			base, head, reasons := compare.Level(appsOf("base", c.base), appsOf("head", c.head))
			from := func(app *gitops.App) string { return app.Name + ":" + app.Path }
			assert.Equal(t, c.wantBase, strings.Join(lists.Map(base, from), " "))
			assert.Equal(t, c.wantHead, strings.Join(lists.Map(head, from), " "))
			assert.Equal(t, c.reasons, strings.Join(lists.Map(reasons, func(r compare.Reason) string { return r.App + ":" + string(r.Side) }), " "))
			for _, reason := range reasons {
				assert.NotEmpty(t, reason.Cause)
			}
		})
	}
}
