package generator

import (
	"errors"
	"io/fs"
	"slices"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	"github.com/pregen-dev/pregen/generator/internal/render"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// Render expands the generate rules among some objects, and names their Jobs.
// It returns new nodes: the objects in their order, then what is generated.
// If the objects have path annotations, as those that kio reads from a package
// do, new ones get them too, and output that is no longer generated is left out.
//
// The paths in the config are read from files, which may be nil if there are
// none. Render reads nothing else, changes none of its arguments, and is safe
// for concurrent use.
//
// If a diagnostic is an error, Render returns no objects, and an error that
// wraps each such [Diagnostic].
func Render(objects []*yaml.RNode, config Config, files fs.FS) ([]*yaml.RNode, []Diagnostic, error) {
	nodes, reported := renderNodes(lists.Map(objects, (*yaml.RNode).YNode), nil, config, files)
	diagnostics := lists.Map(reported, publicDiagnostic)
	var errs []error
	for _, d := range diagnostics {
		if d.Severity == SeverityError {
			errs = append(errs, d)
		}
	}
	if len(errs) > 0 {
		return nil, diagnostics, errors.Join(errs...)
	}
	return lists.Map(nodes, yaml.NewRNode), diagnostics, nil
}

// Filter is [Render] as a kio.Filter.
type Filter struct {
	Config Config
	// FS has the files that Config names. It may be nil if there are none.
	FS fs.FS
	// Report, if set, is called with each diagnostic.
	Report func(Diagnostic)
}

// Filter renders the objects.
func (f Filter) Filter(objects []*yaml.RNode) ([]*yaml.RNode, error) {
	rendered, diagnostics, err := Render(objects, f.Config, f.FS)
	if f.Report != nil {
		for _, d := range diagnostics {
			f.Report(d)
		}
	}
	return rendered, err
}

// renderNodes renders copies of a ResourceList's parts. It returns no nodes if it fails.
func renderNodes(items []*yaml.Node, functionConfig *yaml.Node, base Config, files fs.FS) ([]*yaml.Node, diag.List) {
	if i := slices.Index(items, nil); i >= 0 {
		return nil, diag.List{diag.Errorf("the object at index %d is nil", i).Curef("leave it out")}
	}
	copies := nodeCopies{}
	list, errs := manifest.NewResourceList(lists.Map(items, copies.of), copies.of(functionConfig))
	loader := load.Loader{FS: files, Base: base.internal()}
	in := render.Input{Diagnostics: append(errs, config.Check(loader.Base)...)}
	if len(in.Diagnostics) == 0 {
		in = loader.FromList(list)
	}
	result := render.Render(in)
	if result.Fails() {
		return nil, result.Report()
	}
	return lists.Map(result.Output(), list.Node), result.Report()
}

// nodeCopies copies nodes deeply. kyaml's own copy would point its aliases at the original's anchors.
type nodeCopies map[*yaml.Node]*yaml.Node

func (copies nodeCopies) of(node *yaml.Node) *yaml.Node {
	if node == nil || copies[node] != nil {
		return copies[node]
	}
	copied := new(*node)
	copies[node] = copied
	copied.Alias, copied.Content = copies.of(node.Alias), lists.Map(node.Content, copies.of)
	return copied
}
