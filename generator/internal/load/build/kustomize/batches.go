package kustomize

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/api/types"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
	"github.com/pregen-dev/pregen/generator/internal/util/parallel"
)

// The library's time grows with the square of the objects, and a cluster's root may declare thousands of apps.
// Where nothing in a build can change those declarations, they are built in batches.
const (
	batchFrom = 256
	batchSize = 32
)

// runInBatches gives what run would, or false if the build is not fit for batches or has an error.
func (p *plan) runInBatches(top *folder) ([]*object.Object, bool) {
	if len(p.sources) < batchFrom || p.hasReferences || p.hasFunctions || p.hasSchema || !onlyLists(*top.spec) {
		return nil, false
	}
	// The first of each type stays, and shows where the library sorts that type.
	seen := map[string]bool{}
	var rest []string
	var held []*source
	for _, name := range top.spec.Resources {
		sources := p.entry(name).sources
		if len(sources) == 0 || slices.ContainsFunc(sources, func(s *source) bool { return s.object.Source.Text == nil }) {
			rest = append(rest, name)
			continue
		}
		var staying []*source
		for _, s := range sources {
			if seen[typeOf(s.object)] && isDeclaration(s.object) {
				held = append(held, s)
			} else {
				staying, seen[typeOf(s.object)] = append(staying, s), true
			}
		}
		if len(staying) == len(sources) {
			rest = append(rest, name)
		} else if len(staying) > 0 {
			rest = append(rest, p.fileOf(staying))
		}
	}
	if len(held) < batchFrom {
		return nil, false
	}
	parts := []string{p.partOf(top, rest)}
	for batch := range slices.Chunk(held, batchSize) {
		parts = append(parts, p.partOf(top, []string{p.fileOf(batch)}))
	}
	built, errs := make([][]*object.Object, len(parts)), make([]error, len(parts))
	parallel.Each(len(parts), func(i int) { built[i], errs[i] = p.run(top, parts[i]) })
	if errors.Join(errs...) != nil {
		return nil, false
	}
	return merged(built)
}

// merged returns the objects of all parts in the library's order, or false if a declaration is there twice.
func merged(parts [][]*object.Object) ([]*object.Object, bool) {
	position := map[string]int{}
	for i, o := range slices.Backward(parts[0]) {
		position[typeOf(o)] = i
	}
	objects := slices.Concat(parts...)
	ids := map[object.ID]bool{}
	for _, o := range objects {
		id := o.DisplayID()
		id.Namespace = cmp.Or(id.Namespace, "default")
		if _, placed := position[typeOf(o)]; !placed || (ids[id] && isDeclaration(o)) {
			return nil, false
		}
		ids[id] = true
	}
	slices.SortStableFunc(objects, func(a, b *object.Object) int {
		if order := position[typeOf(a)] - position[typeOf(b)]; order != 0 || !isDeclaration(a) {
			return order
		}
		// That is how the library orders the objects of one type.
		return cmp.Compare(cmp.Or(a.ID.Namespace, "~X")+"|"+a.ID.Name, cmp.Or(b.ID.Namespace, "~X")+"|"+b.ID.Name)
	})
	return objects, true
}

func onlyLists(k types.Kustomization) bool {
	k.TypeMeta, k.MetaData, k.Resources = types.TypeMeta{}, nil, nil
	text, err := toJSON(k)
	return err == nil && bytes.Equal(bytes.TrimSpace(text), []byte("{}"))
}

// isDeclaration is true of Flux's and Argo CD's objects, in which the library knows no reference.
func isDeclaration(o *object.Object) bool {
	return o.ID.Name != "" && (strings.HasSuffix(o.ID.Kind.Group, ".toolkit.fluxcd.io") || (o.ID.Kind.Group == "argoproj.io" && strings.HasPrefix(o.ID.Kind.Name, "App")))
}

func typeOf(o *object.Object) string { return o.APIVersion() + " " + o.ID.Kind.Name }

// fileOf returns the name under which the library reads some objects.
func (p *plan) fileOf(sources []*source) string {
	data := bytes.Join(lists.Map(sources, func(s *source) []byte { return s.object.Source.Text }), []byte("\n---\n"))
	return p.add(&entry{content: func() ([]byte, error) { return markNodes(data, sources, "") }})
}

// partOf returns the entry of the top with other resources.
func (p *plan) partOf(top *folder, resources []string) string {
	part := *top
	part.spec = new(*top.spec)
	part.spec.Resources = resources
	name := p.addFolder(&part, "")
	// Making the content adds entries, which parts that run at once must not.
	content, err := p.entry(name).content()
	p.entry(name).content = func() ([]byte, error) { return content, err }
	return name
}
