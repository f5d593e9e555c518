//go:build e2e

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

var (
	repoRoot string
	// scratch holds what outlives one test: the binary, the cluster and the images.
	scratch string
	// teardowns run in reverse order after the last test.
	teardowns []func() error
)

// doomedEnv marks a copy of the tests that is started in order to be killed. It inherits the set-up.
const doomedEnv = "PREGEN_E2E_DOOMED"

func TestMain(m *testing.M) {
	if os.Getenv(doomedEnv) != "" {
		os.Exit(m.Run())
	}
	code := 1
	err := setUp()
	if err == nil {
		code = m.Run()
	}
	for _, teardown := range slices.Backward(teardowns) {
		err = errors.Join(err, teardown())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

// setUp builds pregen, puts it on PATH, and hides the user's own settings and clusters from every program run.
func setUp() (err error) {
	if repoRoot, err = filepath.Abs("../../../.."); err != nil {
		return err
	}
	if scratch, err = os.MkdirTemp("", "pregen-"); err != nil {
		return err
	}
	teardowns = append(teardowns, func() error { return os.RemoveAll(scratch) })

	bin := filepath.Join(scratch, "bin")
	if out, err := command(repoRoot, "go", "build", "-o", filepath.Join(bin, "pregen"), ".").CombinedOutput(); err != nil {
		return fmt.Errorf("building pregen: %w\n%s", err, out)
	}

	// Go finds these through HOME, which is about to change.
	out, err := command(repoRoot, "go", "env", "-json", "GOCACHE", "GOMODCACHE", "GOPATH", "GOENV").Output()
	if err != nil {
		return err
	}
	env := map[string]string{
		"PATH":                bin + ":" + filepath.Join(repoRoot, ".tools", "bin") + ":" + os.Getenv("PATH"),
		"HOME":                scratch,
		"KUBECONFIG":          filepath.Join(scratch, "no-cluster"),
		"KPT_CACHE_DIR":       filepath.Join(scratch, "kpt"),
		"GIT_CONFIG_GLOBAL":   filepath.Join(scratch, "gitconfig"),
		"GIT_CONFIG_NOSYSTEM": "1",
	}
	if err := json.Unmarshal(out, &env); err != nil {
		return err
	}
	for key, value := range env {
		if err := os.Setenv(key, value); err != nil {
			return err
		}
	}
	return errors.Join(
		// With a dangling context a client fails; with none it would try localhost:8080.
		os.WriteFile(env["KUBECONFIG"], []byte("apiVersion: v1\nkind: Config\ncurrent-context: none\n"), 0o600),
		os.WriteFile(env["GIT_CONFIG_GLOBAL"], []byte("[user]\nname = e2e\nemail = e2e@example.com\n"), 0o600),
	)
}

// command prepares a program that cannot outlive the tests. If it is missing, running it says how to install it.
func command(dir, name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = dir
	cmd.SysProcAttr = dieWithParent()
	if errors.Is(cmd.Err, exec.ErrNotFound) {
		cure := "make tools"
		if slices.Contains([]string{"podman", "runc", "git", "make"}, name) {
			cure = "sudo apt-get install " + name
		}
		cmd.Err = fmt.Errorf("%s is not on PATH; install it with: %s", name, cure)
	}
	return cmd
}
