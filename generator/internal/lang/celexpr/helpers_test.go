package celexpr_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/lang/celexpr"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

var (
	deployment = map[string]any{
		"apiVersion": "apps/v1", "kind": "Deployment", "spec": map[string]any{"replicas": int64(3)},
		"metadata": map[string]any{"name": "web", "labels": map[string]any{"tier": "front", "app": "web", "zone": "a", "owner": "kim"}},
	}
	owner = &object.Object{ID: object.ID{Kind: object.GeneratingPolicy, Name: "p"}}
	here  = celexpr.Place{Owner: owner, Field: "here"}
)

// stub binds object to the Deployment, and discards what is generated. Package
// policy/cel tests the look-ups.
type stub struct{ celexpr.Cluster }

func (stub) Object() (object.ID, map[string]any)        { return object.IDOf(deployment), deployment }
func (stub) Request() map[string]any                    { return map[string]any{} }
func (stub) NamespaceObject(celexpr.Place) any          { return nil }
func (stub) Taint() redact.Taint                        { return redact.Untainted }
func (stub) Apply(string, map[string]any, string) error { return nil }

// compile takes variables as pairs of a name and an expression.
func compile(dialect celexpr.Dialect, text string, variables ...string) (*celexpr.Scope, *celexpr.Expression) {
	scope := new(celexpr.Compiler).NewScope(dialect)
	for i := 0; i < len(variables); i += 2 {
		scope.Define(variables[i], scope.Compile(variables[i+1], celexpr.Place{Owner: owner, Field: variables[i]}))
	}
	return scope, scope.Compile(text, here)
}

func begin(t *testing.T, dialect celexpr.Dialect, text string, variables ...string) (*celexpr.Evaluation, *celexpr.Expression) {
	t.Helper()
	scope, compiled := compile(dialect, text, variables...)
	require.False(t, scope.Diagnostics.Fails(), "%v", scope.Diagnostics)
	e := scope.Begin(stub{})
	e.Cluster = stub{}
	return e, compiled
}

// evaluate returns an expression's value as JSON.
func evaluate(t *testing.T, dialect celexpr.Dialect, text string, variables ...string) string {
	t.Helper()
	e, compiled := begin(t, dialect, text, variables...)
	value, d := e.Value(compiled)
	require.Nil(t, d)
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

func requireValues(t *testing.T, dialect celexpr.Dialect, rows [][2]string) {
	t.Helper()
	for _, row := range rows {
		t.Run(row[0], func(t *testing.T) { require.JSONEq(t, row[1], evaluate(t, dialect, row[0])) })
	}
}

func requireError(t *testing.T, dialect celexpr.Dialect, text string, variables ...string) (err *diag.Diagnostic, fatal bool) {
	t.Helper()
	e, compiled := begin(t, dialect, text, variables...)
	_, err = e.Value(compiled)
	require.NotNil(t, err, text)
	require.NotEmpty(t, err.Cure, text)
	return err, e.Fatal(err)
}
