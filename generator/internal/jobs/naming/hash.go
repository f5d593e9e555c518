package naming

import (
	"maps"
	"slices"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// HashData is everything that a Job's hash is made of.
type HashData struct {
	Prefix string
	// Spec is less the fields that may change in place.
	Spec          map[string]any
	Salt, JobSalt string
	Inputs        []Input
	// Open is set if an object that is not in the input could have been one of the Inputs.
	Open bool
}

// Input is an object whose content renames a Job.
type Input struct {
	ID     object.ID
	Digest object.Digest
	// Rerun is set if rerun-on lists the object, and not if the template refers to it.
	Rerun  bool
	Object *object.Object
}

// mutableFields are the fields of a Job's spec that the API server lets change.
var mutableFields = []string{
	"parallelism", "activeDeadlineSeconds", "backoffLimit", ttlField,
	"suspend", "maxFailedIndexes", "podReplacementPolicy", "manualSelector",
}

// Hash returns the ten hex digits that end the name.
func (r HashData) Hash() string {
	hashed := map[string]any{"prefix": r.Prefix}
	if len(r.Spec) > 0 {
		hashed["spec"] = r.Spec
	}
	if r.Salt != "" {
		hashed["salt"] = r.Salt
	}
	if r.JobSalt != "" {
		hashed["jobSalt"] = r.JobSalt
	}
	var digests []string
	for _, input := range r.Inputs {
		digests = append(digests, input.Digest.String())
	}
	if slices.Sort(digests); len(digests) > 0 {
		hashed["inputs"] = slices.Compact(digests)
	}
	return object.DigestOf(hashed).Short()
}

// hashedSpec returns what of a spec needs a new object when it changes.
func hashedSpec(kind object.Kind, spec map[string]any) map[string]any {
	if kind != object.Job {
		return spec
	}
	hashed := map[string]any{}
	maps.Copy(hashed, spec)
	// The server's default depends on parallelism, which is about to be dropped.
	if spec["completions"] == nil && spec["parallelism"] == nil {
		hashed["completions"] = int64(1)
	}
	for _, field := range mutableFields {
		delete(hashed, field)
	}
	return hashed
}

// inputDigest is of an object in which Jobs go by their prefixes.
func inputDigest(kind object.Kind, name string, value map[string]any) object.Digest {
	return object.DigestOf(map[string]any{"kind": kind.Name, "name": name, "content": inputContent(kind, value)})
}

func inputContent(kind object.Kind, value map[string]any) any {
	if path := object.TemplatePath(kind); path != nil {
		return object.Get(value, path...)
	}
	return body(value)
}

// body is all of an object but its type, metadata and status.
func body(value map[string]any) map[string]any {
	rest := maps.Clone(value)
	for _, field := range []string{"apiVersion", "kind", "metadata", "status"} {
		delete(rest, field)
	}
	return rest
}
