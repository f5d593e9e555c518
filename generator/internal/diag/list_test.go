package diag_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
)

func at(name, field string) diag.Place {
	return diag.Place{File: "f.yaml", Line: 3, Object: diag.ObjectRef{Kind: "Thing", Name: name, Line: 3}, Field: field}
}

func TestRepeatsAreFolded(t *testing.T) {
	var list diag.List
	for i := 30; i > 10; i-- {
		n := strconv.Itoa(i)
		list.Add(at(n, "").Infof("removed"))
		list.Add(at("p", "spec.a").Errorf("%s is missing", n).For("r", "Namespace/"+n))
		list.Add(at("p", "spec.b").Warnf(diag.TTL, "reason %d", i%2).For("r", "Namespace/"+n))
	}
	assert.Equal(t, `error: f.yaml:3: Thing/p: spec.a: rule "r", for Namespace/11: 11 is missing (20 times)
warning: f.yaml:3: Thing/p: spec.b: rule "r", for Namespace/12: reason 0 (10 times) [ttl]
warning: f.yaml:3: Thing/p: spec.b: rule "r", for Namespace/11: reason 1 (10 times) [ttl]
info: f.yaml:3: Thing/11: removed (and likewise for 19 more, 20 in all)
`, list.Fold().Text(false, true))
	results := manifest.Results(list.Fold(), nil)
	assert.Len(t, results, 23, "each removal is a result")
	assert.Equal(t, map[string]string{"code": "ttl", "line": "3", "rule": "r", "trigger": "Namespace/12"}, results[1].Tags)
}

func TestPrintable(t *testing.T) {
	assert.Equal(t, `grüß\n\x1b[0m\u202e`, diag.Printable("grüß\n\x1b[0m\u202e"))
}
