package celexpr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/pregen-dev/pregen/generator/internal/lang/celexpr"
)

func TestImageLibrary(t *testing.T) {
	digest := "sha256:" + strings.Repeat("ab", 32)
	const parts = `cel.bind(i, image(%q), [i.registry(), i.repository(), i.tag(), i.digest(), i.identifier(), i.identifierWithSeparator()].join("|"))`
	for reference, want := range map[string]string{
		"web":                              "index.docker.io|library/web|latest||latest|:latest",
		"shop.example:5000/team/web:1.2":   "shop.example:5000|team/web|1.2||1.2|:1.2",
		"shop.example:5000/web@DIGEST":     "shop.example:5000|web||DIGEST|DIGEST|@DIGEST",
		"shop.example:5000/web:1.2@DIGEST": "shop.example:5000|web|1.2|DIGEST|1.2@DIGEST|@DIGEST",
	} {
		expression := fmt.Sprintf(parts, strings.ReplaceAll(reference, "DIGEST", digest))
		requireValues(t, celexpr.ClusterWide, [][2]string{{expression, `"` + strings.ReplaceAll(want, "DIGEST", digest) + `"`}})
	}
	requireValues(t, celexpr.Namespaced, [][2]string{
		{`[isImage("web:1"), isImage("Not one"), parseImageReference("web:1").containsDigest()]`, `[true, false, false]`},
	})
}
