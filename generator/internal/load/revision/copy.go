package revision

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"al.essio.dev/pkg/shellescape"

	"github.com/pregen-dev/pregen/generator/internal/diag"
)

// copyCommit writes a commit's tree to an empty folder, with its submodules.
func (r repository) copyCommit(ctx context.Context, commit string, root *os.Root) *diag.Diagnostic {
	c, err := r.config(ctx)
	if err != nil {
		return gitFailed(err)
	}
	entries, err := r.tree(ctx, commit)
	if err != nil {
		return r.cannotCopy(commit, c, err)
	}
	if i := slices.IndexFunc(entries, entry.isInvalid); i >= 0 {
		return diag.Errorf("the commit %.12s has the invalid path %q", commit, entries[i].path).Curef("give --base a revision that git can check out")
	}
	w := &writer{root: root, plainLinks: c.plainLinks}
	defer w.leaveFolder()
	if err := writeGitFolder(root, commit, c.remotes); err != nil {
		return cannotWrite(err)
	}
	submodules, err := r.copyFiles(ctx, entries, c, w)
	if err != nil {
		return r.cannotCopy(commit, c, err)
	}
	for _, e := range submodules {
		if problem := r.copySubmodule(ctx, e, root); problem != nil {
			return problem
		}
	}
	if err := w.makeLinks(); err != nil {
		return cannotWrite(err)
	}
	return nil
}

// copyFiles hands the entries' blobs to the writer, and returns the submodules, which have none.
func (r repository) copyFiles(ctx context.Context, entries []entry, c config, w *writer) (submodules []entry, err error) {
	if c.sparse {
		if w.index, err = r.index(ctx); err != nil {
			return nil, err
		}
		entries = w.index.withoutSkipped(entries)
	}
	if w.conversions, err = r.conversions(ctx, entries, c); err != nil {
		return nil, err
	}
	if w.index == nil && slices.ContainsFunc(slices.Collect(maps.Values(w.conversions)), func(v conversion) bool { return v.filtered }) {
		if w.index, err = r.index(ctx); err != nil {
			return nil, err
		}
	}
	if w.workTree, err = os.OpenRoot(r.workTree); err != nil {
		return nil, err
	}
	defer w.workTree.Close()
	var files []entry
	for _, e := range entries {
		if e.mode == modeSubmodule {
			submodules = append(submodules, e)
		} else {
			files = append(files, e)
		}
	}
	return submodules, r.eachBlob(ctx, files, w.add)
}

// copySubmodule writes the commit that is recorded for a submodule. One that is not checked out stays empty, as in the working tree.
func (r repository) copySubmodule(ctx context.Context, e entry, root *os.Root) *diag.Diagnostic {
	folder, err := openFolder(root, e.path)
	if err != nil {
		return cannotWrite(err)
	}
	defer folder.Close()
	sub := repository{filepath.Join(r.workTree, e.path)}
	// A link could lead to any repository, this one included.
	if resolved, _ := filepath.EvalSymlinks(sub.workTree); resolved != sub.workTree || !hasGit(sub.workTree) {
		return nil
	}
	if _, problem := discover(ctx, sub.workTree); problem != nil {
		return problem
	}
	if _, found := sub.verify(ctx, e.id+"^{commit}"); !found {
		return diag.Errorf("the submodule %s lacks the commit %.12s, which the revision records", e.path, e.id).
			Curef("run git -C %s fetch origin %s", shellescape.Quote(sub.workTree), e.id)
	}
	return sub.copyCommit(ctx, e.id, folder)
}

func (r repository) cannotCopy(commit string, c config, err error) *diag.Diagnostic {
	switch _, isGit := errors.AsType[*gitError](err); {
	case !isGit:
		return cannotWrite(err)
	case c.partial:
		return diag.Errorf("this partial clone lacks files of the commit %.12s, and pregen does not fetch them", commit).
			Curef("have git fetch them: git -C %s diff --shortstat %s", shellescape.Quote(r.workTree), commit)
	}
	return gitFailed(err)
}
