package celexpr_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/lang/celexpr"
)

func TestCompileErrors(t *testing.T) {
	for text, wanted := range map[string]string{
		" ":                           `the expression is empty`,
		"1 +":                         `at 1:4: syntax error: the expression ends too soon`,
		"[1,\n 2 }":                   `at 2:4: syntax error: unexpected "}"`,
		"size(1":                      `at 1:7: syntax error: missing ')'`,
		"object.all(1, true)":         `argument must be a simple name`,
		"objet.kind":                  `at 1:1: unknown name "objet"; did you mean "object"?`,
		"name":                        `unknown name "name"; write variables.name`,
		"variables.names":             `at 1:10: unknown variable "names"; did you mean "name"?`,
		"variables.later":             `define it earlier in spec.variables`,
		"variables.name + 1":          `at 1:16: found no matching overload for '_+_' applied to '(string, int)'`,
		`generator.Aply("a", [])`:     `unknown function "generator.Aply"; did you mean "generator.Apply"?`,
		`"a".lowerASCII()`:            `did you mean "lowerAscii"?`,
		`generator.Apply([{}])`:       `this kind of policy calls generator.Apply(namespace, [objects])`,
		`parseServiceAccount("a")`:    `unknown function "parseServiceAccount"`,
		`authorizer`:                  `unknown name "authorizer"`,
		strings.Repeat("[", 300):      `recursion limit exceeded`,
		strings.Repeat("1 ", 100_000): `exceeds limit`,
	} {
		scope, _ := compile(celexpr.ClusterWide, text, "name", `"a"`)
		if assert.Len(t, scope.Diagnostics, 1, text) {
			assert.Contains(t, scope.Diagnostics[0].Error(), wanted)
		}
	}
}

func TestAnErrorInAVariableIsReportedOnce(t *testing.T) {
	scope, _ := compile(celexpr.ClusterWide, `variables.bad.field + 1 == 2 && variables.bad.all(x, x)`, "bad", `1 +`)
	require.Len(t, scope.Diagnostics, 1)
	assert.Equal(t, "bad", scope.Diagnostics[0].Place.Field)
}

func TestCompileErrorsQuoteNoLiteral(t *testing.T) {
	for _, text := range []string{
		`{"password" "hunter2"}`, `"hunter2`, `["a" "hunter2"]`, `f("a" "hunter2")`, `"hunter2\q"`, `x.("hunter2")`,
		`1 + "hunter2"`, `{"a": 1 hunter2}`, `"%d hunter2".format(1)`, `object.?"hunter2"`, `{"password": hunter2}`, `b"hunter2\u1234"`,
	} {
		scope := new(celexpr.Compiler).NewScope(celexpr.ClusterWide)
		scope.Taint = redact.SpellsSecret
		scope.Compile(text, here)
		require.NotEmpty(t, scope.Diagnostics, text)
		assert.NotContains(t, scope.Diagnostics.String(), "hunter2")
	}
}

func TestEvaluationErrors(t *testing.T) {
	for text, wanted := range map[string]string{
		"[1,\n object.spec.paused]":                    `at 2:13: no such key: paused;`,
		`object.missing.orValue(1)`:                    `no such key: missing;`,
		`object.kind + 1`:                              `at 1:13: operator +: no such overload;`,
		`int(object.kind)`:                             `int(): type conversion error from 'string' to 'int'`,
		`object.kind.all(x, true)`:                     `a macro's receiver is no list or map`,
		`object.kind.matches("(")`:                     `matches(): error parsing regexp`,
		`{[1]: 1}`:                                     `a map's key is no string, number or boolean`,
		`{1: 1}`:                                       `a key that is no string`,
		`[optional.none()]`:                            `something that JSON cannot`,
		`dyn(object.kind).value()`:                     `value()`,
		`listObjToMap([{}], [], "k", "v")`:             `lists of different lengths`,
		`generator.Apply(object.spec, [])`:             `the argument for the namespace gives a value of type map; make it give a string`,
		`generator.Apply("a", object)`:                 `make it give a list of objects`,
		`generator.Apply("a", [dyn(null)])`:            `null_type; make it give an object`,
		`resource.List("v1", "pods", "", object.spec)`: `a label's value`,
	} {
		err, fatal := requireError(t, celexpr.ClusterWide, text)
		assert.ErrorContains(t, err, wanted, text)
		assert.False(t, fatal, text)
	}
}

func TestAnErrorNamesItsVariable(t *testing.T) {
	err, _ := requireError(t, celexpr.ClusterWide, `variables.outer`, "inner", `object.nothing`, "outer", `[variables.inner]`)
	assert.Equal(t, "inner", err.Place.Field)
	err, _ = requireError(t, celexpr.ClusterWide, `variables.self`, "self", `dyn(variables).self`)
	assert.Contains(t, err.Cause, "a variable reads itself")
}

func TestWhatNeedsAClusterIsAnErrorThatNamesIt(t *testing.T) {
	for text, name := range map[string]string{
		`time.now()`:                              "time.now()",
		`random()`:                                "random()",
		`random.random("[a-z]")`:                  "random.random()",
		`http.Get("https://example.com")`:         "http.Get()",
		`http.post("https://example.com", {})`:    "http.post()",
		`http.Client("").get("https://example")`:  "http.Client()",
		`image.GetMetadata("nginx")`:              "image.GetMetadata()",
		`resource.Post("v1", "pods", "a", {})`:    "resource.Post()",
		`request.userInfo.username`:               "request.userInfo",
		`request.?userInfo.?username.orValue("")`: "request.userInfo",
		`has(request.userInfo) || true`:           "request.userInfo",
	} {
		err, fatal := requireError(t, celexpr.ClusterWide, `variables.v`, "v", text)
		assert.True(t, fatal, text)
		assert.Contains(t, err.Cause, name+" needs")
		assert.Equal(t, diag.SkipCure, err.Cure)
		assert.Equal(t, diag.ClusterOnly, err.Topic)

		scope, _ := compile(celexpr.ClusterWide, text)
		if assert.Len(t, scope.ClusterUses, 1, text) {
			assert.Contains(t, scope.ClusterUses[0].Text, name+" in here")
			assert.Equal(t, "here", scope.ClusterUses[0].Field)
		}
		assert.Equal(t, "1", evaluate(t, celexpr.ClusterWide, `true ? 1 : dyn(`+text+`)`), "what is not evaluated cannot fail")
	}
	err, _ := requireError(t, celexpr.Webhook, `authorizer.requestResource.check("get").allowed()`)
	assert.Contains(t, err.Cause, "authorizer needs the requesting user")
}

func TestASuggestionHasItsOwnField(t *testing.T) {
	scope, _ := compile(celexpr.ClusterWide, `objet.kind`)
	require.Len(t, scope.Diagnostics, 1)
	assert.Equal(t, "object", scope.Diagnostics[0].Suggestion)
}

func TestFieldsThatGitLacksDrawAWarning(t *testing.T) {
	for text, warns := range map[string]bool{
		`object.status.phase`:                                       true,
		`object.?status.hasValue()`:                                 true,
		`object["metadata"]["creationTimestamp"]`:                   true,
		`variables.found.status`:                                    true,
		`variables.all.items[0].status`:                             true,
		`variables.all.items.filter(p, true).all(p, has(p.status))`: true,
		`object.metadata.labels.status`:                             false,
		`variables.parsed.status`:                                   false,
		`[{"status": 1}].all(object, object.status == 1)`:           false,
	} {
		scope, _ := compile(celexpr.ClusterWide, text,
			"found", `resource.Get("v1", "pods", "a", "b")`, "all", `resource.List("v1", "pods", "")`, "parsed", `json.unmarshal("{}")`)
		if assert.Equal(t, warns, len(scope.Diagnostics) > 0, text) && warns {
			assert.Equal(t, diag.ClusterField, scope.Diagnostics[0].Code, text)
		}
	}
}
