package discover

import (
	"iter"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
)

// ancestors yields a path and each folder above it, up to the root.
func ancestors(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for yield(name) && name != path.Dir(name) {
			name = path.Dir(name)
		}
	}
}

// within reports whether a path is a folder or lies beneath it.
func within(name, dir string) bool {
	return dir == "." || name == dir || strings.HasPrefix(name, dir+"/")
}

// commonFolder returns the deepest path that all names are within.
func commonFolder(names []string) string {
	common := names[0]
	for _, name := range names {
		for !within(name, common) {
			common = path.Dir(common)
		}
	}
	return common
}

func stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

// withGlobs puts a glob in place of the apps that it matches exactly. That is
// shorter, and takes in the apps that are added later.
func (l *layout) withGlobs(apps []config.App) (short []config.App) {
	plain := map[string]bool{}
	for _, app := range apps {
		plain[app.Path] = app.Values == nil && !strings.ContainsAny(app.Path, `*?[]{}\!`) && (app.Name == "" || !l.r.IsChart(app.Path))
	}
	tried, covered := map[string]bool{}, map[string]bool{}
	for _, app := range apps {
		parts := strings.Split(app.Path, "/")
		for i := len(parts) - 1; i > 0 && plain[app.Path] && !covered[app.Path]; i-- {
			wild := "*"
			if i == len(parts)-1 && build.IsManifestName(app.Path) {
				wild += path.Ext(app.Path)
			}
			pattern := path.Join(slices.Concat(parts[:i], []string{wild}, parts[i+1:])...)
			if tried[pattern] {
				continue
			}
			tried[pattern] = true
			matches, _ := doublestar.Glob(l.r, pattern, doublestar.WithNoFollow(), doublestar.WithNoHidden())
			matches = slices.DeleteFunc(matches, func(match string) bool { return l.r.IsDir(match) == build.IsManifestName(pattern) })
			if len(matches) > 1 && slices.Contains(matches, app.Path) && !slices.ContainsFunc(matches, func(match string) bool { return !plain[match] || covered[match] }) {
				short = append(short, config.App{Path: pattern})
				for _, match := range matches {
					covered[match] = true
				}
			}
		}
		if !covered[app.Path] {
			// A leading ! would leave the app out.
			if strings.HasPrefix(app.Path, "!") {
				app.Path = "./" + app.Path
			}
			short = append(short, app)
		}
	}
	return short
}
