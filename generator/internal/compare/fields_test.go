package compare_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/compare"
)

func TestFields(t *testing.T) {
	marked := func(metadata string) string { return document("v1", "ConfigMap", "name: c, "+metadata, "data: {}") }
	for name, c := range map[string]struct {
		before, after string
		want          []string
	}{
		"the order of keys": {widget("a: 1, b: 2"), widget("b: 2, a: 1"), nil},
		"a scalar":          {widget("a: {b: 1}"), widget("a: {b: 2}"), []string{"spec.a.b: 1 -> 2"}},
		"a type":            {widget("a: 1"), widget("a: '1'"), []string{`spec.a: 1 -> "1"`}},
		"a new map":         {widget("a: 1"), widget("a: 1, b: {c: 2}"), []string{"spec.b.c: null -> 2"}},
		"a new empty map":   {widget("a: 1"), widget("a: 1, b: {}"), []string{"spec.b: null -> {}"}},
		"a dotted key":      {configMap("c", "app.conf: a"), configMap("c", "app.conf: b"), []string{`data["app.conf"]: "a" -> "b"`}},
		"a named item": {
			widget("l: [{name: a, v: 1}, {name: b, v: 1}]"), widget("l: [{name: a, v: 1}, {name: b, v: 2}]"), []string{"spec.l[b].v: 1 -> 2"},
		},
		"named items come and go": {
			widget("l: [{name: a}, {name: b}]"), widget("l: [{name: c}, {name: a}]"),
			[]string{`spec.l[c]: null -> {"name":"c"}`, `spec.l[b]: {"name":"b"} -> null`},
		},
		"a new order": {
			widget("l: [{name: a}, {name: b}]"), widget("l: [{name: b}, {name: a}]"),
			[]string{`spec.l: [{"name":"a"},{"name":"b"}] -> [{"name":"b"},{"name":"a"}]`},
		},
		"a name twice": {
			widget("l: [{name: a, v: 1}, {name: a, v: 2}]"), widget("l: [{name: a, v: 3}, {name: a, v: 2}]"), []string{"spec.l[0].v: 1 -> 3"},
		},
		"nameless items":    {widget("l: [{v: 1}, {v: 2}]"), widget("l: [{v: 1}, {v: 3}]"), []string{"spec.l[1].v: 2 -> 3"}},
		"a list of scalars": {widget("l: [1, 2]"), widget("l: [1, 3]"), []string{"spec.l: [1,2] -> [1,3]"}},

		"a null for none":          {widget("l: [{a: 1}]"), widget("l: [{a: 1, b: null}], c: null"), nil},
		"a null among strings":     {configMap("c", "a: b"), configMap("c", "a: b, c: null"), []string{`data.c: null -> ""`}},
		"a null for an empty text": {configMap("c", "a: ''"), configMap("c", "a: null"), nil},
		"a null label":             {marked(""), marked("labels: {a: null}"), []string{`metadata.labels.a: null -> ""`}},
		"empty labels":             {marked(""), marked("labels: {}, annotations: null"), nil},
		"a first label":            {marked("labels: {}"), marked("labels: {a: b}"), []string{`metadata.labels.a: null -> "b"`}},

		"stringData for data":  {secret("data: {k: b25l}"), secret("stringData: {k: one}"), nil},
		"stringData over data": {secret("data: {k: b25l}"), secret("data: {k: dHdv}, stringData: {k: one}"), nil},
		"other stringData":     {secret("data: {k: b25l}"), secret("stringData: {k: two}"), []string{`data.k: "(hidden)" -> "(hidden, changed)"`}},
	} {
		t.Run(name, func(t *testing.T) {
			found := changes(t, of(c.before), of(c.after))
			assert.Equal(t, c.want, fieldsOf(t, found))
			assert.Len(t, found, min(len(c.want), 1))
		})
	}
}

func TestSecretsAreHidden(t *testing.T) {
	const old, fresh = "Xq7old9Zk2w", "Jm4new8Rt5v"
	holding := func(value string) string { return secret("stringData: {password: " + value + "}") }
	labelling := policy("Secret", "r", `metadata: {labels: {token: "{{ to_upper(base64_decode(request.object.data.password)) }}"}}`)
	reading := job("generateName: m-, annotations: {pregen.dev/rerun-on: Secret/db}", "image: i")
	for name, c := range map[string]struct {
		base, head side
		// shows is what a reviewer still learns.
		shows string
	}{
		"a rotation":                {of(holding(old)), of(holding(fresh)), "data.password"},
		"a new key":                 {of(holding(old)), of(secret("stringData: {password: " + old + ", token: " + fresh + "}")), "data.token"},
		"a value moved into one":    {of(configMap("c", "a: b, pw: "+old)), of(configMap("c", "a: b"), holding(old)), "data.pw"},
		"a value moved out of one":  {of(configMap("c", "a: b"), holding(old)), of(configMap("c", "a: b, pw: "+old)), "data.pw"},
		"a value in a longer text":  {of(holding(old), widget("a: pw="+old)), of(holding(fresh), widget("a: key="+fresh)), "key=(hidden)"},
		"a value as a key":          {of(holding(old), widget("a: 1")), of(holding(old), widget("a: 1, "+old+": 1")), "spec.(hidden)"},
		"a value as a key in items": {of(holding(old), widget("l: []")), of(holding(old), widget("l: [{"+old+": 1}]")), "spec.l"},
		"a value as an item's name": {of(holding(old), widget("l: [{name: a}]")), of(holding(old), widget("l: [{name: a}, {name: "+old+"}]")), "spec.l[(hidden)]"},
		"a label made of one":       {of(holding(old), labelling), of(holding(fresh), labelling), "metadata.labels.token"},
		"a Job's input":             {of(holding(old), reading), of(holding(fresh), reading), "Secret db: key password"},
	} {
		t.Run(name, func(t *testing.T) {
			report := asJSON(t, changes(t, c.base, c.head))
			assert.Contains(t, report, c.shows)
			// The last two are the values in base64.
			assert.NotRegexp(t, "(?i)"+old+"|"+fresh+"|WHE3b2xk|Sm00bmV3", report)
		})
	}
}

func TestUnstableFields(t *testing.T) {
	for name, c := range map[string]struct {
		before, after  string
		field          []any
		want, unstable []string
	}{
		"alone":            {widget("a: 1"), widget("a: 2"), []any{"spec", "a"}, nil, []string{"Widget/shop/w"}},
		"beside a change":  {widget("a: 1, b: 1"), widget("a: 2, b: 2"), []any{"spec", "a"}, []string{"spec.b: 1 -> 2"}, []string{"Widget/shop/w"}},
		"an item":          {widget("l: [1, 2]"), widget("l: [1, 3]"), []any{"spec", "l", 1}, nil, []string{"Widget/shop/w"}},
		"within an item":   {widget("l: [{a: 1}]"), widget("l: [{a: 2}]"), []any{"spec", "l", 0, "a"}, nil, []string{"Widget/shop/w"}},
		"equal by chance":  {widget("a: 1"), widget("a: 1"), []any{"spec", "a"}, nil, nil},
		"a name at random": {configMap("a", ""), configMap("b", ""), []any{"metadata", "name"}, nil, []string{"ConfigMap/shop/(random, from <stdin>)"}},
	} {
		t.Run(name, func(t *testing.T) {
			base, head := of(c.before), of(c.after)
			base.unstable = map[string][]any{"Widget": c.field, "ConfigMap": c.field}
			head.unstable = base.unstable
			found, unstable := compare.States(base.state(t), head.state(t), false)
			assert.Equal(t, c.want, fieldsOf(t, found))
			assert.Len(t, found, len(c.want))
			assert.Equal(t, c.unstable, unstable)
		})
	}
}
