package helm

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
)

// loaded is a chart, or why there is none.
type loaded struct {
	chart  *chart
	failed *diag.Diagnostic
}

// readChart reads a chart's folder or archive in the repository, once.
func readChart(r *build.Repository, name string) (*chart, *diag.Diagnostic) {
	found := build.Reusable(r, "helm chart", name, func(r *build.Repository) (found loaded) {
		found.chart, found.failed = (&reader{r: r, dir: name}).read()
		return found
	})
	return found.chart, found.failed
}

// reader collects the files that helm would load from a folder.
type reader struct {
	r       *build.Repository
	dir     string
	ignored ignoreRules
	spent   budget
	files   []file
}

func (d *reader) read() (*chart, *diag.Diagnostic) {
	r := d.r
	if !r.IsDir(d.dir) {
		data, err := fs.ReadFile(r, d.dir)
		if err != nil {
			return nil, r.Unreadable(d.dir, err)
		}
		return unpack(data, r.Name(d.dir), &d.spent, 0)
	}
	if name := path.Join(d.dir, build.ChartFile); !r.Exists(name) {
		_, err := r.Resolve(name)
		return nil, r.Unreadable(name, err)
	}
	// If this cannot be read, the walk says so.
	rules, _ := fs.ReadFile(r, path.Join(d.dir, ".helmignore"))
	d.ignored = parseIgnore(string(rules))
	if failed := d.walk(".", nil); failed != nil {
		return nil, failed
	}
	return newChart(d.files, r.Name(d.dir), d.dir, &d.spent, 0)
}

// walk follows links, as helm does. above has the real paths of the folders that it is in.
func (d *reader) walk(folder string, above []string) *diag.Diagnostic {
	r, dir := d.r, path.Join(d.dir, folder)
	resolved, _ := r.Resolve(dir)
	if slices.Contains(above, resolved) {
		return r.Place(dir).Errorf("is a link to a folder that holds it").Curef("remove the link, or list it in .helmignore")
	}
	entries, err := fs.ReadDir(r, dir)
	if err != nil {
		return r.Unreadable(dir, err)
	}
	for _, entry := range entries {
		name, full := path.Join(folder, entry.Name()), path.Join(dir, entry.Name())
		isDir := entry.IsDir() || (!entry.Type().IsRegular() && r.IsDir(full))
		if entry.Name() == ".git" || d.ignored.match(name, isDir) || (isDir && r.IsOutput(full) && !r.IsOutput(d.dir)) {
			continue
		}
		var data []byte
		if isDir {
			if failed := d.walk(name, append(above, resolved)); failed != nil {
				return failed
			}
		} else if data, err = fs.ReadFile(r, full); err != nil {
			return r.Unreadable(full, err)
		} else {
			d.files = append(d.files, file{name, data})
		}
		if !d.spent.spend(len(data)) {
			return tooLarge(r.Name(d.dir))
		}
	}
	return nil
}

// ignoreRules are the lines of a .helmignore.
type ignoreRules []string

func parseIgnore(text string) ignoreRules {
	rules := ignoreRules{"templates/.?*"}
	for line := range strings.Lines(strings.TrimPrefix(text, "\ufeff")) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			rules = append(rules, line)
		}
	}
	return rules
}

// match reports whether helm ignores a path. Unlike in git, !PATTERN ignores all that it does not match.
func (rules ignoreRules) match(name string, isDir bool) bool {
	return slices.ContainsFunc(rules, func(rule string) bool {
		rule, negated := strings.CutPrefix(rule, "!")
		rule, onlyDirs := strings.CutSuffix(rule, "/")
		subject := name
		if !strings.Contains(rule, "/") {
			subject = path.Base(name)
		}
		matches, _ := path.Match(strings.TrimPrefix(rule, "/"), subject)
		return (matches && (isDir || !onlyDirs)) != negated
	})
}
