package compare_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/compare"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

func TestObjectsInApps(t *testing.T) {
	// apps has the value of one ConfigMap in each app that holds it.
	type apps map[string]string
	state := func(t *testing.T, held apps) compare.State {
		all := of(widget("")).state(t)
		for _, name := range []string{"a", "b", "c"} {
			if value, found := held[name]; found {
				o := of(configMap("c", "k: "+value)).state(t).Objects[0]
				o.Origin.App = &object.App{Name: name}
				all.Objects = append(all.Objects, o)
			}
		}
		return all
	}
	for name, c := range map[string]struct {
		base, head apps
		want       []string
	}{
		"added":                 {nil, apps{"a": "one"}, []string{"added in a"}},
		"removed":               {apps{"a": "one"}, nil, []string{"removed in a"}},
		"moved":                 {apps{"a": "one"}, apps{"b": "one"}, []string{"moved in b from a"}},
		"moved and changed":     {apps{"a": "one"}, apps{"b": "two"}, []string{"changed in b from a"}},
		"repeated":              {apps{"a": "one", "b": "one"}, apps{"a": "one", "b": "one"}, nil},
		"a new copy":            {apps{"a": "one"}, apps{"a": "one", "b": "one"}, nil},
		"a new, unequal copy":   {apps{"a": "one"}, apps{"a": "one", "b": "two"}, []string{"changed in b"}},
		"one copy changes":      {apps{"a": "one", "b": "one"}, apps{"a": "one", "b": "two"}, []string{"changed in b"}},
		"one copy goes":         {apps{"a": "one", "b": "one"}, apps{"b": "one"}, []string{"moved in b from a"}},
		"one copy moves":        {apps{"a": "one", "b": "one"}, apps{"b": "one", "c": "one"}, []string{"moved in c from a"}},
		"all copies go at once": {apps{"a": "one", "b": "one"}, nil, []string{"removed in a", "removed in b"}},
	} {
		t.Run(name, func(t *testing.T) {
			found, _ := compare.States(state(t, c.base), state(t, c.head), false)
			var got []string
			for _, change := range found {
				got = append(got, strings.TrimSuffix(string(change.Type)+" in "+change.App+" from "+change.FromApp, " from "))
			}
			assert.Equal(t, c.want, got)
		})
	}
}

func TestGeneratedObjects(t *testing.T) {
	base := of(widget("a: 1"), policy("Widget", "old", "data: {k: v}"))
	assert.Empty(t, changes(t, base, of(widget("a: 1"), policy("Widget", "new", "data: {k: v}"))), "marks alone")
	assert.Empty(t, changes(t, base, of(widget("a: 1"), configMap("made", "k: v"))), "now written by hand")

	found, _ := compare.States(base.state(t), of(widget("a: 2"), policy("Widget", "new", "data: {k: w}")).state(t), true)
	require.Len(t, found, 1)
	assert.Equal(t, "ConfigMap/shop/made", found[0].Object)
	assert.Equal(t, "ClusterPolicy/p/new", found[0].Rule)
}

func TestCauses(t *testing.T) {
	const named = "generateName: m-"
	plain := job(named, "image: i")
	using := func(name string) string { return job(named, "image: i, envFrom: [{configMapRef: {name: "+name+"}}]") }
	salted, unsteady := of(plain), of(using("flags"), configMap("flags", "k: b"))
	salted.config.Jobs.Salt, unsteady.unstable = "1", map[string][]any{"ConfigMap": {"data", "k"}}
	for name, c := range map[string]struct {
		base, head side
		want       []string
	}{
		"the image":     {of(plain), of(job(named, "image: j")), []string{"the image changed"}},
		"a new field":   {of(plain), of(job(named, "image: i, args: [a]")), []string{"spec.template.spec.containers[main].args was added"}},
		"a lost field":  {of(job(named, "image: i, args: [a]")), of(plain), []string{"spec.template.spec.containers[main].args was removed"}},
		"another field": {of(job(named, "image: i, args: [a]")), of(job(named, "image: i, args: [b]")), []string{"spec.template.spec.containers[main].args changed"}},
		"not what may change in place": {
			of(plain), of(strings.Replace(job(named+", labels: {a: b}", "image: j"), "spec: {", "spec: {backoffLimit: 1, ", 1)), []string{"the image changed"},
		},
		"keys of a ConfigMap": {
			of(using("flags"), configMap("flags", "LEVEL: a, same: a")), of(using("flags"), configMap("flags", "LEVEL: b, same: a, app.conf: a")),
			[]string{"ConfigMap flags: key LEVEL, key app.conf"},
		},
		"many keys": {
			of(using("flags"), configMap("flags", "a: a")), of(using("flags"), configMap("flags", "b: a, c: a, d: a, e: a, f: a, g: a")),
			[]string{"ConfigMap flags: key a, key b, key c, key d, key e, and 2 more"},
		},
		"a ConfigMap that kustomize names": {
			of(using("flags-2b4c5d6f7g"), configMap("flags-2b4c5d6f7g", "LEVEL: a")), of(using("flags-8h9kmt2b4c"), configMap("flags-8h9kmt2b4c", "LEVEL: b")),
			[]string{"ConfigMap flags: key LEVEL"},
		},
		"a new input":       {of(using("flags")), of(using("flags"), configMap("flags", "k: a")), []string{"ConfigMap flags is a new input"}},
		"a lost input":      {of(using("flags"), configMap("flags", "k: a")), of(using("flags")), []string{"ConfigMap flags is no input any more"}},
		"an unstable input": {of(using("flags"), configMap("flags", "k: a")), unsteady, []string{"ConfigMap flags: key k", "its chart gives other values on each build"}},
		"the config's salt": {of(plain), salted, []string{"the salt in the config changed"}},
		"the Job's salt":    {of(plain), of(job(named+", annotations: {pregen.dev/salt: a}", "image: i")), []string{"its salt changed"}},
		"newly named":       {of(job("name: m", "image: i")), of(plain), []string{"pregen names it now"}},
		"no longer named":   {of(plain), of(job("name: m", "image: i")), []string{"pregen no longer names it"}},
	} {
		t.Run(name, func(t *testing.T) {
			found := changes(t, c.base, c.head)
			require.NotEmpty(t, found)
			rerun := found[len(found)-1]
			assert.Equal(t, compare.Rerun, rerun.Type)
			assert.Equal(t, c.want, rerun.Causes)
			assert.Regexp(t, "^Job/shop/m", rerun.FromObject)
			assert.NotEqual(t, rerun.FromObject, rerun.Object)
			assert.Nil(t, rerun.Immutable)
			for _, other := range found[:len(found)-1] {
				assert.NotContains(t, other.Object, "Job/", "a rerun is one entry")
			}
		})
	}
}

func TestWhatIsRecreatedIsNotImmutable(t *testing.T) {
	flux := func(spec string) string {
		return document("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "name: app", "spec: {"+spec+"}")
	}
	for name, c := range map[string]struct {
		annotations, declared string
		refused               bool
	}{
		"a plain Job":               {"", "", true},
		"a Helm hook":               {"helm.sh/hook: pre-upgrade", "", false},
		"an Argo CD hook":           {"argocd.argoproj.io/hook: PreSync", "", false},
		"a hook that stays":         {"helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-failed", "", true},
		"another applier's hook":    {"argocd.argoproj.io/hook: PreSync", flux(""), true},
		"an applier that is forced": {"", flux("force: true"), false},
	} {
		t.Run(name, func(t *testing.T) {
			metadata := "name: m, annotations: {" + c.annotations + "}"
			head := of(job(metadata, "image: j")).state(t)
			if c.declared != "" {
				head.Objects[0].Origin.App = &object.App{Name: "app"}
				head.Declare([]*gitops.App{{Name: "app", Declared: of(c.declared).state(t).Objects[0]}})
			}
			found, _ := compare.States(of(job(metadata, "image: i")).state(t), head, false)
			require.Len(t, found, 1)
			assert.Equal(t, compare.Changed, found[0].Type)
			assert.Equal(t, c.refused, found[0].Immutable != nil)
		})
	}
}
