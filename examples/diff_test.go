package examples_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// testTheManualsComment makes the change that docs/diff.md describes.
func testTheManualsComment(t *testing.T, binary string) {
	e := example{name: "flux-repository"}
	dir := e.copy(t)
	for file, edit := range map[string][2]string{
		"apps/shop/prod/kustomization.yaml": {"newTag: v1", "newTag: v2"},
		"apps/blog/blog.yaml":               {"app: web", "app: blog"},
		"platform/policy.yaml":              {`pods: "20"`, `pods: "30"`},
	} {
		name := filepath.Join(dir, file)
		require.NoError(t, os.WriteFile(name, []byte(strings.ReplaceAll(read(t, name), edit[0], edit[1])), 0o600))
	}
	comment := run(t, "", binary, "diff", "--base", e.path(""), dir, "--format", "markdown")
	quoted := "> " + strings.ReplaceAll(strings.TrimSpace(strings.TrimPrefix(comment, "<!-- pregen diff -->")), "\n", "\n> ") + "\n"
	assert.Contains(t, read(t, "docs/diff.md"), strings.ReplaceAll(quoted, "> \n", ">\n"))
}

func testTheTenantPoliciesAreEqual(t *testing.T, binary string) {
	const args = "diff --base examples/tenants-clusterpolicy examples/tenants-generatingpolicy --generated-only --fail-on any"
	assert.Contains(t, read(t, "docs/diff.md"), "pregen "+args+"\n")
	assert.Empty(t, run(t, "", binary, strings.Fields(args)...))
}
