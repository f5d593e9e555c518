package jmespath

import (
	_ "crypto/sha512" // A digest parses only if its hash is linked in.
	"fmt"
	"maps"
	"path"
	"strings"

	"github.com/distribution/reference"
)

const defaultRegistry = "docker.io"

// ParseImage splits a container image reference into the parts that Kyverno's
// variable images has. Defaults are filled in, but "library/" is never added.
// Empty parts are left out.
func ParseImage(ref string) (map[string]any, error) {
	parsed, err := reference.Parse(withRegistry(ref))
	if err != nil {
		return nil, fmt.Errorf("image %q: %w", ref, err)
	}
	var registry, repository, name, tag, digest string
	if named, ok := parsed.(reference.Named); ok {
		registry, repository = reference.Domain(named), reference.Path(named)
		name = path.Base(repository)
	}
	if tagged, ok := parsed.(reference.Tagged); ok {
		tag = tagged.Tag()
	}
	if digested, ok := parsed.(reference.Digested); ok {
		digest = digested.Digest().String()
	} else if tag == "" {
		tag = "latest"
	}
	// As in Kyverno, this ends in the colon if there is only a digest.
	withTag := path.Join(registry, repository) + ":" + tag
	image := map[string]any{
		"registry": registry, "path": repository, "name": name, "tag": tag, "digest": digest, "reference": withTag, "referenceWithTag": withTag,
	}
	if digest != "" {
		image["reference"] = path.Join(registry, repository) + "@" + digest
	}
	maps.DeleteFunc(image, func(_ string, part any) bool { return part == "" })
	return image, nil
}

func withRegistry(ref string) string {
	first, _, hasPath := strings.Cut(ref, "/")
	if hasPath && (strings.ContainsAny(first, ".:") || first == "localhost" || first != strings.ToLower(first)) {
		return ref
	}
	return defaultRegistry + "/" + ref
}
