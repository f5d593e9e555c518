package cel_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/policy"
)

func TestTemplates(t *testing.T) {
	for text, wanted := range map[string]string{
		"a: (( object.spec ))\nb: '(( object.spec.replicas ))'\nc: (( null ))":           `{a: {replicas: 3}, b: 3, c: null}`,
		"a:\n- (( object.kind ))-(( 1 + 1 ))/(( 0.5 ))/(( true ))/(( object.?kind ))":    `{a: [Deployment-2/0.5/true/Deployment]}`,
		"a: (( 1 ))(( 2 ))\nb: |\n  (( 1 ))":                                             `{a: "12", b: "1\n"}`,
		`a: $\((1 + 2))` + "\n" + `\((b: (( "(( 1 ))" ))`:                                `{a: $((1 + 2)), ((b: (( 1 ))}`,
		`a: '(( "x: [1]\n---" ))'`:                                                       `{a: "x: [1]\n---"}`,
		"a: &x (( 1 ))\nb: *x\nc: &y {d: no}\ne: {<<: *y, f: 2024-01-01}":                `{a: 1, b: 1, c: {d: "no"}, e: {d: "no", f: "2024-01-01"}}`,
		"---\n# nothing\n---\n'(( {\"a\": object.kind} ))'\n---":                         `{a: Deployment}`,
		"kind: List\nitems: (( lists.range(1).map(i, {\"a\":i}) ))\nmetadata: {name: l}": `{a: 0}`,
	} {
		t.Run(text, func(t *testing.T) {
			outcome := compile(t, clusterPolicy(anything, template("cel", text))).apply(t, web)
			requireTargets(t, outcome, "{metadata: {}, "+wanted[1:])
		})
	}
}

func TestATemplateNamesItsNamespacesAndInterpolatesOnlyIfAsked(t *testing.T) {
	const text = "metadata: {namespace: a}\ntext: (( 1 +\n---\nmetadata: {namespace: b}\ntext: \\(("
	requireTargets(t, compile(t, clusterPolicy(anything, template("none", text))).apply(t, web), text)
}

func TestTemplateCompileErrors(t *testing.T) {
	for text, wanted := range map[string]string{
		"# nothing\n---":                         "the template holds no document",
		"a: 1\n---\n- b":                         "on line 3 of the template: a document is a list",
		"text (( 1 ))":                           "on line 1 of the template: a document is a string",
		"a: 1\n(( 'b' )): 2":                     "on line 2 of the template: a key holds a placeholder",
		"a: hunter2(( ))":                        "on line 1 of the template: a placeholder is empty",
		"(( hunter2":                             "on line 1 of the template: a placeholder is not closed",
		"a: &x {b: (( 1 ))}\nc:\n  <<: *x":       "on line 3 of the template: a merge key",
		"a: 1\na: 2":                             `on line 2 of the template: duplicate key "a"`,
		"a: *hunter2":                            "the template is no valid YAML (unknown anchor referenced)",
		"a: (( true ? 'hunter2' : 'b' ))":        "the template is no valid YAML",
		"a: |\n  one\n  two (( 'hunter2' + 1 ))": "in the placeholder on line 3 of the template, at 1:11: found no matching overload",
		"a: " + strings.Repeat("[", 250) + strings.Repeat("]", 250): "on line 1 of the template: nesting passes the limit",
	} {
		t.Run(text, func(t *testing.T) {
			diagnostics := compile(t, clusterPolicy(anything, template("cel", text))).Info().Diagnostics
			requireDiagnostics(t, diagnostics, "spec.generate[0].template.value: "+wanted)
			assert.NotContains(t, messages(diagnostics), "hunter2")
		})
	}
}

func TestTemplateEvaluationErrors(t *testing.T) {
	for text, wanted := range map[string]string{
		"a: 1\nb: (( object.b ))":            "in the placeholder on line 2 of the template, at 1:7: no such key: b",
		"a: x(( object.spec ))":              "in the placeholder on line 1 of the template: a placeholder within text gives a value of type map",
		"a: x(( null ))":                     "in the placeholder on line 1 of the template: a placeholder within text gives a value of type null_type",
		"(( [1] ))":                          "the placeholder on line 1 of the template is a whole document, and gives a list",
		"metadata: (( 1 ))":                  "an object's metadata is a number",
		"metadata:\n  namespace: (( [] ))":   "metadata.namespace is a list",
		"items: [1]":                         "one of the items of a list is a number",
		`(( globalContext.Get("unknown") ))`: "in the placeholder on line 1 of the template: GlobalContextEntry/unknown is not in the input",
	} {
		t.Run(text, func(t *testing.T) {
			outcome := compile(t, clusterPolicy(anything, template("cel", text))).apply(t, web)
			assert.Equal(t, policy.Failed, outcome.Status)
			requireDiagnostics(t, outcome.Diagnostics, "spec.generate[0].template.value: "+wanted)
		})
	}
}
