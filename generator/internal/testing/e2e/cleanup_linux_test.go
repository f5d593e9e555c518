//go:build e2e

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// processesIn lists the command lines of the processes that work in a folder.
func processesIn(t require.TestingT, dir string) []string {
	links, err := filepath.Glob("/proc/[0-9]*/cwd")
	require.NoError(t, err)
	var found []string
	for _, link := range links {
		// A process may exit between these calls, which is the same as not finding it.
		if cwd, _ := os.Readlink(link); cwd == dir {
			line, _ := os.ReadFile(filepath.Join(filepath.Dir(link), "cmdline"))
			found = append(found, string(line))
		}
	}
	return found
}

func TestMissingHostFailsWithItsInstallCommandAndStopsTheOthers(t *testing.T) {
	etcd, err := exec.LookPath("etcd")
	require.NoError(t, err, "install it with: make tools")
	bin, dir := t.TempDir(), t.TempDir()
	require.NoError(t, os.Symlink(etcd, filepath.Join(bin, "etcd")))
	t.Setenv("PATH", bin)

	_, err = startControlPlane(dir)
	assert.EqualError(t, err, "kube-apiserver is not on PATH; install it with: make tools")
	assert.FileExists(t, filepath.Join(dir, "etcd.log"))
	assert.Empty(t, processesIn(t, dir))
	assert.ErrorContains(t, command(dir, "podman").Run(), "apt-get install podman")
}

func TestKilledTestsLeaveNoServer(t *testing.T) {
	if dir := os.Getenv(doomedEnv); dir != "" {
		_, err := startControlPlane(dir)
		require.NoError(t, err)
		fmt.Println(len(processesIn(t, dir)), "servers running")
		require.NoError(t, syscall.Kill(os.Getpid(), syscall.SIGKILL))
	}

	self, err := os.Executable()
	require.NoError(t, err)
	w := newWorkspace(t, nil)
	w.env = []string{doomedEnv + "=" + w.path("cluster")}
	r := w.try(self, "-test.run=^"+t.Name()+"$")
	require.Equal(t, "3 servers running", strings.TrimSpace(r.stdout), r.stderr)
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		assert.Empty(t, processesIn(t, w.path("cluster")))
	}, patience, 50*time.Millisecond)
}
