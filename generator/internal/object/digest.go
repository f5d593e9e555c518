package object

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/pregen-dev/pregen/generator/internal/util/lists"

	"github.com/gowebpki/jcs"
)

// Digest identifies a value whatever its spelling. It is a stored format: Job
// names are made of it.
type Digest [sha256.Size]byte

// DigestOf returns the SHA-256 of a plain value's RFC 8785 JSON, with null map
// entries dropped at every depth.
func DigestOf(value any) Digest {
	text, err := json.Marshal(withoutNulls(value))
	if err == nil {
		text, err = jcs.Transform(text)
	}
	if err != nil {
		// Document.Read and Plain let only JSON values in.
		panic(fmt.Sprintf("digest of a value that is not plain: %v", err))
	}
	return sha256.Sum256(text)
}

// String is all 64 hex digits.
func (d Digest) String() string { return hex.EncodeToString(d[:]) }

// Short is the first ten hex digits.
func (d Digest) Short() string { return hex.EncodeToString(d[:5]) }

func withoutNulls(value any) any {
	switch v := value.(type) {
	case map[string]any:
		fields := make(map[string]any, len(v))
		for key, field := range v {
			if field != nil {
				fields[key] = withoutNulls(field)
			}
		}
		return fields
	case []any:
		return lists.Map(v, withoutNulls)
	}
	return value
}
