package load

import (
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// ReadReached reads, in a folder of a repository, its config and the files that an app reaches.
// With guess set, it adds each other file that can be read and parsed, or is a chart's.
func (l *Loader) ReadReached(dir string, s Survey, reaches func(file string) bool, guess bool) (*Files, diag.List) {
	configs := lists.Map(s.config.objects(), func(o *object.Object) string { return l.mustRealPath(o.Origin.File) })
	needed := func(f *File) bool { return reaches(f.Real) || slices.Contains(configs, f.Real) }
	// A folder that cannot be listed has failed the build of any app that needs it.
	files, _ := l.find([]string{dir}, l.bound(l.mustRealPath(dir)))
	files, errs := l.read(files.Without(func(f *File) bool {
		if needed(f) || !guess {
			return !needed(f)
		}
		_, err := l.checkFile(f.Real, "")
		return f.refused != nil || err != nil
	}), object.Item)
	return files.Without(func(f *File) bool { return !needed(f) && f.Diagnostics.Fails() && !f.InChart() }), errs
}
