package object

import (
	"encoding/base64"
	"maps"
)

// SecretData returns a Secret's data as the API server stores it, with
// stringData folded in.
func SecretData(secret map[string]any) map[string]any {
	data := map[string]any{}
	maps.Copy(data, Map(secret, "data"))
	for key, plain := range Map(secret, "stringData") {
		data[key] = base64.StdEncoding.EncodeToString([]byte(Text(plain)))
	}
	return data
}
