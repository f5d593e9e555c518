package generator_test

import (
	"slices"
	"testing"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator"
)

func process(t *testing.T, base generator.Config, text string) (*fn.ResourceList, bool) {
	t.Helper()
	rl, err := fn.ParseResourceList([]byte("kind: ResourceList\n" + text))
	require.NoError(t, err)
	passed, err := generator.Processor(base)(rl)
	require.NoError(t, err)
	return rl, passed
}

const job = "- {apiVersion: batch/v1, kind: Job, metadata: {name: m-}, spec: {a: &a [x], b: *a}}\n"

func TestTheFunctionConfigOverridesTheBase(t *testing.T) {
	name := func(salt, functionConfig string) string {
		rl, passed := process(t, generator.Config{Jobs: generator.JobsConfig{Salt: salt}}, "items:\n"+job+functionConfig)
		require.True(t, passed)
		assert.Contains(t, rl.Items[0].String(), "b: *a")
		return rl.Items[0].GetName()
	}
	assert.NotEqual(t, name("one", ""), name("two", ""))
	assert.Equal(t, name("two", ""), name("one", "functionConfig: {apiVersion: v1, kind: ConfigMap, data: {jobs.salt: two}}"))
}

func TestAFailedRunChangesNoNode(t *testing.T) {
	objects := parse(t, awkward, awkward)
	before := dump(t, objects)
	rl := &fn.ResourceList{}
	for _, o := range objects {
		rl.Items = append(rl.Items, fn.MoveToKubeObject(yaml.NewRNode(o.YNode())))
	}
	items := slices.Clone(rl.Items)
	passed, err := generator.Processor(generator.Config{})(rl)
	require.NoError(t, err)
	assert.False(t, passed)
	assert.Equal(t, items, rl.Items)
	assert.Equal(t, before, dump(t, objects))
}

func TestAnErrorLeavesTheItems(t *testing.T) {
	rl, passed := process(t, generator.Config{}, "items:\n"+job+job)
	assert.False(t, passed)
	assert.Equal(t, "m-", rl.Items[1].GetName())
	assert.Contains(t, rl.Results.Error(), "would both be named")

	rl, passed = process(t, generator.Config{OutputDir: ".."}, "items:\n"+job)
	assert.False(t, passed)
	assert.Contains(t, rl.Results.Error(), "outputDir")
}
