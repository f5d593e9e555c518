package flux

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/config"
)

func resourceSet(name, spec string) string {
	return document(ResourceSet.Group+"/v1", ResourceSet.Name, name, "spec: {"+spec+"}")
}

func TestResourceSetTemplates(t *testing.T) {
	named := func(name string) string {
		return "resourcesTemplate: " + strconv.Quote("{apiVersion: v1, kind: Namespace, metadata: {name: "+name+"}}")
	}
	provider := func(kind string) string {
		return document(ResourceSet.Group+"/v1", inputProvider.Name, "p", "spec: {type: "+kind+", defaultValues: {a: static}}")
	}
	for name, c := range map[string]struct {
		spec, others, cause string
		want                []string
	}{
		"no inputs":         {spec: named("a"), want: []string{"a"}},
		"inputs":            {spec: "inputs: [{a: X/y}, {a: z}, {a: z}], " + named("<< inputs.a | slugify | quote >>"), want: []string{"x-y", "z"}},
		"functions":         {spec: "inputs: [{a: [p, q]}], " + named(`<< range inputs.a >><< printf "%s-" . | replace "p" "r" >><< end >><< get inputs "b" | default 1 >>`), want: []string{"r-q-1"}},
		"a static provider": {spec: "inputsFrom: [{name: p}], " + named("<< inputs.a >>"), others: provider("Static"), want: []string{"static"}},
		"a service":         {spec: "inputsFrom: [{name: p}], " + named("a"), others: provider("GitHubPullRequest"), cause: "from a service"},
		"no provider":       {spec: "inputsFrom: [{name: p}], " + named("a"), cause: "in no app"},
		"a missing input":   {spec: named("<< inputs.id >>"), cause: "lacks an input"},
		"the environment":   {spec: named(`<< env "HOME" >>`), cause: "a function"},
		"an endless loop":   {spec: named("<< range 9999999999999 >><< end >>"), cause: "its template"},
		"doubling text":     {spec: named(`<< $a := "aaaaaaaa" >><< range 99 >><< $a = replace "a" $a $a >><< end >>`), cause: "its template"},
		"no objects":        {spec: "resourcesTemplate: 'a: b'", cause: "no Kubernetes objects"},
	} {
		t.Run(name, func(t *testing.T) {
			app := files{"cluster/web.yaml": resourceSet("web", c.spec) + c.others}.web(t)
			requireCause(t, c.cause, app.Errors)
			assert.ElementsMatch(t, c.want, names(app))
			assert.True(t, app.Release)
		})
	}
}

func TestResourceSetDeclaresApps(t *testing.T) {
	const resources = `resources: [{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization, metadata: {name: << inputs.app >>, namespace: a},
		spec: {path: << inputs.app >>, sourceRef: {kind: GitRepository, name: fleet}}}]`
	apps := files{
		"cluster/sets.yaml": resourceSet("listed", "inputs: [{app: web}], "+resources) + resourceSet("previews", "inputsFrom: [{name: gone}], "+resources),
		"web/a.yaml":        configMap("a", ""),
	}.apps(t, config.Cluster{})
	assert.Equal(t, []string{"a"}, names(apps["web"]))
	requireCause(t, "in no app", apps["previews"].Errors)
	assert.False(t, apps["previews"].Release, "it hides more than triggers")
}
