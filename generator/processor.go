package generator

import (
	"cmp"

	"github.com/kptdev/krm-functions-sdk/go/fn"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// Processor returns the function that the pregen binary runs on a ResourceList.
// The keys of the list's functionConfig override those of base; a function that
// has a config of its own kind must take that out of the list first. Paths in
// either are read from the machine's file system.
//
// The function adds its results to the list. If one is an error, it returns
// false and leaves the items as they were.
func Processor(base Config) fn.ResourceListProcessorFunc {
	return func(rl *fn.ResourceList) (bool, error) {
		loader := &load.Loader{FS: load.OS{}, Base: base.internal()}
		items, diagnostics := renderNodes(lists.Map(rl.Items, nodeOf), nodeOf(rl.FunctionConfig), loader.Base, loader.FromList)
		present := lists.Map(rl.Results, func(r *fn.Result) string { return cmp.Or(r, &fn.Result{}).Message })
		rl.Results = append(rl.Results, manifest.Results(diagnostics, present)...)
		if diagnostics.Fails() {
			return false, nil
		}
		rl.Items = fn.MoveToKubeObjects(items)
		return true, nil
	}
}

// nodeOf returns an object's own node. Moving it out of a shallow copy leaves the object whole.
func nodeOf(o *fn.KubeObject) *yaml.RNode {
	if o == nil || *o == (fn.KubeObject{}) {
		return nil
	}
	return new(*o).MoveToResourceNode()
}
