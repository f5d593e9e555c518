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

// Result is what a render gives.
type Result struct {
	// Objects are new nodes: the input's in their order, then what is generated.
	// There are none if the render failed.
	Objects     []*yaml.RNode
	Diagnostics []Diagnostic
}

// Render expands the generate rules among some objects, and names their Jobs.
// As for the pregen command, a Pregen among them overrides the keys that it sets.
//
// Objects with path annotations, as kio reads them from a folder, are a package
// that is rendered in place: new objects get paths too, output that is no longer
// generated is left out, and DropPolicies and Sources are refused.
//
// The paths in the config are read from files, which may be nil if there are
// none. For a package, its root must be the package's folder. Render reads
// nothing else, changes none of its arguments, and is safe for concurrent use.
//
// If a diagnostic is an error, so is the render's, which wraps each such [Diagnostic].
func Render(objects []*yaml.RNode, config Config, files fs.FS) (Result, error) {
	loader := &load.Loader{FS: files, Base: config.internal()}
	rendered, diagnostics := renderNodes(objects, nil, loader.Base, loader.FromObjects)
	result := Result{Objects: rendered, Diagnostics: lists.Map(diagnostics, publicDiagnostic)}
	var errs []error
	for _, d := range result.Diagnostics {
		if d.Severity == SeverityError {
			errs = append(errs, d)
		}
	}
	return result, errors.Join(errs...)
}

// Filter is [Render] as a kio.Filter.
type Filter struct {
	Config Config
	// FS has the files that the config names. For a package, give os.DirFS of its folder.
	FS fs.FS
	// Report, if set, is called with each diagnostic.
	Report func(Diagnostic)
}

// Filter renders the objects.
func (f Filter) Filter(objects []*yaml.RNode) ([]*yaml.RNode, error) {
	result, err := Render(objects, f.Config, f.FS)
	if f.Report != nil {
		for _, d := range result.Diagnostics {
			f.Report(d)
		}
	}
	return result.Objects, err
}

// renderNodes renders copies of a ResourceList's parts. It returns no objects if it fails.
func renderNodes(items []*yaml.RNode, functionConfig *yaml.RNode, base config.Config, load func(*manifest.ResourceList) render.Input) ([]*yaml.RNode, diag.List) {
	copies := nodeCopies{}
	nodes := lists.Map(items, func(item *yaml.RNode) *yaml.Node { return copies.of(item.YNode()) })
	if i := slices.IndexFunc(nodes, func(node *yaml.Node) bool { return node == nil || node.Kind != yaml.MappingNode }); i >= 0 {
		return nil, diag.List{diag.Errorf("the item at index %d is no map", i).Curef("pass a Kubernetes object")}
	}
	list, errs := manifest.NewResourceList(nodes, copies.of(functionConfig.YNode()))
	in := render.Input{Diagnostics: append(errs, config.Check(base)...)}
	if len(in.Diagnostics) == 0 {
		in = load(list)
	}
	result := render.Render(in)
	if result.Fails() {
		return nil, result.Report()
	}
	var rendered []*yaml.RNode
	for i, o := range slices.Concat(result.Rendered, result.Added) {
		if o == nil {
			continue
		}
		node := list.Node(o)
		// A document holds the comments at the head and the foot of a file.
		if i < len(items) && items[i].Document().Kind == yaml.DocumentNode {
			document := *items[i].Document()
			document.Content, node = []*yaml.Node{node}, &document
		}
		rendered = append(rendered, yaml.NewRNode(node))
	}
	return rendered, result.Report()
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
