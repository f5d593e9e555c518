package jmespath

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"hash"

	gojmespath "github.com/kyverno/go-jmespath"

	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

var encodingFunctions = map[string]function{
	"base64_encode": total1(aString, func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }),
	"base64_decode": fn1(aString, func(text string) (string, error) {
		decoded, err := base64.StdEncoding.DecodeString(text)
		return string(decoded), err
	}),
	"md5":    hexDigest(md5.New),
	"sha1":   hexDigest(sha1.New),
	"sha256": hexDigest(sha256.New),
}

func hexDigest(newHash func() hash.Hash) function {
	return total1(aString, func(text string) string {
		digest := newHash()
		digest.Write([]byte(text))
		return hex.EncodeToString(digest.Sum(nil))
	})
}

// decodesBytes reports whether a node can give a string that is not UTF-8.
func decodesBytes(n node) bool {
	return n.NodeType == gojmespath.ASTFunctionExpression && (n.Value == "base64_decode" || n.Value == "parse_yaml")
}

// validText replaces each invalid byte with U+FFFD, as Kyverno's passage through JSON does.
func validText(value any) any {
	switch value := value.(type) {
	case string:
		return string([]rune(value))
	case []any:
		return lists.Map(value, validText)
	case map[string]any:
		fields := make(map[string]any, len(value))
		for _, key := range object.SortedKeys(value) {
			fields[string([]rune(key))] = validText(value[key])
		}
		return fields
	}
	return value
}
