package kustomize

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	k8syaml "sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// schema rewrites the openapi field.
func (p *plan) schema(f *folder) {
	p.hasSchema = p.hasSchema || len(f.spec.OpenAPI) > 0
	written, found := f.spec.OpenAPI["path"]
	if !found {
		return
	}
	delete(f.spec.OpenAPI, "path")
	file, data, ok := p.load(f, "openapi.path", written)
	if !ok {
		return
	}
	var root any
	if err := k8syaml.Unmarshal(data, &root); err != nil || hasCycle(root, root) {
		p.fail(file.place().Errorf("is no OpenAPI schema, or its references make a cycle").Curef("correct the schema"))
	}
	f.spec.OpenAPI["path"] = p.add(&entry{place: file.place(), content: constant(data)})
}

// hasCycle finds a $ref that leads only to more of them, which the library would follow for ever.
func hasCycle(root, value any) bool {
	for at, steps := value, 0; object.String(at, "$ref") != ""; steps++ {
		if steps > maxDepth {
			return true
		}
		_, pointer, _ := strings.Cut(object.String(at, "$ref"), "#/")
		at = follow(root, pointer)
	}
	children := object.List(value)
	for _, field := range object.Map(value) {
		children = append(children, field)
	}
	return slices.ContainsFunc(children, func(child any) bool { return hasCycle(root, child) })
}

// follow returns what a JSON pointer in a URL's fragment leads to.
func follow(value any, pointer string) any {
	pointer, _ = url.PathUnescape(pointer)
	for step := range strings.SplitSeq(pointer, "/") {
		if i, err := strconv.Atoi(step); err == nil && i >= 0 && i < len(object.List(value)) {
			value = object.List(value)[i]
		} else {
			value = object.Get(value, strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
		}
	}
	return value
}
