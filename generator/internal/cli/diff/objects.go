package diff

import (
	"github.com/pregen-dev/pregen/generator/internal/cli/inplace"
	"github.com/pregen-dev/pregen/generator/internal/compare"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/render"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

// Objects returns what a cluster would see of the changes that a render makes to files.
func Objects(changes []inplace.Change, result *render.Result) []compare.Change {
	redactor := result.Redactor()
	stateOf := func(text func(inplace.Change) []byte) compare.State {
		state := compare.State{Kinds: result.Kinds, Redactor: redactor}
		for _, file := range parallel.Map(changes, func(c inplace.Change) *manifest.File {
			file, _ := manifest.Parse(text(c), object.Origin{})
			return file
		}) {
			for _, o := range file.Objects() {
				if o.Applied() {
					state.Objects = append(state.Objects, o)
				}
			}
		}
		return state
	}
	seen, _ := compare.States(stateOf(func(c inplace.Change) []byte { return c.Before }), stateOf(func(c inplace.Change) []byte { return c.After }), false)
	return seen
}
