package object

// QuoteStringFields makes a string of a plain yes or no where Kubernetes takes
// nothing else: in names, labels, annotations and the data of ConfigMaps and
// Secrets. It edits an object's value that the caller has not shared yet.
func QuoteStringFields(value map[string]any) {
	if !anyShared.Load() {
		return
	}
	switch IDOf(value).Kind {
	case ConfigMap, Secret:
		quoteEntries(value, "data", "binaryData", "stringData")
	case Kind{Name: "Service"}, Kind{Name: "ReplicationController"}:
		quoteEntries(Map(value, "spec"), "selector")
	}
	metadata := Map(value, "metadata")
	for _, key := range []string{"name", "generateName", "namespace"} {
		if text, isText := metadata[key].(string); isText {
			metadata[key] = Quoted(text)
		}
	}
	quoteLabels(value)
}

// quoteLabels finds labels and annotations at any depth, and the selectors that must equal them.
func quoteLabels(value any) {
	for _, item := range List(value) {
		quoteLabels(item)
	}
	if fields := Map(value); fields != nil {
		quoteEntries(Map(fields, "metadata"), "labels", "annotations")
		quoteEntries(fields, "matchLabels", "nodeSelector")
		for _, field := range fields {
			quoteLabels(field)
		}
	}
}

func quoteEntries(parent map[string]any, fields ...string) {
	for _, field := range fields {
		entries := Map(parent, field)
		if entries == nil {
			continue
		}
		quoted := make(map[string]any, len(entries))
		for key, value := range entries {
			if text, isText := value.(string); isText {
				value = Quoted(text)
			}
			quoted[Quoted(key)] = value
		}
		parent[field] = quoted
	}
}
