package explain

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/render"
)

const goldPolicy = `apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: %s}
spec:
  rules:
  - name: limits
    match: {any: [{resources: {kinds: [Namespace], selector: {matchLabels: {tier: gold}}}}]}
    preconditions: {all: [{key: "{{ length(request.object.metadata.name) }}", operator: GreaterThan, value: 7}]}
    generate: {apiVersion: v1, kind: ConfigMap, name: %[1]s, namespace: "{{request.object.metadata.name}}", data: {data: {a: b}}}
`

func platform(policies, namespaces int) []string {
	var documents []string
	for i := range policies {
		documents = append(documents, fmt.Sprintf(goldPolicy, fmt.Sprint("policy-", i)))
	}
	for i := range namespaces {
		documents = append(documents,
			fmt.Sprintf("{apiVersion: v1, kind: Namespace, metadata: {name: team-%d, labels: {tier: %s}}}\n", i, []string{"gold", "free"}[i%2]),
			fmt.Sprintf("{apiVersion: batch/v1, kind: Job, metadata: {generateName: seed-, namespace: team-%d}}\n", i))
	}
	return documents
}

func explained(t *testing.T, documents []string) *Explanation {
	t.Helper()
	loader := &load.Loader{Stdin: strings.NewReader("---\n" + strings.Join(documents, "---\n"))}
	files, errs := loader.ReadItems([]string{load.Stdin})
	require.Empty(t, errs)
	in, _ := loader.FromFiles(files, false)
	in.Explain = true
	e := New(render.Render(in), "", nil)
	require.False(t, e.RenderFails)
	return e
}

func TestManyNamespacesFitAScreen(t *testing.T) {
	e := explained(t, platform(1, 1000))
	text := e.Text(false)
	assert.Less(t, strings.Count(text, "\n"), 30, text)
	for _, count := range []string{"likewise 449 more", "likewise 49 more", "likewise 499 more", "999 more: Job/", "--rule NAME"} {
		assert.Contains(t, text, count)
	}
	assert.Len(t, e.Rules[0].Triggers, 1000)

	require.NoError(t, e.Narrow([]string{"limits"}, nil))
	text = e.Text(false)
	assert.Equal(t, 1000, strings.Count(text, " Namespace/team-"))
	assert.NotContains(t, text, "likewise")
}

func TestCopiesOfAPolicyAreCounted(t *testing.T) {
	text := explained(t, platform(200, 2)).Text(false)
	assert.Less(t, strings.Count(text, "\n"), 30, text)
	assert.Contains(t, text, "199 more: ClusterPolicy/")
}

func TestOrderOfDocumentsShowsOnlyInLines(t *testing.T) {
	withoutLines := func(documents []string) []string {
		text, err := json.MarshalIndent(explained(t, documents).Report, "", "")
		require.NoError(t, err)
		return slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return strings.HasPrefix(line, `"line"`) })
	}
	documents := platform(3, 120)
	want := withoutLines(documents)
	slices.Reverse(documents)
	assert.Equal(t, want, withoutLines(documents))
}
