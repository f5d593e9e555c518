package flux

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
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

// ignoreRules are the patterns that apply to an artifact.
type ignoreRules struct {
	gitignore.Matcher
	// digest is that of the .sourceignore files. With it in its key, a build need not depend on each folder that may hold one.
	digest string
}

// ignored returns the patterns of the .sourceignore files and of the source.
func (a artifact) ignored(r *build.Repository) ignoreRules {
	return build.Once(r, "flux ignore", strconv.Quote(a.Root)+a.Ignore, func() ignoreRules {
		var patterns []gitignore.Pattern
		digest := sha256.New()
		for _, file := range ignoreFiles(r, a.Root) {
			patterns = append(patterns, sourceignore.ReadPatterns(bytes.NewReader(file.data), domainOf(file.dir))...)
			fmt.Fprintf(digest, "%q %q\n", file.dir, file.data)
		}
		if patterns = append(patterns, sourceignore.ReadPatterns(strings.NewReader(a.Ignore), domainOf(a.Root))...); len(patterns) == 0 {
			patterns = sourceignore.DefaultPatterns(nil)
		}
		return ignoreRules{sourceignore.NewMatcher(append(patterns, sourceignore.VCSPatterns(nil)...)), hex.EncodeToString(digest.Sum(nil))}
	})
}

// hidden returns the test for the paths that the artifact lacks.
func (a artifact) hidden(r *build.Repository, rules ignoreRules) func(name string, isDir bool) bool {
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
		ignored := rules.Match(strings.Split(name, "/"), isDir)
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

type ignoreFile struct {
	dir  string
	data []byte
}

// ignoreFiles returns the .sourceignore files in and beneath a folder, the deeper ones later.
func ignoreFiles(r *build.Repository, root string) []ignoreFile {
	return build.Once(r, "flux sourceignore", root, func() (files []ignoreFile) {
		var visit func(dir string)
		visit = func(dir string) {
			children, _ := fs.ReadDir(r, dir)
			if slices.ContainsFunc(children, func(child fs.DirEntry) bool { return child.Name() == sourceignore.IgnoreFile }) {
				data, _ := fs.ReadFile(r, path.Join(dir, sourceignore.IgnoreFile))
				files = append(files, ignoreFile{dir, data})
			}
			for _, child := range children {
				if child.IsDir() && child.Name() != ".git" {
					visit(path.Join(dir, child.Name()))
				}
			}
		}
		visit(root)
		return files
	})
}

func domainOf(dir string) []string {
	if dir == "." {
		return nil
	}
	return strings.Split(dir, "/")
}
