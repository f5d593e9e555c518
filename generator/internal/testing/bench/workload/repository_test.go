package workload_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/cli"
	"github.com/pregen-dev/pregen/generator/internal/testing/bench/workload"
)

func TestRepositoryDoesItsWork(t *testing.T) {
	for _, r := range []workload.Repository{{Apps: 3, Config: true}, {Apps: 3}} {
		t.Run(fmt.Sprintf("%+v", r), func(t *testing.T) {
			dir := t.TempDir()
			require.NoError(t, r.Write(dir))
			var stdout, stderr strings.Builder
			require.Zero(t, cli.Run([]string{"render", dir, "--strict"}, strings.NewReader(""), &stdout, &stderr), stderr.String())

			assert.Contains(t, stderr.String(), "6 generated, 3 named")
			assert.Equal(t, !r.Config, strings.Contains(stderr.String(), "no config"))
			assert.Equal(t, r.Apps, strings.Count(stdout.String(), "replicas: 3"), "the overlays' patches")
			require.Len(t, r.Overlays(), r.Apps)
			for app, overlay := range r.Overlays() {
				assert.FileExists(t, filepath.Join(dir, overlay, "kustomization.yaml"))
				for _, format := range []string{"trigger: Namespace/app-%d\n", "/app-%d/web\n", "image: example.com/app-%d:v2\n"} {
					assert.Contains(t, stdout.String(), fmt.Sprintf(format, app))
				}
			}
		})
	}
}
