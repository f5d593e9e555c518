package policy

import "github.com/pregen-dev/pregen/generator/internal/object"

// Admission returns the fields of the admission request that would create the
// trigger, but for object, whose numbers each language needs in its own form.
func (r *Request) Admission() map[string]any {
	trigger := r.Trigger
	group, version := object.SplitAPIVersion(trigger.APIVersion)
	kind := map[string]any{"group": group, "version": version, "kind": trigger.ID.Kind.Name}
	resource := map[string]any{"group": group, "version": version, "resource": r.Cluster.Plural(trigger.ID.Kind)}
	return map[string]any{
		"operation": Operation, "dryRun": false, "oldObject": nil,
		// The API server counts a Namespace as lying in itself.
		"name": trigger.ID.Name, "namespace": trigger.RequestNamespace(),
		"kind": kind, "requestKind": kind,
		"resource": resource, "requestResource": resource,
		"subResource": "", "requestSubResource": "",
		"options": map[string]any{"apiVersion": "meta.k8s.io/v1", "kind": "CreateOptions"},
	}
}

// Operation is that of every request.
const Operation = "CREATE"
