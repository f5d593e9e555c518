//go:build unix

package build_test

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/testing/bench/workload"
)

// BenchmarkReuse loads 200 apps with no Reuse, then as the first side, and then with one file changed as the second.
func BenchmarkReuse(b *testing.B) {
	for _, config := range []bool{true, false} {
		b.Run(fmt.Sprint("config=", config), func(b *testing.B) {
			first, second := b.TempDir(), b.TempDir()
			for _, dir := range []string{first, second} {
				require.NoError(b, workload.Repository{Apps: 200, Config: config}.Write(dir))
			}
			changed := "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 4}\n"
			require.NoError(b, os.WriteFile(filepath.Join(second, "apps/app-7/prod/replicas.yaml"), []byte(changed), 0o644))
			// The first build of a process loads kustomize's schema.
			timeLoad(b, first, nil)

			spent := map[string]time.Duration{}
			for b.Loop() {
				reuse := new(build.Reuse)
				spent["alone"] += timeLoad(b, first, nil)
				spent["first"] += timeLoad(b, first, reuse)
				spent["second"] += timeLoad(b, second, reuse)
			}
			for side, total := range spent {
				b.ReportMetric(float64(total.Milliseconds())/float64(b.N), side+"-cpu-ms")
			}
		})
	}
}

// timeLoad returns the CPU time that it takes to build a repository's cluster.
func timeLoad(b *testing.B, dir string, reuse *build.Reuse) time.Duration {
	b.Chdir(dir)
	start := cpuTime(b)
	loader := &load.Loader{FS: load.OS{}, Build: build.Options{Reuse: reuse}}
	r, errs := loader.OpenRepository(loader.AsRepository("."))
	require.Empty(b, errs)
	require.Len(b, r.Build(r.Config().Clusters[0]).Apps, 202)
	return cpuTime(b) - start
}

func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
