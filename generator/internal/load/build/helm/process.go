package helm

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
)

// process is one run of helm, in a temporary folder of its own.
type process struct {
	args    []string
	files   []file
	timeout time.Duration
	// pulls is set for helm pull. It gets the user's registry logins, and its output is the archive that it leaves.
	pulls bool
}

// run returns helm's output, or else what helm says is wrong, or else why it did not get that far.
func (p process) run() (output []byte, message string, failed *diag.Diagnostic) {
	program, err := exec.LookPath("helm")
	if err != nil {
		return nil, "", diag.Errorf("is a chart, and helm is not on PATH").Curef("install Helm 3 or 4")
	}
	dir, err := os.MkdirTemp("", "pregen-helm-")
	if err != nil {
		return nil, "", noTemporaryFolder(err)
	}
	defer os.RemoveAll(dir)
	if dir, err = filepath.Abs(dir); err != nil {
		return nil, "", noTemporaryFolder(err)
	}
	for _, f := range p.files {
		if err := os.WriteFile(filepath.Join(dir, f.name), f.data, 0o600); err != nil {
			return nil, "", noTemporaryFolder(err)
		}
	}
	output, stderr, err := build.Program{
		Command: append([]string{program}, p.args...), Dir: dir, Env: p.environment(dir), Timeout: p.timeout, Started: limitMemory,
	}.Output()
	if _, exited := errors.AsType[*exec.ExitError](err); exited {
		return nil, cmp.Or(errorIn(strings.ReplaceAll(stderr, dir+string(filepath.Separator), "")), err.Error()), nil
	}
	if err == nil && p.pulls {
		output, err = readPulled(dir)
	}
	if err != nil {
		return nil, "", diag.Errorf("helm failed: %v", build.Cause(err)).Curef("run helm %s on the chart to see why", p.args[0])
	}
	return output, "", nil
}

func noTemporaryFolder(err error) *diag.Diagnostic {
	return diag.Errorf("cannot be copied for helm: %v", build.Cause(err)).Curef("set TMPDIR to a folder that can be written")
}

// environment hides the user's clusters, plugins, repositories and time zone.
// The rest stays, since helm may be a version manager's script.
func (p process) environment(dir string) []string {
	logins := []string{"HELM_CONFIG_HOME", "HELM_REGISTRY_CONFIG"}
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		key, _, _ := strings.Cut(entry, "=")
		return (strings.HasPrefix(key, "HELM_") || strings.HasPrefix(key, "KUBE")) && (!p.pulls || !slices.Contains(logins, key))
	})
	private := []string{"KUBECONFIG", "HELM_PLUGINS", "HELM_DATA_HOME", "HELM_CACHE_HOME", "HELM_REPOSITORY_CONFIG"}
	if !p.pulls {
		private = append(append(private, logins...), "DOCKER_CONFIG")
	}
	for _, key := range private {
		env = append(env, key+"="+filepath.Join(dir, strings.ToLower(key)))
	}
	return append(env, "HELM_NO_PLUGINS=1", "TZ=UTC", "TMPDIR="+dir)
}

// errorIn returns helm's error without the warnings before it and the advice after it.
func errorIn(stderr string) string {
	_, message, found := strings.Cut("\n"+stderr, "\nError: ")
	switch {
	case found:
		message, _, _ = strings.Cut(message, "\nUse --debug flag")
	case strings.Contains(stderr, "out of memory") || strings.Contains(stderr, "cannot allocate memory"):
		message = "it ran out of memory"
	case strings.Contains(stderr, "\ngoroutine "):
		message = "it crashed"
	default:
		message = stderr
	}
	return strings.TrimSpace(message)
}
