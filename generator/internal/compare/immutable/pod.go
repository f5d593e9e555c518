package immutable

import (
	"maps"
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// podDefaults are filled in for a Pod, but not for a template.
var podDefaults = map[string]any{
	"enableServiceLinks": true,
	"serviceAccountName": "default",
	"preemptionPolicy":   "PreemptLowerPriority",
	"priority":           int64(0),
}

func podChanged(u update) bool {
	ignored := [][]string{{"activeDeadlineSeconds"}, {"tolerations"}, {"schedulingGates"}} // These have rows.
	if object.Get(u.was, "schedulingGates") != nil {
		ignored = append(ignored, []string{"nodeSelector"}, []string{"affinity", "nodeAffinity"})
	}
	was, is := blanked(object.Map(u.was), ignored), blanked(object.Map(u.is), ignored)
	for key, value := range podDefaults {
		for _, spec := range []map[string]any{was, is} {
			if spec[key] == nil {
				spec[key] = value
			}
		}
	}
	for _, key := range []string{"containers", "initContainers"} {
		old := object.List(u.spelt[0], "spec", key)
		was[key] = fixedContainers(object.List(was, key), old, nil)
		is[key] = fixedContainers(object.List(is, key), object.List(u.spelt[1], "spec", key), old)
	}
	return !object.Equal(was, is)
}

// fixedContainers returns containers less their images, with the defaults that depend on other fields.
// spelt is the same containers as written, and old is what they replace.
func fixedContainers(containers, spelt, old []any) []any {
	fixed := make([]any, len(containers))
	for i, container := range containers {
		policy := object.String(spelt[i], "imagePullPolicy")
		if policy == "" {
			image := object.String(container, "image")
			// A policy that was never written stays as the old image made it.
			if i < len(old) && object.String(old[i], "imagePullPolicy") == "" {
				image = object.String(old[i], "image")
			}
			policy = defaultPullPolicy(image)
		}
		requests := map[string]any{}
		maps.Copy(requests, object.Map(container, "resources", "limits"))
		maps.Copy(requests, object.Map(container, "resources", "requests"))

		fields := object.With(object.Map(container), requests, "resources", "requests")
		fields["imagePullPolicy"] = policy
		delete(fields, "image")
		fixed[i] = fields
	}
	return fixed
}

func deadlineExtended(u update) bool {
	was, had := u.was.(int64)
	is, _ := u.is.(int64)
	return had && (u.is == nil || is > was)
}

func tolerationLost(u update) bool {
	return !includes(timeless(u.is), timeless(u.was))
}

// timeless returns tolerations less their seconds, which may change.
func timeless(tolerations any) []any {
	var all []any
	for _, toleration := range object.List(tolerations) {
		all = append(all, object.Without(object.Map(toleration), "tolerationSeconds"))
	}
	return all
}

func gateAdded(u update) bool { return !includes(object.List(u.was), object.List(u.is)) }

func includes(all, some []any) bool {
	for _, item := range some {
		if !slices.ContainsFunc(all, func(other any) bool { return object.Equal(item, other) }) {
			return false
		}
	}
	return true
}
