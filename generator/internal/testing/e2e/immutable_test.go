//go:build e2e

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/compare/immutable"
	model "github.com/pregen-dev/pregen/generator/internal/object"
)

// An immutableKind is an entry of testdata/immutable.yaml, which describes it.
type immutableKind struct {
	Base  map[string]any
	Cases []struct {
		Fields            []string
		Given, Before     map[string]any
		Refused, Accepted []map[string]any
	}
}

// An immutableUpdate is one object's two values. The server should refuse it if it has fields.
type immutableUpdate struct {
	name, about   string
	before, after map[string]any
	fields        []string
}

func immutableKinds(t *testing.T) []immutableKind {
	text, err := os.ReadFile("testdata/immutable.yaml")
	require.NoError(t, err)
	var kinds []immutableKind
	require.NoError(t, yaml.UnmarshalStrict(text, &kinds))
	return kinds
}

func mergedOver(base, patch map[string]any) map[string]any {
	merged := maps.Clone(base)
	for key, value := range patch {
		if under, over := model.Map(base, key), model.Map(value); under != nil && over != nil {
			value = mergedOver(under, over)
		}
		merged[key] = value
	}
	return merged
}

// immutableUpdates gives each update an object of its own. round keeps appliers apart, in names and addresses.
func immutableUpdates(t *testing.T, round int) []immutableUpdate {
	var updates []immutableUpdate
	for _, kind := range immutableKinds(t) {
		for _, c := range kind.Cases {
			for i, after := range slices.Concat(c.Refused, c.Accepted) {
				name := fmt.Sprintf("r%dn%dx", round, len(updates))
				fill := strings.NewReplacer("NAME", name, "ROUND", fmt.Sprint(round))
				build := func(patch map[string]any) map[string]any {
					value := map[string]any{"metadata": map[string]any{"name": name}}
					for _, layer := range []map[string]any{kind.Base, c.Given, patch} {
						value = mergedOver(value, layer)
					}
					return model.Map(model.MapScalars(value, func(scalar any) any {
						switch s := scalar.(type) {
						case string:
							return fill.Replace(s)
						case float64:
							return model.Number(s)
						}
						return scalar
					}))
				}
				u := immutableUpdate{name: name, before: build(c.Before), after: build(after)}
				u.about = fmt.Sprintf("%s %s %v: %v to %v", name, kind.Base["kind"], c.Fields, c.Before, after)
				if i < len(c.Refused) {
					u.fields = c.Fields
				}
				updates = append(updates, u)
			}
		}
	}
	return updates
}

func TestImmutableEveryRowHasACase(t *testing.T) {
	proved := map[model.Kind][]string{}
	for _, kind := range immutableKinds(t) {
		for _, c := range kind.Cases {
			// A refusal for two fields proves neither.
			if len(c.Fields) == 1 && len(c.Refused) > 0 && len(c.Accepted) > 0 {
				id := model.IDOf(kind.Base)
				proved[id.Kind] = append(proved[id.Kind], c.Fields[0])
			}
		}
	}
	for kind, fields := range immutable.Fields() {
		for _, f := range fields {
			assert.Contains(t, proved[kind], f.Path, "%s: add a refused and an accepted update to testdata/immutable.yaml", kind)
		}
	}
}

func TestImmutableCheckFlagsWhatIsRefused(t *testing.T) {
	for _, u := range immutableUpdates(t, 0) {
		var flagged []string
		for _, f := range immutable.Check(model.IDOf(u.before).Kind, u.before, u.after) {
			flagged = append(flagged, f.Path)
		}
		assert.Equal(t, u.fields, flagged, u.about)
	}
}

func TestImmutableServerRefusesWhatIsFlagged(t *testing.T) {
	// The cases leave classes, quotas and CRDs behind, which the shared cluster's tests should not meet.
	plane, err := startControlPlane(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(plane.stop)
	api, err := plane.client()
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		return api.get("/api/v1/namespaces/default/serviceaccounts/default", nil) == nil
	}, patience, 100*time.Millisecond, "Pods need their account")
	_, refusals := applyAll(t, plane, []map[string]any{{
		"apiVersion": "storage.k8s.io/v1", "kind": "StorageClass", "metadata": map[string]any{"name": "expandable"},
		"provisioner": "example.com/a", "allowVolumeExpansion": true,
	}})
	require.Empty(t, refusals)

	// Flux and Argo CD force conflicts. The other flags spare kubectl the server's schemas, which are slow to read.
	for round, flags := range [][]string{
		{"--server-side=false", "--openapi-patch=false", "--validate=false"},
		{"--server-side=true", "--force-conflicts"},
	} {
		t.Run(flags[0], func(t *testing.T) {
			t.Parallel()
			updates := immutableUpdates(t, round)
			var befores, afters []map[string]any
			for _, u := range updates {
				befores, afters = append(befores, u.before), append(afters, u.after)
			}
			// Each new value can be created, so only the update can be at fault.
			_, refusals := applyAll(t, plane, afters, append(flags, "--dry-run=server")...)
			require.Empty(t, refusals)
			_, refusals = applyAll(t, plane, befores, flags...)
			require.Empty(t, refusals)
			for _, before := range befores {
				settleForUpdate(t, api, before)
			}

			applied, refusals := applyAll(t, plane, afters, flags...)
			for _, u := range updates {
				var said []string
				for line := range strings.Lines(refusals) {
					if strings.Contains(line, u.name) && strings.Contains(line, " is invalid") {
						said = append(said, line)
					}
				}
				assert.Equal(t, u.fields == nil, strings.Contains(applied, u.name), "accepted: %s\n%s", u.about, said)
				assert.Equal(t, u.fields != nil, said != nil, "invalid: %s", u.about)
			}
		})
	}
}

// applyAll applies objects with one kubectl, which goes on after a refusal. It returns the names applied, and the errors.
func applyAll(t *testing.T, plane *controlPlane, values []map[string]any, flags ...string) (applied, refusals string) {
	// kubectl would validate a List itself, and ask for fields that the server fills in.
	var stream, stderr bytes.Buffer
	for _, value := range values {
		require.NoError(t, json.NewEncoder(&stream).Encode(value))
	}
	cmd := command(t.TempDir(), "kubectl", append([]string{"apply", "--kubeconfig=" + plane.kubeconfig(), "--filename=-", "--output=name"}, flags...)...)
	cmd.Stdin, cmd.Stderr = &stream, &stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Sprintf("%v\n%s", err, &stderr)
	}
	return string(out), ""
}

// settleForUpdate brings an object to the state that it would have in a cluster that uses it.
func settleForUpdate(t *testing.T, api *apiClient, value map[string]any) {
	id := model.IDOf(value)
	switch id.Kind.Name {
	case "PersistentVolumeClaim":
		status := fmt.Sprintf(`{"status": {"phase": "Bound", "capacity": {"storage": %q}}}`, model.String(value, "spec", "resources", "requests", "storage"))
		require.NoError(t, api.send(http.MethodPatch, "/api/v1/namespaces/default/persistentvolumeclaims/"+id.Name+"/status", status, nil))
	case "CustomResourceDefinition":
		require.Eventually(t, func() bool {
			var crd map[string]any
			err := api.get("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/"+id.Name, &crd)
			return err == nil && slices.ContainsFunc(model.List(crd, "status", "conditions"), func(condition any) bool {
				return model.String(condition, "type") == "Established" && model.String(condition, "status") == "True"
			})
		}, patience, 50*time.Millisecond)
	}
}
