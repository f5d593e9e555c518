// Package revision copies a git revision to a temporary folder, for pregen diff.
//
// It runs the git on PATH, and only to read: the working tree, the index and .git stay as they are.
// No hook, filter or file system monitor runs, and nothing is fetched.
// A clean working tree and the copy of its HEAD hold the same bytes, whatever git converts on checkout.
package revision

import (
	"context"
	"os"
	"path/filepath"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// Checkout is a temporary copy of a revision.
type Checkout struct {
	// WorkTree is the root of the user's work tree, and Dir that of the copy. Both are real paths with the same last part.
	WorkTree, Dir string
	// Commit is the full id of the commit.
	Commit string
}

// Resolves reports whether rev names a commit in the repository that path lies in.
func Resolves(path, rev string) bool {
	ctx := context.Background()
	repo, problem := discover(ctx, path)
	if problem == nil {
		_, problem = repo.resolve(ctx, rev)
	}
	return problem == nil
}

// Open copies a revision of the repository that path lies in. The path need not exist.
// A... and A...HEAD name the merge base of A and HEAD. The caller removes the copy.
func Open(ctx context.Context, path, rev string) (*Checkout, *diag.Diagnostic) {
	checkout, problem := open(ctx, path, rev)
	// A git that was stopped fails in ways that would mislead.
	if problem != nil && ctx.Err() != nil {
		return nil, diag.Errorf("reading the revision %s was stopped: %v", rev, context.Cause(ctx))
	}
	return checkout, problem
}

func open(ctx context.Context, path, rev string) (*Checkout, *diag.Diagnostic) {
	repo, problem := discover(ctx, path)
	if problem != nil {
		return nil, problem
	}
	commit, problem := repo.resolve(ctx, rev)
	if problem != nil {
		return nil, problem
	}
	parent, err := filepath.Abs(os.TempDir())
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent)
	}
	if err == nil {
		parent, err = os.MkdirTemp(parent, "pregen-base-")
	}
	if err != nil {
		return nil, cannotWrite(err)
	}
	name := filepath.Base(repo.workTree)
	if !filepath.IsLocal(name) {
		name = "root"
	}
	checkout := &Checkout{WorkTree: repo.workTree, Dir: filepath.Join(parent, name), Commit: commit}
	if problem := checkout.fill(ctx, repo); problem != nil {
		checkout.Remove()
		return nil, problem
	}
	return checkout, nil
}

func (c *Checkout) fill(ctx context.Context, repo repository) *diag.Diagnostic {
	if err := os.Mkdir(c.Dir, 0o755); err != nil {
		return cannotWrite(err)
	}
	root, err := os.OpenRoot(c.Dir)
	if err != nil {
		return cannotWrite(err)
	}
	defer root.Close()
	return repo.copyCommit(ctx, c.Commit, root)
}

// Remove deletes the copy. It may be called more than once.
func (c *Checkout) Remove() {
	if c != nil && c.Dir != "" {
		_ = os.RemoveAll(c.Dir)
		_ = os.Remove(filepath.Dir(c.Dir))
	}
}

func cannotWrite(err error) *diag.Diagnostic {
	return diag.Errorf("the revision cannot be copied: %v", err).Curef("set TMPDIR to a writable folder with room for it")
}
