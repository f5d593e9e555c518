package classic

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

func TestTopics(t *testing.T) {
	rule := "name: r, " + onDeployments + ", " + makesOut
	for name, tc := range map[string]struct {
		policy     string
		topic      diag.Topic
		suggestion string
	}{
		"a ConfigMap":            {withValue(gone, "{{ x }}"), diag.MissingSource, ""},
		"an API object":          {withValue(`{name: x, apiCall: {urlPath: /api/v1/namespaces/gone}}`, "{{ x }}"), diag.MissingSource, ""},
		"a GlobalContextEntry":   {withValue(`{name: x, globalReference: {name: gone}}`, "{{ x }}"), diag.MissingSource, ""},
		"a clone source":         {clusterPolicy(onDeployments, `generate: {`+out+`, clone: {namespace: base, name: gone}}`), diag.MissingSource, ""},
		"a precondition's input": {policyOf("", rule+`, context: [`+gone+`], preconditions: [{key: "{{ x }}", operator: Equals, value: a}]`), diag.MissingSource, ""},
		"the clock":              {withValue("", "{{ time_now() }}"), diag.ClusterOnly, ""},
		"a field of the server":  {withValue("", "{{ request.object.status || '' }}"), diag.ClusterOnly, ""},
		"a key of a rule":        {policyOf("", rule+", contxt: []"), diag.UnknownKey, "context"},
		"a key of an action":     {clusterPolicy("genrate: {}"), diag.UnknownKey, "generate"},
		"a key of a policy":      {policyOf("applyRule: One,", rule), diag.UnknownKey, "applyRules"},
		"a function":             {withValue("", "{{ to_uper('a') }}"), 0, "to_upper"},
		"a key of the trigger":   {withValue("", "{{ request.object.nope }}"), 0, ""},
	} {
		t.Run(name, func(t *testing.T) {
			w := load(t, shop, tc.policy)
			diagnostics := w.diagnostics
			if !diagnostics.Fails() {
				diagnostics = slices.Concat(diagnostics, w.apply(t, "web").Diagnostics)
			}
			require.Len(t, diagnostics, 1)
			assert.Equal(t, tc.topic, diagnostics[0].Topic)
			assert.Equal(t, tc.suggestion, diagnostics[0].Suggestion)
			assert.Equal(t, "p", diagnostics[0].Place.Object.Name)
			assert.NotEmpty(t, diagnostics[0].Cure)
		})
	}
}

func TestALimitMarksTheRequest(t *testing.T) {
	w := load(t, shop, withValue(`{name: x, variable: {value: 'a\{{ x }}'}}`, "-{{ x }}"))
	request := &policy.Request{Trigger: w.named(t, "web"), Cluster: w.cluster}
	assert.Equal(t, policy.Failed, w.rules[0].Apply(request).Status)
	assert.True(t, request.PassedLimit)
}
