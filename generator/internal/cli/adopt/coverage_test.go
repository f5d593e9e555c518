package adopt_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const everyKind = `"$(kubectl api-resources --verbs=list -o name | paste -sd, -)"`

// idle is a policy that matches nothing in a render, so only its text can tell its kinds.
func idle(generate string) string { return classic("name: p", generating("r", "Node", generate)) }

func idleCEL(entry string, variables ...string) string {
	var named []string
	for i, expression := range variables {
		named = append(named, fmt.Sprintf("{name: v%d, expression: %q}", i, expression))
	}
	return document("policies.kyverno.io/v1", "GeneratingPolicy", "name: p", fmt.Sprintf(`spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [nodes]}]}
  variables: [%s]
  generate: [%s]`, strings.Join(named, ", "), entry))
}

func TestKindsToDump(t *testing.T) {
	expression := func(text string, variables ...string) string {
		return idleCEL(fmt.Sprintf("{expression: %q}", text), variables...)
	}
	apply := func(objects string, variables ...string) string {
		return expression("generator.Apply('a', "+objects+")", variables...)
	}
	template := func(text string, variables ...string) string {
		return idleCEL(fmt.Sprintf("{template: {interpolate: cel, value: %q}}", text), variables...)
	}
	const (
		secret = "resource.Get('v1', 'secrets', 'a', 'b')"
		role   = "{'apiVersion': dyn('rbac.authorization.k8s.io/v1'), 'kind': dyn('Role'), 'subjects': dyn([{'kind': 'Group'}])}"
		roles  = "roles.rbac.authorization.k8s.io"
	)
	doubling := []string{"[" + secret + "]"}
	for i := range 60 {
		doubling = append(doubling, fmt.Sprintf("variables.v%d + variables.v%[1]d", i))
	}
	for name, c := range map[string]struct{ policy, want string }{
		"data":  {idle("apiVersion: apps/v1, kind: Deployment, name: a, namespace: a, data: {}"), "deployments.apps"},
		"clone": {idle("apiVersion: v1, kind: Secret, name: a, namespace: a, clone: {namespace: b, name: a}"), "secrets"},
		"cloneList": {idle("namespace: a, cloneList: {namespace: b, kinds: [v1/Secret, Role, Event, example.org/v1/Octopus]}"),
			"events,octopus.example.org," + roles + ",secrets"},
		"foreach": {idle("foreach: [{list: a, apiVersion: v1, kind: Service, name: a, namespace: a, data: {}}, " +
			"{list: a, namespace: a, cloneList: {namespace: b, kinds: [v1/Secret]}}]"), "secrets,services"},
		"a variable kind":         {idle(`apiVersion: v1, kind: "{{request.object.metadata.name}}", name: a, namespace: a, data: {}`), everyKind},
		"a variable apiVersion":   {idle(`apiVersion: "{{request.object.metadata.name}}", kind: Role, name: a, namespace: a, data: {}`), everyKind},
		"a variable in cloneList": {idle(`namespace: a, cloneList: {namespace: b, kinds: [v1/Secret, "{{request.object.metadata.name}}"]}`), everyKind},

		"a literal and a copy":   {apply("[dyn("+role+"), variables.v0]", secret), roles + ",secrets"},
		"a look-up that is read": {apply("variables.v0 == null ? [] : ["+role+"]", secret), roles},
		"a list":                 {apply("[variables.v0]", "resource.list('example.org/v1', 'octopi', 'b')"), "octopi.example.org"},
		"its items":              {apply("resource.List(resource.ToGVR('v1', 'Service'), 'b').items.filter(s, has(s.spec))"), "services"},
		"a loop":                 {expression("variables.v0.items.all(s, generator.apply('a', [s]))", "resource.List('v1', 'secrets', 'b')"), "secrets"},
		"a mapped list":          {apply("['x', 'y'].map(n, " + role + ")"), roles},
		"a call in a variable":   {expression("variables.v0", "generator.Apply('a', ["+secret+"])"), "secrets"},
		"variables used twice":   {apply("variables.v60", doubling...), "secrets"},
		"a computed kind":        {apply("[{'apiVersion': 'v1', 'kind': string(object.metadata.name)}]"), everyKind},
		"a computed plural":      {apply("[resource.Get('v1', string(object.metadata.name), 'a', 'b')]"), everyKind},
		"a field of a look-up":   {apply("[variables.v0.spec]", secret), everyKind},
		"a loop over a field":    {expression("variables.v0.spec.all(s, generator.Apply('a', [s]))", secret), everyKind},

		"a template":              {template("apiVersion: v1\nkind: Secret\n---\n---\napiVersion: v1\nkind: List\nitems: [{apiVersion: batch/v1, kind: Job}]"), "jobs.batch,secrets"},
		"a whole placeholder":     {template("(( variables.v0 ))", secret), "secrets"},
		"a call in a placeholder": {template("apiVersion: v1\nkind: Service\nspec: (( generator.Apply('a', [variables.v0]) ))", secret), everyKind},
		"a placeholder kind":      {template("apiVersion: v1\nkind: (( object.metadata.name ))"), everyKind},
	} {
		t.Run(name, func(t *testing.T) {
			got := pregen(c.policy, "adopt", "--live", emptyFile(t), "-")
			command := regexp.MustCompile(`kubectl get (.*) -A -l`).FindStringSubmatch(got.stderr)
			require.NotNil(t, command, got.stderr)
			assert.Equal(t, c.want, command[1])
			assert.Equal(t, c.want == everyKind, strings.Contains(got.stderr, "does not tell its kinds"))
		})
	}
}

func TestDumpThatMayLackAKind(t *testing.T) {
	type list = []string
	base := list{namespace("a"), classic("name: base", perNamespace("one"))}
	one := live("a", "one", "base/one")
	copies := func(kinds string) string {
		return classic("name: p", generating("r", "Namespace", "namespace: a, cloneList: {namespace: b, kinds: ["+kinds+"]}"))
	}
	for name, c := range map[string]struct {
		policy        string
		dump          list
		warning, note string
	}{
		"no source is in git": {copies("v1/Secret, v1/ConfigMap, v1/Service"), nil, "holds no object of these kinds: secrets, services", "The dump has no secrets,services"},
		"a kind is computed": {copies(`"v1/{{request.object.kind}}"`), nil,
			"computes a kind, which the dump may lack", "computes a kind in spec.rules[0].generate.cloneList.kinds[0]"},
		"every kind is there":     {copies("v1/ConfigMap"), nil, "", ""},
		"under its full name":     {copies("Octopus"), list{document("example.org/v1", "Octopus", "name: o, "+by("other/r"), "")}, "", ""},
		"the rule is skipped":     {strings.Replace(copies("v1/Secret"), "name: p", "name: p, annotations: {pregen.dev/skip: r}", 1), nil, "", ""},
		"Kyverno's own work list": {copies("v1/ConfigMap"), list{document("kyverno.io/v2", "UpdateRequest", "name: u, namespace: kyverno, "+by("base/one"), "")}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			input, dump := append(list{c.policy}, base...), append(list{one}, c.dump...)
			got := adopt(t, input, dump)
			assert.Zero(t, got.code, got.stdout)
			if c.warning == "" {
				assert.NotContains(t, got.stderr, "warning")
				return
			}
			assert.Contains(t, strings.Join(strings.Fields(got.stderr), " "), c.warning+" [partial-dump]")
			assert.Contains(t, got.stderr, "kubectl get")
			assert.Contains(t, got.stdout, c.note)
			assert.Equal(t, 1, adopt(t, input, dump, "--strict").code)

			allowed := adopt(t, input, dump, "--strict", "--allow", "partial-dump")
			assert.Zero(t, allowed.code)
			assert.NotContains(t, allowed.stderr, "partial-dump")
			assert.Contains(t, allowed.stdout, c.note)
		})
	}
}
