package classic

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/lang/jmespath"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/policy"
)

var (
	builtInNames = []string{"request", "images", "serviceAccountName", "serviceAccountNamespace"}
	elementNames = []string{"element", "elementIndex", "element0", "elementIndex0"}
)

// clusterOnly names the variable if only a real admission request has it, and else is "".
func (r read) clusterOnly() string {
	switch r.name {
	case "":
		return "@ as a whole, and with it request.userInfo"
	case "serviceAccountName", "serviceAccountNamespace":
		return r.name
	case "request":
		switch r.key {
		case "":
			return "request as a whole, and with it request.userInfo"
		case "userInfo", "roles", "clusterRoles", "uid":
			return "request." + r.key
		}
	}
	return ""
}

// identityField answers the commonest expressions without building any variable.
func identityField(expression string, trigger *cluster.Resource) string {
	switch expression {
	case "request.object.metadata.name", "request.name":
		return trigger.ID.Name
	case "request.object.metadata.namespace":
		return trigger.ID.Namespace
	case "request.namespace":
		return trigger.RequestNamespace()
	}
	return ""
}

// requestField returns a field of the admission request that would create the trigger.
func requestField(r *policy.Request, key string) (value any, found bool) {
	// The commonest two cost nothing, and need no cluster.
	switch key {
	case "object":
		return r.Trigger.Floats(), true
	case "operation":
		return policy.Operation, true
	}
	value, found = r.Admission()[key]
	return value, found
}

// imagesOf returns the variable images, which is nil for a trigger without containers.
func imagesOf(trigger *cluster.Resource) (map[string]any, error) {
	template := object.TemplatePath(trigger.ID.Kind)
	if template == nil && trigger.ID.Kind != object.Pod {
		return nil, nil
	}
	var images map[string]any
	for _, list := range []string{"initContainers", "containers", "ephemeralContainers"} {
		path := slices.Concat(template, []string{"spec", list})
		byName := map[string]any{}
		for i, container := range object.List(trigger.Value(), path...) {
			reference := object.String(container, "image")
			if strings.TrimSpace(reference) == "" {
				continue
			}
			image, err := jmespath.ParseImage(reference)
			if err != nil {
				return nil, err
			}
			image["jsonPointer"] = "/" + strings.Join(path, "/") + "/" + strconv.Itoa(i) + "/image"
			byName[object.String(container, "name")] = image
		}
		if len(byName) > 0 {
			images = object.With(images, byName, list)
		}
	}
	return images, nil
}
