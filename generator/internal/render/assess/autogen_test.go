package assess_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/render/assess"
)

func TestAutogenerates(t *testing.T) {
	const (
		check  = "validate: {pattern: {a: b}}"
		pods   = "match: {any: [{resources: {kinds: [Pod]}}]}, "
		onPods = "{" + pods + check + "}, "
	)
	on := func(resources string) string {
		return "{match: {all: [{resources: {" + resources + "}}]}, " + check + "}"
	}
	for rules, want := range map[string]bool{
		onPods: true,
		"{match: {resources: {kinds: [Pod]}}, " + check + "}":                   true,
		"{" + pods + "validate: {deny: {}}}":                                    true,
		"{" + pods + "validate: {anyPattern: [{a: b}]}}":                        true,
		"{" + pods + "validate: {podSecurity: {level: baseline}}}":              true,
		"{" + pods + "validate: {foreach: [{list: a}]}}":                        true,
		"{" + pods + "validate: {cel: {expressions: [{expression: a}]}}}":       true,
		"{" + pods + "mutate: {patchStrategicMerge: {a: b}}}":                   true,
		"{" + pods + "mutate: {foreach: [{patchStrategicMerge: {a: b}}]}}":      true,
		"{" + pods + "verifyImages: [{imageReferences: [a]}]}":                  true,
		"{" + pods + "generate: {clone: {}, cloneList: {}}, " + check + "}":     true,
		"{" + pods + "exclude: {resources: {namespaces: [a]}}, " + check + "}":  true,
		"{" + pods + "exclude: {resources: {kinds: [Service]}}, " + check + "}": false,
		"{" + pods + "exclude: {any: [{resources: {name: a}}]}, " + check + "}": false,
		"{" + pods + "validate: {manifests: {attestors: []}}}":                  false,
		"{name: autogen-a, " + pods + check + "}":                               false,
		on("kinds: [Pod], namespaces: [a], namespaceSelector: {}, names: []"):   true,
		on("kinds: [Pod], names: [a]"):                                          false,
		on("kinds: [Pod], selector: {}"):                                        false,
		on("kinds: [Pod], annotations: {a: b}"):                                 false,
		on("kinds: [Pod, Service]"):                                             false,
		on("kinds: [Deployment]"):                                               false,
		on("kinds: [v1/Pod]"):                                                   false,
		on("kinds: [v1/Pod]") + ", " + on("kinds: [Deployment]"):                true,
		onPods + on("kinds: [Service, PodTemplate]"):                            true,
		onPods + on("kinds: [Service, Pod/exec]"):                               false,
		onPods + on("kinds: [Service], name: a"):                                false,
		onPods + "{generate: {kind: Secret}}":                                   false,
		onPods + "{mutate: {patchesJson6902: a}}":                               false,
		onPods + "{mutate: {foreach: [{patchesJson6902: a}]}}":                  false,
	} {
		var list []any
		require.NoError(t, yaml.Unmarshal([]byte("["+rules+"]"), &list), rules)
		assert.Equal(t, want, assess.Autogenerates(list), rules)
	}
}
