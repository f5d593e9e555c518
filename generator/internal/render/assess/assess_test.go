package assess_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/render"
	"github.com/pregen-dev/pregen/generator/internal/render/assess"
	"github.com/pregen-dev/pregen/generator/internal/render/expand"
)

// rule has the parts in which a rule differs from one that renders here.
type rule struct{ annotations, resources, precondition, data string }

// objects returns the rule's policy and two Namespaces.
func (r rule) objects(t *testing.T) []*object.Object {
	t.Helper()
	file, errs := manifest.Parse(fmt.Appendf(nil, `
apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: p, annotations: {%s}}
spec:
  rules:
  - name: r
    match: {any: [{resources: {%s}}]}
    preconditions: {all: [{key: "%s", operator: Equals, value: a}]}
    generate: {apiVersion: v1, kind: ConfigMap, name: c, namespace: '{{request.object.metadata.name}}', data: {data: {k: "%s"}}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: a}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: b}}
`, r.annotations, cmp.Or(r.resources, "kinds: [Namespace]"), cmp.Or(r.precondition, "a"), r.data), object.Origin{})
	require.Empty(t, errs)
	return file.Objects()
}

var (
	unreachedClock = rule{precondition: "never", data: "{{time_now_utc()}}"}
	noTrigger      = rule{resources: "kinds: [Service]"}
	onDelete       = rule{resources: "kinds: [Namespace], operations: [DELETE]"}
)

func TestRun(t *testing.T) {
	for name, c := range map[string]struct {
		rule    rule
		allow   []string
		stays   assess.Limit
		verdict assess.Verdict
		codes   []diag.Code
	}{
		"it generates":                   {rule{}, nil, assess.None, assess.Renders, nil},
		"it declines every trigger":      {rule{precondition: "never"}, nil, assess.None, assess.Renders, nil},
		"skipped":                        {rule{annotations: "pregen.dev/skip: r"}, nil, assess.Skipped, assess.MustStay, nil},
		"an error":                       {rule{data: "{{request.object.missing}}"}, nil, assess.Error, assess.MustStay, []diag.Code{""}},
		"an error for one trigger":       {rule{data: "{{to_upper(request.object.metadata.name == 'a' && 'v')}}"}, nil, assess.Error, assess.Partly, []diag.Code{""}},
		"only on DELETE":                 {onDelete, []string{"no-trigger"}, assess.NeverFires, assess.MustStay, nil},
		"no trigger":                     {noTrigger, nil, assess.NoTrigger, assess.MustStay, []diag.Code{diag.NoTrigger}},
		"no trigger, allowed":            {noTrigger, []string{"no-trigger"}, assess.None, assess.Renders, nil},
		"status decides":                 {rule{precondition: "{{request.object.status.phase || ''}}"}, nil, assess.ClusterOnly, assess.MustStay, []diag.Code{diag.ClusterField}},
		"status is only copied":          {rule{data: "{{request.object.status.phase || ''}}"}, nil, assess.None, assess.Partly, []diag.Code{diag.ClusterField}},
		"an unreached clock":             {unreachedClock, nil, assess.ClusterOnly, assess.MustStay, []diag.Code{diag.ClusterUse}},
		"an unreached clock, allowed":    {unreachedClock, []string{"cluster-only"}, assess.None, assess.Partly, nil},
		"a clock that the policy allows": {rule{"pregen.dev/allow: cluster-only", "", unreachedClock.precondition, unreachedClock.data}, nil, assess.None, assess.Partly, nil},
	} {
		t.Run(name, func(t *testing.T) {
			result := render.Render(render.Input{Items: c.rule.objects(t), Config: config.Config{DropPolicies: true, Allow: c.allow}})
			log := result.Report().String()
			require.Len(t, result.Rules, 1, log)
			got := result.Rules[0]
			assert.Equal(t, c.stays, got.Stays, log)
			assert.Equal(t, c.verdict, got.Verdict, log)
			assert.Equal(t, c.stays == assess.None, got.Why == "", got.Why)
			assert.Equal(t, c.stays == assess.None, result.Rendered[0] == nil, "whether the policy is dropped")

			var codes []diag.Code
			for _, d := range result.Report() {
				codes = append(codes, d.Code)
			}
			assert.Equal(t, c.codes, slices.Compact(codes), log)
		})
	}
}

func TestAMissingSourceKeepsARuleThatGeneratesNothing(t *testing.T) {
	secret := object.New(map[string]any{"apiVersion": "v1", "kind": "Secret", "metadata": map[string]any{"name": "s", "namespace": "elsewhere"}}, object.Origin{})
	selecting := rule{resources: "kinds: [Secret], namespaceSelector: {matchExpressions: [{key: team, operator: DoesNotExist}]}", precondition: "never"}
	got := render.Render(render.Input{Items: append(selecting.objects(t), secret)}).Rules[0]
	assert.Equal(t, assess.MissingSource, got.Stays)
	assert.Equal(t, assess.MustStay, got.Verdict)
}

func TestText(t *testing.T) {
	for r, want := range map[rule]assess.Limit{
		{}: assess.None, noTrigger: assess.None, onDelete: assess.NeverFires, unreachedClock: assess.ClusterOnly, {data: "{{no_such()}}"}: assess.Error,
	} {
		objects := r.objects(t)
		got := assess.Text(expand.Compile(objects, cluster.NewKinds(objects, "")), &config.Config{})
		require.Len(t, got, 1)
		assert.Equal(t, want, got[0].Stays, "%+v", r)
	}
}
