package flux

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/fluxcd/pkg/sourceignore"
	"github.com/fluxcd/pkg/sourceignore/gitignore"

	"github.com/pregen-dev/pregen/generator/internal/load/build"
)

// artifact is the part of the repository that a source hands to Flux. As JSON it is part of a build's key.
type artifact struct {
	// Root is the folder that the source packs, and Ignore its spec.ignore.
	Root, Ignore string
	// Only, if set, has the only paths that it holds. Exclude has globs of those that it lacks.
	Only, Exclude []string
}

// hidden returns the test for the paths that the artifact lacks.
func (a artifact) hidden(r *build.Repository) func(name string, isDir bool) bool {
	patterns := slices.Concat(ignoreFiles(r, a.Root), sourceignore.ReadPatterns(strings.NewReader(a.Ignore), domainOf(a.Root)))
	if len(patterns) == 0 {
		patterns = sourceignore.DefaultPatterns(nil)
	}
	matcher := sourceignore.NewMatcher(append(patterns, sourceignore.VCSPatterns(nil)...))

	// A folder is asked about for each file beneath it.
	var ignoredFolders sync.Map
	var hidden func(name string, isDir bool) bool
	hidden = func(name string, isDir bool) bool {
		name = path.Clean(name)
		if _, above := below(name, a.Root); above {
			return false
		}
		if resolved, err := r.Resolve(name); (err == nil && resolved != name) || !a.holds(name) {
			return true
		}
		ignored := matcher.Match(strings.Split(name, "/"), isDir)
		if !ignored || !isDir || path.Base(name) == ".git" {
			return ignored
		}
		// Unlike git, Flux judges each file alone, so a pattern can bring one back from an ignored folder.
		if answer, found := ignoredFolders.Load(name); found {
			return answer.(bool)
		}
		children, _ := fs.ReadDir(r, name)
		ignored = !slices.ContainsFunc(children, func(child fs.DirEntry) bool { return !hidden(path.Join(name, child.Name()), child.IsDir()) })
		ignoredFolders.Store(name, ignored)
		return ignored
	}
	return hidden
}

func (a artifact) holds(name string) bool {
	leadsTo := func(only string) bool {
		_, inside := below(inArtifact(only), name)
		_, above := below(name, inArtifact(only))
		return inside || above
	}
	return (len(a.Only) == 0 || slices.ContainsFunc(a.Only, leadsTo)) &&
		!slices.ContainsFunc(a.Exclude, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// ignoreFiles returns the patterns of the .sourceignore files in and beneath a folder, the deeper ones later.
func ignoreFiles(r *build.Repository, root string) []gitignore.Pattern {
	return build.Once(r, "flux sourceignore", root, func() (patterns []gitignore.Pattern) {
		var visit func(dir string)
		visit = func(dir string) {
			children, _ := fs.ReadDir(r, dir)
			if slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == sourceignore.IgnoreFile }) {
				data, _ := fs.ReadFile(r, path.Join(dir, sourceignore.IgnoreFile))
				patterns = append(patterns, sourceignore.ReadPatterns(bytes.NewReader(data), domainOf(dir))...)
			}
			for _, child := range children {
				if child.IsDir() && child.Name() != ".git" {
					visit(path.Join(dir, child.Name()))
				}
			}
		}
		visit(root)
		return patterns
	})
}

func domainOf(dir string) []string {
	if dir == "." {
		return nil
	}
	return strings.Split(dir, "/")
}
