package appset

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops/argocd/plain"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

func environment(t *testing.T) Environment {
	t.Helper()
	dir := t.TempDir()
	for name, content := range map[string]string{
		"apps/Web_1/x": "", "apps/db/deep/x": "", "apps/.hidden/x": "", ".git/config.json": "{}",
		"env/eu/prod/config.json": `{"name": "a", "size": 3, "db": {"hosts": ["x", "y"]}}`,
		"env/dev/config.json":     "- name: b\n- name: c",
		"env/dev/broken.txt":      "text",
		"out/.pregen-output":      "", "out/prod/config.json": "{}",
	} {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	require.NoError(t, os.Mkdir(filepath.Join(dir, "apps/empty"), 0o755))
	return Environment{
		Repository: build.Open(dir, "", build.Options{}),
		Cluster: func() Cluster {
			return Cluster{Name: "Prod_EU", Server: "https://here", Labels: map[string]string{"tier": "gold"}}
		},
		IsEnabled: func(string) bool { return false },
		CheckGit:  func(string, string, string) *diag.Diagnostic { return nil },
	}
}

func generate(t *testing.T, e Environment, spec string) ([]Application, diag.List) {
	t.Helper()
	file, errs := manifest.Parse([]byte("{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: set}, spec: {"+spec+"}}"), object.Origin{})
	require.Empty(t, errs)
	return Generate(file.Objects()[0], e)
}

// names generates a set whose template is only a name. It is a Go template unless that starts with {{ and a letter.
func names(t *testing.T, e Environment, generators, name string) (string, string) {
	t.Helper()
	goTemplate := strings.Contains(name, "{{.") || strings.Contains(name, "{{ ")
	applications, errs := generate(t, e, fmt.Sprintf("goTemplate: %t, generators: [%s], template: {metadata: {name: %q}}", goTemplate, generators, name))
	return strings.Join(lists.Map(applications, func(a Application) string { return a.Name }), " "), errs.String()
}

func TestGenerators(t *testing.T) {
	const ab = "{list: {elements: [{k: a}, {k: b}]}}"
	e := environment(t)
	for _, c := range []struct{ about, generators, name, want, err string }{
		{"list", "{list: {elements: [{k: a, values: {v: b}}], elementsYaml: '[{k: c}]'}}", "{{k}}-{{values.v}}", "a-b c-{{values.v}}", ""},
		{"number in a list", "{list: {elements: [{k: 1}]}}", "{{k}}", "", "elements[0].k: is no string"},
		{"nested list", "{list: {elements: [{k: {j: 1}}]}}", "{{.k.j}}", "1", ""},
		{"repeated name", ab, "same", "same", "two Applications are called same"},
		{"selector", "{list: {elements: [{k: a/b}, {k: b}]}, selector: {matchLabels: {k: a/b}}}", "{{k}}", "a/b", ""},
		{"nested selector", "{list: {elements: [{k: {j: 1}}, {k: {j: 2}}]}, selector: {matchExpressions: [{key: k.j, operator: NotIn, values: ['1']}]}}", "{{.k.j}}", "2", ""},
		{"bad operator", "{list: {}, selector: {matchExpressions: [{key: k, operator: in}]}}", "x", "", `"in" is no operator`},
		{"service", "{pullRequest: {}}, " + ab, "{{k}}", "a b", "the pullRequest generator needs a service"},
		{"unknown", "{lists: {}}", "x", "", "has no generator"},

		{"directories", "{git: {directories: [{path: apps/*}]}}", "{{path}},{{path[0]}},{{path.basenameNormalized}}", "apps/Web_1,apps,web-1 apps/db,apps,db", ""},
		{"exclusion first", "{git: {directories: [{path: apps/db, exclude: true}, {path: apps/*}]}}", "{{.path.basename}}", "Web_1", ""},
		{"prefix", "{git: {pathParamPrefix: p, values: {v: '{{p.path.basename}}'}, directories: [{path: apps/*/*}]}}", "{{values.v}}", "deep", ""},
		{"nested prefix", "{git: {pathParamPrefix: p, directories: [{path: apps/**/deep}]}}", "{{ index .p.path.segments 1 }}", "db", ""},
		{"output by chance", "{git: {directories: [{path: '*'}, {path: '*/prod'}]}}", "{{path}}", "apps env", ""},
		{"output on purpose", "{git: {directories: [{path: out/*}, {path: out/later}]}}", "{{path}}", "out/later out/prod", ""},
		{"files", "{git: {files: [{path: '*/config.json'}]}}", "{{name}},{{path}},{{path.filename}}", "b,env/dev,config.json c,env/dev,config.json a,env/eu/prod,config.json", ""},
		{"dotted keys", "{git: {files: [{path: env/eu}]}}", "{{size}}{{db.hosts.1}}", "3y", ""},
		{"excluded file", "{git: {files: [{path: 'env/**/*.js[!x]n'}, {path: env/dev/*, exclude: true}]}}", "{{.db.hosts}}", "[x y]", ""},
		{"bad file", "{git: {files: [{path: env/dev/*}]}}", "x", "", "env/dev/broken.txt is no map"},

		{"cluster", "{clusters: {values: {v: '{{nameNormalized}}'}}}", "{{name}},{{server}},{{metadata.labels.tier}},{{values.v}}", "Prod_EU,https://here,gold,prod-eu", ""},
		{"cluster's labels", "{clusters: {selector: {matchLabels: {tier: gold}}}}", `{{.metadata.labels.tier}}{{ index .metadata.labels "none" }}`, "gold", ""},
		{"other clusters", "{clusters: {selector: {matchExpressions: [{key: tier, operator: DoesNotExist}]}}}", "x", "", ""},
		{"flat list", "{clusters: {flatList: true}}", "{{ range .clusters }}{{.name}}{{ end }}", "Prod_EU", ""},

		{"matrix", "{matrix: {generators: [" + ab + ", {list: {elements: [{j: '{{k}}1'}, {j: '2'}]}}]}}", "{{k}}{{j}}", "aa1 a2 bb1 b2", ""},
		{"clash", "{matrix: {generators: [" + ab + ", " + ab + "]}}", "{{k}}", "", "both generators give the parameter k"},
		{"first wins", "{matrix: {generators: [{list: {elements: [{m: {a: 1}}]}}, {list: {elements: [{m: {a: 2, b: 3}}]}}]}}", "{{.m.a}}{{.m.b}}", "13", ""},
		{"elements from a file", "{matrix: {generators: [{git: {files: [{path: env/eu/*}]}}, {list: {elementsYaml: '[{{ range .db.hosts }}{h: {{ toJson . }}},{{ end }}]'}}]}}", "{{.h}}", "x y", ""},
		{"values of both", "{matrix: {generators: [" + ab + ", {clusters: {values: {x: '{{.k}}', z: '{{.name}}'}}}]}}", "{{.values.x}}{{.values.z}}", "aProd_EU bProd_EU", ""},
		{"three", "{matrix: {generators: [" + ab + "," + ab + "," + ab + "]}}", "x", "", "has 3 generators"},
		{"merge", "{merge: {mergeKeys: [k], generators: [{list: {elements: [{k: a, v: '1'}, {k: b, v: '1'}]}}, {list: {elements: [{k: b, v: '2'}, {k: c}]}}]}}", "{{k}}{{v}}", "a1 b2", ""},
		{"merged values", "{merge: {mergeKeys: [name], generators: [{clusters: {values: {a: '1', b: '1'}}}, {list: {elements: [{name: Prod_EU, values: {b: '2'}}]}}]}}", "{{.values.a}}{{.values.b}}", "12", ""},
		{"repeated key", "{merge: {mergeKeys: [none], generators: [" + ab + "," + ab + "]}}", "x", "", "two of its rows have the same none"},
		{"nested", "{matrix: {generators: [" + ab + ", {matrix: {generators: [{clusters: {}}, {list: {elements: [{j: '{{k}}'}]}}]}}]}}", "{{j}}{{name}}", "aProd_EU bProd_EU", ""},
		{"too deep", "{matrix: {generators: [{matrix: {generators: [{merge: {}}, " + ab + "]}}, " + ab + "]}}", "x", "", "lies deeper"},
	} {
		t.Run(c.about, func(t *testing.T) {
			got, errs := names(t, e, c.generators, c.name)
			assert.Equal(t, c.want, got)
			assert.Contains(t, errs, c.err)
			assert.Equal(t, c.err == "", errs == "", errs)
		})
	}
}

func TestServerFlags(t *testing.T) {
	e := environment(t)
	e.IsEnabled = func(string) bool { return true }
	got, _ := names(t, e, "{git: {files: [{path: env/*/config.json}]}}, {git: {directories: [{path: apps/.*}]}}", "{{path.basename}}{{name}}")
	assert.Equal(t, "devb devc .hidden{{name}}", got)
}

func TestUnlabelledCluster(t *testing.T) {
	e := environment(t)
	e.Cluster = func() Cluster { return Cluster{Name: "prod", Unlabelled: true} }
	for _, generator := range []string{"{clusters: {selector: {matchLabels: {tier: gold}}}}", "{clusters: {}, selector: {matchLabels: {metadata.labels.tier: gold}}}"} {
		got, errs := names(t, e, generator, "x")
		assert.Empty(t, got)
		assert.Contains(t, errs, "asks for the label tier, and the cluster has none; give the cluster prod its labels")
	}
}

func TestTemplates(t *testing.T) {
	applications, errs := generate(t, Environment{}, `goTemplate: true, goTemplateOptions: [missingkey=error],
  generators: [{list: {elements: [{k: a}], template: {metadata: {}, spec: {project: '', source: {path: own, helm: {valuesObject: {b: 2}}}}}}}],
  template: {metadata: {name: '{{.k}}', labels: {'{{.k}}': x}}, spec: {project: p, gone: x, list: [1], source: {path: base, repoURL: u, helm: {valuesObject: {a: 1}}}}},
  templatePatch: '{spec: {project: q, gone: null, list: [{{.k}}], source: {targetRevision: v}}}'`)
	require.Empty(t, errs)
	require.Len(t, applications, 1)
	want, _ := plain.ParseMap([]byte(`{metadata: {name: a, labels: {a: x}},
  spec: {project: p, list: [a], source: {path: own, repoURL: u, targetRevision: v, helm: {valuesObject: {b: 2}}}}}`))
	assert.Equal(t, want, applications[0].Value)

	for spec, want := range map[string]string{
		"goTemplateOptions: [missingkey=error]": `spec.template.metadata.name: map has no entry for key "none"`,
		"goTemplateOptions: [strict]":           `"strict" is no option`,
		"templatePatch: '- a'":                  "gives no YAML map",
	} {
		_, errs := generate(t, Environment{}, spec+", goTemplate: true, generators: [{list: {elements: [{k: a}]}}], template: {metadata: {name: '{{.none}}'}}")
		assert.Contains(t, errs.String(), want)
	}
}

const oneRow = "{list: {elements: [{k: My_App.x, m: {b: 1, a: 2}}]}}"

func TestFunctions(t *testing.T) {
	for text, want := range map[string]string{
		`{{ .none }}|{{ .none | default "d" }}`:                                                               "<no value>|d",
		`{{ normalize .k }} {{ slugify .k }}`:                                                                 "my-app.x my-app-x",
		`{{ slugify 5 .k }} {{ slugify 5 false .k }}`:                                                         "my my-ap",
		`{{ keys .m }}{{ values .m }}`:                                                                        "[a b][2 1]",
		`{{ (toYaml .m | fromYaml).a }}{{ fromYamlArray "[x]" }}`:                                             "2[x]",
		`{{ eq .k "a" "My_App.x" }} {{ ne .none "a" }} {{ eq .m.a 2.0 }}`:                                     "true true true",
		`{{ merge (dict "a" 0 "c" 1) .m }}`:                                                                   "map[a:2 b:1 c:1]",
		`{{ define "d" }}{{ . }}{{ end }}{{ template "d" printf "%02d" 1 }}`:                                  "01",
		`{{ range $i := until 3 }}{{ if $i }}{{ $i }}{{ end }}{{ end }}`:                                      "12",
		`{{ $p := dict "y" 1 }}{{ len (merge (dict "p" $p "q" $p) (dict "p" (dict "x" $p)) (dict "q" $p)) }}`: "2",
	} {
		got, errs := names(t, Environment{}, oneRow, text)
		assert.Empty(t, errs, text)
		assert.Equal(t, want, got, text)
	}
}

func TestRefusedTemplates(t *testing.T) {
	const work, large = "pass the limit on work", "passes 4 MiB"
	for text, want := range map[string]string{
		`{{ now }}`:                        "the function now reads the clock",
		`{{ randAlpha 3 }}`:                "reads randomness",
		`{{ env "HOME" }}`:                 "reads the environment",
		`{{ getHostByName "localhost" }}`:  "reads the network",
		`{{ nothing }}`:                    `function "nothing" not defined`,
		`{{ eq .m.a 2 }}`:                  "cannot compare float64 with int",
		`{{ div 1 0 }}`:                    "divide by zero",
		`{{ range 99999999999 }}{{ end }}`: work,
		`{{ define "d" }}{{ if lt (len .) 40 }}{{ template "d" append . 1 }}{{ template "d" append . 1 }}{{ end }}{{ end }}{{ template "d" list }}`: work,
		`{{ repeat 99999999999 "x" }}`:                                 large,
		`{{ until 99999999999 }}`:                                      large,
		`{{ seq 99999999999 }}`:                                        large,
		`{{ indent 99999999999 "x" }}`:                                 large,
		`{{ $x := repeat 1000000 "x" }}{{ replace "x" $x $x }}`:        large,
		`{{ printf "%999999v" (until 9999) }}`:                         large,
		`{{ $x := "x" }}{{ range 99 }}{{ $x = print $x $x }}{{ end }}`: large,
		`{{ $x := list }}{{ range 99 }}{{ $x = list $x $x }}{{ end }}`: large,
		`{{ $_ := set . "self" . }}{{ . }}`:                            large,
		`{{ $x := repeat 1000000 "x" }}{{ range 9 }}{{ $x }}{{ end }}`: large,
	} {
		r, err := newRenderer(true, nil)
		require.Nil(t, err)
		// The whole budget would take a second to use up.
		r.spent = maxWork - 8*maxValue
		_, err = r.render(text, row{"m": row{"a": 2.0}}, "field")
		require.NotNil(t, err, text)
		assert.Contains(t, err.Cause, want, text)
	}
}

func TestTooManyRows(t *testing.T) {
	list := "{list: {elements: [" + strings.Repeat("{},", 150) + "]}}"
	_, errs := names(t, Environment{}, "{matrix: {generators: ["+list+","+list+"]}}", "x")
	assert.Contains(t, errs, "more than 20000 Applications")
}
