package immutable

import "github.com/pregen-dev/pregen/generator/internal/object"

// whileSuspended is what may change in the template of a suspended Job that has never started.
var whileSuspended = [][]string{
	{"metadata", "labels"},
	{"metadata", "annotations"},
	{"spec", "nodeSelector"},
	{"spec", "tolerations"},
	{"spec", "schedulingGates"},
	{"spec", "affinity", "nodeAffinity"},
}

func jobTemplateChanged(u update) bool {
	was, is := object.Map(u.was), object.Map(u.is)
	if object.Get(u.before, "spec", "suspend") == true {
		was, is = blanked(was, whileSuspended), blanked(is, whileSuspended)
	}
	return !object.Equal(was, is)
}

// blanked returns fields with the same value at each path, and so with the maps that lead there.
func blanked(fields map[string]any, paths [][]string) map[string]any {
	for _, path := range paths {
		fields = object.With(fields, nil, path...)
	}
	return fields
}

// completionsChanged follows the default: completions is 1 only if parallelism is unset too.
func completionsChanged(u update) bool {
	var one any = int64(1)
	hadParallelism := object.Get(u.before, "spec", "parallelism") != nil
	parallelism := object.Get(u.after, "spec", "parallelism")
	switch {
	case u.was == nil && u.is == nil:
		return false
	case u.was == nil && !hadParallelism:
		u.was = one
	case u.is == nil && hadParallelism && parallelism == nil:
		// If parallelism was never written, the server keeps its default, and gives completions none.
		u.is = one
	}
	if parallelism == nil {
		parallelism = one
	}
	elastic := object.String(u.after, "spec", "completionMode") == "Indexed" && object.Equal(u.is, parallelism)
	return changed(u) && !elastic
}
