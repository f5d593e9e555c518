package load

import (
	"path/filepath"
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/render"
)

// isOutput reports whether a real folder is one that --out writes, and so no input.
func (l *Loader) isOutput(dir string) bool { return dir == l.Build.Output || l.hasMarker(dir) }

func (l *Loader) hasMarker(dir string) bool {
	text, _ := l.peek(filepath.Join(dir, build.OutputMarker), dir)
	return gitops.HasOutputHeader(text)
}

// noteOutput says of each path that lies in a folder of --out what that is. Its objects
// would all seem to have lost their rules, so none is called stale, and none is changed in place.
func (l *Loader) noteOutput(in *render.Input, files *Files, inPlace bool) {
	for _, a := range files.arguments {
		resolved, err := l.realPath(a.name)
		switch place := diag.InFile(a.name, 0); {
		case a.name == Stdin || err != nil:
		case !l.hasMarker(resolved) && !slices.ContainsFunc(slices.Collect(l.above(resolved)), l.hasMarker):
		default:
			if d := in.Diagnostics.Add(place.Infof("is the output of pregen render --out").Curef("to update or check it, render its source with --out")); inPlace {
				d.Severity = diag.Error
			}
			in.Config.Allow = append(slices.Clone(in.Config.Allow), string(diag.StaleOutput))
		}
	}
}
