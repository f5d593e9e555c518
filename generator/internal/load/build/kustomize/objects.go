package kustomize

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

const (
	// keptAnnotation stands for local-config while the library drops what has that.
	keptAnnotation            = "internal.config.kubernetes.io/pregen-local-config"
	transformationsAnnotation = "alpha.config.kubernetes.io/transformations"
)

// keepLocalConfig is the last transformer, so all others see the annotation as it is.
const keepLocalConfig = `
apiVersion: builtin
kind: PatchTransformer
metadata: {name: pregen-local-config}
target: {annotationSelector: "config.kubernetes.io/local-config,config.kubernetes.io/local-config!=false"}
patch: |
  - op: move
    from: /metadata/annotations/config.kubernetes.io~1local-config
    path: /metadata/annotations/internal.config.kubernetes.io~1pregen-local-config
`

// collect makes objects of what the library has built, with no trace of the plan.
func (p *plan) collect(top *folder, resources []*resource.Resource) ([]*object.Object, error) {
	objects := make([]*object.Object, 0, len(resources))
	for _, built := range resources {
		// kustomize build prints its objects by way of JSON, which quotes a plain no and sorts the keys.
		text, err := built.MarshalJSON()
		if err != nil {
			return nil, errors.New(built.GetKind() + "/" + built.GetName() + ": " + err.Error())
		}
		value, err := fromJSON(text)
		if err != nil {
			return nil, err
		}
		metadata, annotations := object.Map(value, "metadata"), object.Map(value, "metadata", "annotations")
		from := &source{origin: object.Origin{File: top.at("").File}}
		if i, err := strconv.Atoi(cmp.Or(object.String(annotations, sourceAnnotation), object.String(value, sourceField))); err == nil && i >= 0 && i < len(p.sources) {
			from = p.sources[i]
		} else if prefix := object.String(metadata, "generateName"); prefix != "" {
			// A patch has replaced the whole object, and its mark too.
			from.placeholder = placeholderFor(prefix)
		}
		delete(value, sourceField)
		if from.placeholder != "" && metadata["name"] == from.placeholder && metadata["generateName"] != nil {
			delete(metadata, "name")
		}
		if kept, found := annotations[keptAnnotation]; found {
			if kept == "" {
				// To pregen that is no local config, so it would be applied.
				continue
			}
			annotations[object.LocalConfigAnnotation] = kept
			delete(annotations, keptAnnotation)
		}
		p.restoreOrigins(annotations)
		if unmark(value); annotations != nil && len(annotations) == 0 {
			delete(metadata, "annotations")
		}
		o, err := newObject(value, from)
		if err != nil {
			return nil, err
		}
		objects = append(objects, o)
	}
	return objects, nil
}

// unmark removes the annotation from anywhere, since a replacement may have copied it.
func unmark(value any) {
	switch v := value.(type) {
	case []any:
		for _, item := range v {
			unmark(item)
		}
	case map[string]any:
		delete(v, sourceAnnotation)
		for _, field := range v {
			unmark(field)
		}
	}
}

func newObject(value map[string]any, from *source) (*object.Object, error) {
	node := object.Build(value)
	if value["sops"] != nil {
		// The MAC covers the order, so it must be the one that kustomize build gives.
		text, err := (&resource.Resource{RNode: *yaml.NewRNode(node)}).AsYAML()
		if err != nil {
			return nil, err
		}
		sorted, err := yaml.Parse(string(text))
		if err != nil {
			return nil, err
		}
		node = sorted.YNode()
	}
	var model *yaml.Node
	line := 0
	if from.object != nil && from.object.Source != nil {
		model = from.object.Source.Node()
		line = model.Line
	}
	copyLines(node, model, line)
	return object.Open(node).Read(node, from.origin)
}

// copyLines gives each field the line that it has in the source, or else that of what holds it.
func copyLines(node, model *yaml.Node, line int) {
	node.Line = line
	if model == nil || model.Kind != node.Kind {
		model = &yaml.Node{}
	}
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.SequenceNode:
			if item := sameItem(node, model, i); item != nil {
				copyLines(child, item, item.Line)
			} else {
				copyLines(child, nil, line)
			}
		case i%2 == 0:
			child.Line = line
			var field *yaml.Node
			// Looking through a large map for each of its keys would take too long.
			for j := 0; j+1 < len(model.Content) && len(model.Content) < 1000 && field == nil; j += 2 {
				if model.Content[j].Value == child.Value {
					child.Line, field = model.Content[j].Line, model.Content[j+1]
				}
			}
			copyLines(node.Content[i+1], field, child.Line)
		}
	}
}

// sameItem returns the model's item that an item of a list came from, or nil. Patches add and reorder items.
func sameItem(list, model *yaml.Node, i int) *yaml.Node {
	name := object.Field(list.Content[i], "name")
	sameName := func(item *yaml.Node) bool {
		other := object.Field(item, "name")
		return other != nil && other.Value == name.Value
	}
	if len(list.Content) == len(model.Content) && (name == nil || sameName(model.Content[i])) {
		return model.Content[i]
	}
	if name != nil && len(model.Content) < 1000 {
		if at := slices.IndexFunc(model.Content, sameName); at >= 0 {
			return model.Content[at]
		}
	}
	return nil
}

// restoreOrigins puts the real paths in the annotations that buildMetadata asks for.
func (p *plan) restoreOrigins(annotations map[string]any) {
	var origin resource.Origin
	if text := object.String(annotations, object.OriginAnnotation); strings.Contains(text, entryPrefix) && yaml.Unmarshal([]byte(text), &origin) == nil {
		p.restoreOrigin(&origin)
		annotations[object.OriginAnnotation], _ = origin.String()
	}
	var steps resource.Transformations
	if text := object.String(annotations, transformationsAnnotation); strings.Contains(text, entryPrefix) && yaml.Unmarshal([]byte(text), &steps) == nil {
		steps = slices.DeleteFunc(steps, func(step *resource.Origin) bool { return step == nil || !p.restoreOrigin(step) })
		if annotations[transformationsAnnotation], _ = steps.String(); len(steps) == 0 {
			delete(annotations, transformationsAnnotation)
		}
	}
}

// restoreOrigin reports whether kustomize build has such an origin.
func (p *plan) restoreOrigin(origin *resource.Origin) bool {
	restored := &resource.Origin{}
	last := &entry{}
	for step := range strings.SplitSeq(cmp.Or(origin.Path, origin.ConfiguredIn), "/") {
		if e := p.entry(step); e != nil {
			last, step = e, strings.TrimPrefix(e.written, "git::")
		}
		restored = restored.Append(step)
	}
	origin.Repo, origin.Ref = restored.Repo, restored.Ref
	switch {
	case last.isChart:
		origin.Path, origin.ConfiguredIn = "", path.Clean(restored.Path)
		origin.ConfiguredBy.APIVersion, origin.ConfiguredBy.Kind = "builtin", chartGenerator
	case origin.Path != "":
		origin.Path = restored.Path
	default:
		origin.ConfiguredIn = restored.Path
	}
	return !last.isOwn
}
