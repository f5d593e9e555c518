package naming

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/pregen-dev/pregen/generator/internal/testing/seeded"
)

func TestJoinOverlay(t *testing.T) {
	for name, want := range map[string]string{
		"": "m-", "m": "m-", "m-": "m-", "m-0123456789": "m-", "other": "m-", "am-": "m-",
		"prod-m--v2": "prod-m-v2-", "prod-m-0123abcdef-v2": "prod-m-v2-", "m-2-": "m-2-",
	} {
		assert.Equal(t, want, joinOverlay("m-", name), name)
	}
}

func TestJoinOverlayIsTheDocumentedExpression(t *testing.T) {
	words := rapid.SliceOfN(rapid.SampledFrom([]string{"m", "m-", "-", "x", "0123456789", "abcdef", "."}), 0, 7)
	seeded.Check(t, 3000, func(t *rapid.T) {
		prefix := rapid.SampledFrom([]string{"m-", "m", "x-m-", "m-0123456789-"}).Draw(t, "prefix")
		name := strings.Join(words.Draw(t, "name"), "")
		want := prefix
		if parts := regexp.MustCompile(`^(|.*?-)` + prefix + `(?:.*?[0-9a-f]{10}-)?-*(.*?)-*$`).FindStringSubmatch(name + "-"); parts != nil {
			if want = parts[1] + prefix; parts[2] != "" {
				want += parts[2] + "-"
			}
		}
		require.Equal(t, want, joinOverlay(prefix, name))
	})
}
