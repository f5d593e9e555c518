package cli_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

const shopNamespace = "{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n"

// outcome is how a process ended. Its code is -1 after a signal.
type outcome struct {
	code           int
	stdout, stderr string
}

// messages returns stderr with each message on one line.
func (o outcome) messages() string { return strings.ReplaceAll(o.stderr, "\n  ", " ") }

func commandIn(dir, program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = dir, append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return command
}

func outcomeOf(t *testing.T, command *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr strings.Builder
	if command.Stderr = &stderr; command.Stdout == nil {
		command.Stdout = &stdout
	}
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		require.NoError(t, err)
	}
	return outcome{command.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func pregenIn(t *testing.T, dir string, args ...string) outcome {
	t.Helper()
	return outcomeOf(t, commandIn(dir, "pregen", args...))
}

// folderWith makes a folder of files, given by their slash paths.
func folderWith(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		file := filepath.Join(dir, filepath.FromSlash(name))
		require.NoError(t, os.MkdirAll(filepath.Dir(file), 0o755))
		require.NoError(t, os.WriteFile(file, []byte(text), 0o644))
	}
	return dir
}

func folderWithDocuments(t *testing.T, documents ...string) string {
	t.Helper()
	return folderWith(t, map[string]string{"all.yaml": strings.Join(documents, "---\n")})
}

// filesIn returns every file beneath a folder, hidden ones too.
func filesIn(t *testing.T, dir string) map[string]string {
	t.Helper()
	files, folder := map[string]string{}, os.DirFS(dir)
	require.NoError(t, fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(folder, name)
		files[name] = string(text)
		return err
	}))
	return files
}

// clusterPolicy has one rule for a kind. fields are the rule's others, in flow style.
func clusterPolicy(kind, fields string) string {
	return fmt.Sprintf(`apiVersion: kyverno.io/v1
kind: ClusterPolicy
metadata: {name: p, annotations: {config.kubernetes.io/local-config: "true"}}
spec:
  rules:
  - {name: r, match: {any: [{resources: {kinds: [%s]}}]}, %s}
`, kind, fields)
}

// generateConfigMap is a rule's field that makes a ConfigMap in shop, with one value.
func generateConfigMap(name, value string) string {
	return fmt.Sprintf("generate: {apiVersion: v1, kind: ConfigMap, namespace: shop, name: %q, data: {data: {value: %q}}}", name, value)
}

// generatingPolicy makes a ConfigMap in shop, with the value of a CEL expression.
func generatingPolicy(resource, value string) string {
	return fmt.Sprintf(`apiVersion: policies.kyverno.io/v1
kind: GeneratingPolicy
metadata: {name: g, annotations: {config.kubernetes.io/local-config: "true"}}
spec:
  matchConstraints:
    resourceRules: [{apiGroups: [""], apiVersions: [v1], resources: [%s], operations: [CREATE]}]
  variables: [{name: value, expression: %q}]
  generate:
  - expression: |
      generator.Apply("shop", [{"apiVersion": dyn("v1"), "kind": dyn("ConfigMap"),
        "metadata": dyn({"name": "by-cel"}), "data": dyn({"value": variables.value})}])
`, resource, value)
}
