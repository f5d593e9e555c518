package revision

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// repository is a git repository, known by its work tree.
type repository struct{ workTree string }

// discover finds the repository that a path lies in.
func discover(ctx context.Context, path string) (repository, *diag.Diagnostic) {
	const orFolder = "give --base a folder that holds the earlier state"
	dir, err := nearestFolder(path)
	if err != nil {
		return repository{}, diag.From(err)
	}
	top, err := repository{dir}.line(ctx, "rev-parse", "--show-toplevel")
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return repository{}, diag.Errorf("git is not on PATH").Curef("install git, or %s", orFolder)
	case says(err, "dubious ownership"), says(err, "unsafe repository"):
		return repository{}, diag.Errorf("git does not trust the repository of %s, because another user owns it", path).
			Curef("if you trust it, run: git config --global --add safe.directory %s", shellescape.Quote(nearestWorkTree(dir)))
	case says(err, "not a git repository"), says(err, "must be run in a work tree"), err == nil && top == "":
		return repository{}, diag.Errorf("%s is not in the work tree of a git repository", path).Curef(orFolder)
	case err == nil:
		top, err = filepath.EvalSymlinks(top)
	}
	if err != nil {
		return repository{}, gitFailed(err)
	}
	return repository{top}, nil
}

// nearestFolder returns the real path of the folder that path is, or else of its nearest parent that exists.
func nearestFolder(path string) (string, error) {
	dir, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	for dir != filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && info.IsDir() {
			break
		}
		dir = filepath.Dir(dir)
	}
	return filepath.EvalSymlinks(dir)
}

// nearestWorkTree finds the root that git refuses to name.
func nearestWorkTree(start string) string {
	for dir := start; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if hasGit(dir) {
			return dir
		}
	}
	return start
}

func hasGit(dir string) bool {
	_, err := os.Lstat(filepath.Join(dir, ".git"))
	return err == nil
}

// locating has the variables by which git points a hook at its repository. Here the path alone decides.
var locating = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE", "GIT_CONFIG"}

// command prepares a git that only reads.
func (r repository) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat([]string{"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull}, args)...)
	cmd.Dir, cmd.WaitDelay = r.workTree, time.Second
	cmd.Env = slices.DeleteFunc(cmd.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(locating, name)
	})
	// A git too old for GIT_NO_LAZY_FETCH is left with no protocol to fetch by.
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_FLUSH=0", "LC_ALL=C")
	return cmd
}

// output runs git with a text on its standard input, and returns what it printed.
func (r repository) output(ctx context.Context, input string, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	cmd := r.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	if err := cmd.Run(); err != nil {
		return "", &gitError{args[0], stderr.String(), err}
	}
	return stdout.String(), nil
}

// line runs a git that prints one line.
func (r repository) line(ctx context.Context, args ...string) (string, error) {
	text, err := r.output(ctx, "", args...)
	return strings.TrimSuffix(text, "\n"), err
}

// records splits what git prints under -z.
func records(text string) []string {
	fields := strings.Split(text, "\x00")
	return fields[:len(fields)-1]
}

// gitError is a git that failed, with its own words.
type gitError struct {
	command, stderr string
	err             error
}

func (e *gitError) Error() string {
	if text := strings.TrimSpace(e.stderr); text != "" {
		return fmt.Sprintf("git %s failed: %s", e.command, text[strings.LastIndex(text, "\n")+1:])
	}
	return fmt.Sprintf("git %s failed: %v", e.command, e.err)
}

func (e *gitError) Unwrap() error { return e.err }

// says reports whether git failed with certain words. Its exit code is the same for most failures.
func says(err error, words string) bool {
	failure, is := errors.AsType[*gitError](err)
	return is && strings.Contains(failure.stderr, words)
}

func gitFailed(err error) *diag.Diagnostic {
	return diag.Errorf("%v", err).Curef("check the repository with git status and git fsck")
}
