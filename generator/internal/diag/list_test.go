package diag_test

import (
	"strconv"
	"strings"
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
	assert.Equal(t, `error: f.yaml:3: Thing/p: spec.a: 11 is missing
  rule "r", for Namespace/11 (20 times)
warning: f.yaml:3: Thing/p: spec.b: reason 0 [ttl]
  rule "r", for Namespace/12 (10 times)
warning: f.yaml:3: Thing/p: spec.b: reason 1 [ttl]
  rule "r", for Namespace/11 (10 times)
info: f.yaml:3: Thing/11: removed
  and likewise for 19 more, 20 in all
`, list.Fold().Text(false))
	results := manifest.Results(list.Fold(), nil)
	assert.Len(t, results, 23, "each removal is a result")
	assert.Equal(t, map[string]string{"code": "ttl", "line": "3", "rule": "r", "trigger": "Namespace/12"}, results[1].Tags)
}

func TestTheFirstLineFitsATerminal(t *testing.T) {
	long := strings.Repeat("x", 70)
	for want, d := range map[string]*diag.Diagnostic{
		"error: f.yaml:3: is wrong in some way\n  Thing/" + long + ", spec\n":         at(long, "spec").Errorf("is wrong in some way"),
		"error: f.yaml:3: Thing/a: holds\n  " + long + " " + long + "\n":              at("a", "").Errorf("holds %s %s", long, long),
		"error: .../f.yaml:3: is wrong in some way\n  " + long + "/folder/f.yaml:3\n": diag.InFile(long+"/folder/f.yaml", 3).Errorf("is wrong in some way"),
		"error: is one thing,\n  and " + long + " and a good deal more\n":             diag.Errorf("is one thing, and %s and a good deal more", long),
		"error: " + long + long + ": is\n  wrong\n":                                   diag.InFile(long+long, 0).Errorf("is wrong"),
		"error: " + long + long + "\n":                                                diag.Errorf("%s", long+long),
	} {
		assert.Equal(t, want, diag.List{d}.Text(false))
	}
}

func TestACodesCureIsShownOnce(t *testing.T) {
	var list diag.List
	for _, name := range []string{"a", "b"} {
		list.Add(at(name, "").Warnf(diag.TTL, "has a TTL").Curef("remove it"))
		list.Add(at(name, "").Errorf("is wrong").Curef("correct it"))
	}
	text := list.Fold().Text(false)
	assert.Equal(t, []int{1, 2}, []int{strings.Count(text, "\n  fix: remove it\n"), strings.Count(text, "\n  fix: correct it\n")})
}

func TestPrintable(t *testing.T) {
	assert.Equal(t, `grüß\n\x1b[0m\u202e`, diag.Printable("grüß\n\x1b[0m\u202e"))
}
