package cel_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

// resourceRule spells one that matches everything, but for the fields given.
func resourceRule(fields string) string {
	for _, key := range []string{"apiGroups", "apiVersions", "operations", "resources"} {
		if !strings.Contains(fields, key+":") {
			fields = fmt.Sprintf(`%s: ["*"], %s`, key, fields)
		}
	}
	return "{" + fields + "}"
}

func constraints(rule, more string) string {
	return fmt.Sprintf("matchConstraints: {resourceRules: [%s], %s}", resourceRule(rule), more)
}

func TestMatchConstraints(t *testing.T) {
	const all = "shop base web dns db tls deny-all- view"
	for _, row := range []struct {
		rule, more string
		namespaced bool
		matched    string
	}{
		{matched: all},
		{rule: `resources: ["*/*"]`, more: `objectSelector: {}, matchPolicy: Exact`, matched: all},
		{rule: `apiGroups: [""]`, matched: "shop base db tls"},
		{rule: `resources: [networkpolicies, "deployments/*"]`, matched: "web dns deny-all-"},
		{rule: `resources: [deployments/scale, deployment]`},
		{rule: `apiVersions: [v1beta1]`},
		{rule: `operations: [UPDATE, DELETE]`},
		{rule: `scope: Cluster`, matched: "shop base view"},
		{rule: `scope: Namespaced`, matched: "web dns db tls deny-all-"},
		{rule: `resourceNames: [web, d]`, matched: "web deny-all-"},
		{more: `excludeResourceRules: [` + resourceRule(`scope: Namespaced`) + `, ` + resourceRule(`resourceNames: [base]`) + `]`, matched: "shop view"},
		{more: `excludeResourceRules: [` + resourceRule(`operations: [UPDATE]`) + `, {resources: [secrets]}]`, matched: all},
		{more: `objectSelector: {matchLabels: {tier: front}}`, matched: "web"},
		{more: `namespaceSelector: {matchLabels: {team: red}}`, matched: "shop web view"},
		{more: `namespaceSelector: {matchExpressions: [{key: team, operator: DoesNotExist}]}`, matched: "base dns db tls deny-all- view"},
		{more: `namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: lost}}`, matched: "deny-all- view"},
		{namespaced: true, matched: "shop web"},
	} {
		t.Run(row.rule+row.more, func(t *testing.T) {
			spell := clusterPolicy
			if row.namespaced {
				spell = namespacedPolicy
			}
			w := compile(t, spell(constraints(row.rule, row.more), makeNothing))
			var matched []string
			for _, trigger := range w.triggers {
				outcome := w.apply(t, trigger.ID.String())
				if outcome.Status == policy.Unmatched {
					assert.NotEmpty(t, outcome.Reasons)
					continue
				}
				matched = append(matched, trigger.Object.DisplayID().Name)
				assert.Contains(t, w.cluster.Triggers(w.Info().Filters, false), trigger, "the filters cover every match")
			}
			assert.Equal(t, row.matched, strings.Join(matched, " "))
		})
	}
}

func TestFiltersAreNarrow(t *testing.T) {
	for _, text := range []string{
		clusterPolicy(constraints(`resources: [deployments], resourceNames: [web]`, ""), makeNothing),
		clusterPolicy(constraints(`resources: [deployments]`, `objectSelector: {matchLabels: {tier: front}}`), makeNothing),
		clusterPolicy(constraints(`resources: [deployments]`, `namespaceSelector: {matchLabels: {team: red}}`), makeNothing),
		namespacedPolicy(constraints(`resources: [deployments]`, ""), makeNothing),
	} {
		w := compile(t, text)
		assert.Len(t, w.cluster.Triggers(w.Info().Filters, false), 1, text)
	}
}

func TestReasons(t *testing.T) {
	for spec, wanted := range map[string]string{
		constraints(`apiVersions: [v2]`, ""):                               `spec.matchConstraints.resourceRules[0].apiVersions is ["v2"], and the trigger has "v1"`,
		constraints(`resourceNames: [api]`, ""):                            `spec.matchConstraints.resourceRules[0].resourceNames is ["api"], and the trigger has "web"`,
		constraints(``, `excludeResourceRules: [`+resourceRule("")+`]`):    `it is excluded: spec.matchConstraints.excludeResourceRules[0] is {"apiGroups":["*"],"apiVersions":["*"],"operations":["*"],"resources":["*"]}`,
		constraints(``, `objectSelector: {matchLabels: {tier: back}}`):     `spec.matchConstraints.objectSelector wants tier=back, and the trigger has tier="front"`,
		constraints(``, `namespaceSelector: {matchLabels: {zone: north}}`): `spec.matchConstraints.namespaceSelector wants zone=north, and Namespace "shop" has no label zone`,
		anything + "\n" + conditions(`object.spec.replicas > 5 || has(object.metadata.labels.big)`): `match condition "c0" (spec.matchConditions[0]) is false: ` +
			`object.spec.replicas > 5 || has(object.metadata.labels.big), where object.spec.replicas is 3, object.metadata.labels.big is not set`,
	} {
		w := compile(t, clusterPolicy(spec, makeNothing))
		assert.Equal(t, wanted, reasons(w.apply(t, web)))

		request := w.request(t, web)
		request.Explain = false
		assert.Empty(t, w.Apply(request).Reasons)
	}
}

func TestAMissingNamespaceDrawsAWarning(t *testing.T) {
	for _, spec := range []string{
		constraints(``, `namespaceSelector: {matchExpressions: [{key: team, operator: DoesNotExist}]}`),
		anything + "\n" + conditions(`namespaceObject.metadata.labels == {"kubernetes.io/metadata.name": namespaceObject.metadata.name}`),
	} {
		outcome := compile(t, clusterPolicy(spec, makeNothing)).apply(t, "NetworkPolicy/lost/")
		assert.Equal(t, policy.Applied, outcome.Status)
		require.Len(t, outcome.Diagnostics, 1)
		assert.Equal(t, diag.NamespaceLabels, outcome.Diagnostics[0].Code)
	}
}
