package cel

import (
	"maps"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/object/decode"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

// applyTemplated takes a template's object, which names its own namespace.
func (e *evaluation) applyTemplated(value map[string]any, field string) error {
	written := object.Get(value, "metadata", "namespace")
	namespace := object.Text(written)
	switch {
	case namespace == "" && written != nil && written != "":
		return diag.Errorf("metadata.namespace is %s", decode.Describe(written)).Curef("write a string")
	case e.Namespace == "":
	case namespace == "":
		namespace = e.Namespace
	case namespace != e.Namespace:
		return diag.Errorf("a namespaced policy generates only into its own namespace, %q", e.Namespace).
			Curef("remove metadata.namespace from the template, or use a GeneratingPolicy")
	}
	return e.Apply(namespace, value, field)
}

// Apply is generator.Apply. It takes an object, or the items of a list, for a namespace.
func (e *evaluation) Apply(namespace string, value map[string]any, field string) error {
	items, isList := value["items"].([]any)
	if !isList {
		return e.add(namespace, value, field)
	}
	for _, item := range items {
		fields, isMap := item.(map[string]any)
		if !isMap {
			return diag.Errorf("one of the items of a list is %s", decode.Describe(item)).Curef("list only objects")
		}
		if err := e.add(namespace, fields, field); err != nil {
			return err
		}
	}
	return nil
}

func (e *evaluation) add(namespace string, value map[string]any, field string) error {
	written, isMap := value["metadata"].(map[string]any)
	if !isMap && value["metadata"] != nil {
		return diag.Errorf("an object's metadata is %s", decode.Describe(value["metadata"])).Curef("write a map")
	}
	id := object.IDOf(value)
	if e.Namespace != "" && e.request.Cluster.Scope(id.Kind) == cluster.ClusterScoped {
		return diag.Errorf("a namespaced policy cannot generate a %s, which is cluster-scoped", id.Kind.Name).Curef("use a GeneratingPolicy")
	}
	metadata := object.With(written, namespace, "namespace")
	if namespace == "" {
		delete(metadata, "namespace")
	}
	value = maps.Clone(value)
	value["metadata"] = metadata

	if source := e.sourceOf(written); source == nil {
		// The caller removes these from copies only.
		if id.Namespace != "" && id.Namespace != namespace {
			delete(metadata, "ownerReferences")
		}
	} else if target, _ := e.request.Cluster.Locate(object.IDOf(value)); target == source.ID {
		return nil
	}
	e.targets = append(e.targets, policy.Target{Value: value, Field: field})
	return nil
}

// sourceOf returns the resource that an object is a copy of, or nil.
func (e *evaluation) sourceOf(metadata map[string]any) *cluster.Resource {
	if uid := object.String(metadata, "uid"); uid != "" {
		return e.request.Cluster.ByUID(uid)
	}
	return nil
}
