package adopt

import (
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// normalize returns copies of two objects with only what is worth comparing,
// and with the defaults filled in that depend on other fields.
func normalize(kind object.Kind, wantValue, liveValue map[string]any) (want, live map[string]any) {
	want, live = content(wantValue), content(liveValue)
	// Controllers add finalizers and owners of their own.
	for _, key := range []string{"finalizers", "ownerReferences"} {
		needed, had := object.List(wantValue, "metadata", key), object.List(liveValue, "metadata", key)
		if slices.ContainsFunc(needed, func(a any) bool { return !slices.ContainsFunc(had, func(b any) bool { return object.Equal(a, b) }) }) {
			object.Map(want, "metadata")[key], object.Map(live, "metadata")[key] = needed, had
		}
	}
	spec := object.Map(want, "spec")
	switch kind.String() {
	case "Secret":
		decodeSecret(want)
		decodeSecret(live)
		if want["type"] == "kubernetes.io/service-account-token" {
			for _, key := range []string{"token", "ca.crt", "namespace"} {
				delete(object.Map(want, "data"), key)
				delete(object.Map(live, "data"), key)
			}
		}
	case "Service":
		fillService(spec, object.Map(live, "spec"))
	case "LimitRange":
		fillLimits(spec)
	case "NetworkPolicy.networking.k8s.io":
		if len(object.List(spec, "policyTypes")) == 0 {
			types := []any{"Ingress"}
			if len(object.List(spec, "egress")) > 0 {
				types = append(types, "Egress")
			}
			want = object.With(want, types, "spec", "policyTypes")
		}
	case "ClusterRole.rbac.authorization.k8s.io":
		if want["aggregationRule"] != nil {
			delete(want, "rules")
			delete(live, "rules")
		}
	}
	return want, live
}

// content returns a deep copy less the identity and what the server keeps for itself.
func content(value map[string]any) map[string]any {
	copied := object.Map(object.AsApplied(value))
	for _, key := range []string{"apiVersion", "kind", "status", "sops"} {
		delete(copied, key)
	}
	copied["metadata"] = map[string]any{"labels": object.Get(copied, "metadata", "labels"), "annotations": object.Get(copied, "metadata", "annotations")}
	return copied
}

// decodeSecret folds stringData into data, in plain text: base64 may be wrapped.
func decodeSecret(secret map[string]any) {
	data := object.SecretData(secret)
	for key, encoded := range data {
		if plain, err := base64.StdEncoding.DecodeString(object.Text(encoded)); err == nil {
			data[key] = string(plain)
		}
	}
	secret["data"] = data
	delete(secret, "stringData")
}

func fillService(want, live map[string]any) {
	for _, spec := range []map[string]any{want, live} {
		for _, item := range object.List(spec, "ports") {
			if port := object.Map(item); port != nil && (port["targetPort"] == nil || isZero(port["targetPort"])) {
				port["targetPort"] = port["port"]
			}
		}
	}
	// Any other address is allotted, but None was asked for.
	if want != nil && live["clusterIP"] == "None" && object.String(want, "clusterIP") == "" {
		want["clusterIP"] = "allotted"
	}
}

func fillLimits(spec map[string]any) {
	for _, item := range object.List(spec, "limits") {
		limit := object.Map(item)
		if limit["type"] != "Container" {
			continue
		}
		for _, fill := range [][2]string{{"default", "max"}, {"defaultRequest", "default"}, {"defaultRequest", "min"}} {
			filled := map[string]any{}
			maps.Copy(filled, object.Map(limit, fill[1]))
			maps.Copy(filled, object.Map(limit, fill[0]))
			limit[fill[0]] = filled
		}
	}
}

// withoutMarks returns labels or annotations less Kyverno's, pregen's and a
// host's, and less those that a controller added in the cluster.
func withoutMarks(want, live map[string]any) (map[string]any, map[string]any) {
	overwritten := live[managedByLabel] == "kyverno"
	isMark := func(key string, _ any) bool {
		return strings.HasPrefix(key, kyvernoPrefix) || strings.HasPrefix(key, "pregen.dev/") || object.IsHostAnnotation(key) ||
			(key == managedByLabel && overwritten)
	}
	want, live = maps.Clone(want), maps.Clone(live)
	maps.DeleteFunc(want, isMark)
	maps.DeleteFunc(live, func(key string, value any) bool {
		return isMark(key, value) || (want[key] == nil && slices.ContainsFunc(addedKeys, func(added string) bool { return strings.HasPrefix(key, added) }))
	})
	return want, live
}
