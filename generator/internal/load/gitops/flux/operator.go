package flux

import (
	"cmp"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// syncOf returns the source that the operator makes for a FluxInstance's spec.sync, with the path to sync as spec.path.
func syncOf(instance *object.Object, namespace string) (reference, *object.Object) {
	sync := object.Map(instance.Value, "spec", "sync")
	namespace = cmp.Or(instance.ID.Namespace, namespace, "flux-system")
	ref := reference{Kind: object.String(sync, "kind"), Name: cmp.Or(object.String(sync, "name"), namespace), Namespace: namespace}
	return ref, instance.Edit(object.With(instance.Value, map[string]any{"url": sync["url"], "path": sync["path"]}, "spec"))
}

// operatorSource returns the source that a FluxInstance stands for, or nil.
func (b *builder) operatorSource(ref reference) *object.Object {
	for _, instance := range b.view.List(FluxInstance) {
		if made, source := syncOf(instance, ref.Namespace); made == ref.from(made.Namespace) {
			return source
		}
	}
	return nil
}

// fluxInstance builds the Kustomization that the operator makes for spec.sync.
func (b *builder) fluxInstance() *diag.Diagnostic {
	ref, source := syncOf(b.declared, b.view.Namespace)
	name := inArtifact(object.String(source.Value, "spec", "path"))
	b.app.Name, b.app.Path = ref.Name, name
	b.app.Labels = b.ownerLabels(Kustomization.Group)
	if err := b.needs(b.declared, "spec.sync"); err != nil {
		return err
	}
	// A Kustomization of that name in the repository takes the place of the operator's.
	files, dir, err := b.locateIn(source, ref, name, "spec.sync", 0)
	if err != nil {
		return err
	}
	spec, err := b.syncSpec(ref)
	if err != nil {
		return err
	}
	return b.sync(files, dir, "spec.sync.path", spec)
}

func (b *builder) syncSpec(reference) (spec kustomizationSpec, err *diag.Diagnostic) {
	return spec, nil
}

func (b *builder) resourceSet() *diag.Diagnostic {
	return b.errorf("spec", "is a ResourceSet, whose templates are not filled in").Curef("allow %s", diag.Unbuilt)
}
