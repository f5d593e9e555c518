package appset

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
	"sigs.k8s.io/yaml"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// impure has the functions that could give other bytes on another run, by what they read.
var impure = map[string]string{
	"the clock": "now ago date dateInZone date_in_zone dateModify date_modify mustDateModify must_date_modify htmlDate htmlDateInZone toDate mustToDate",
	"randomness": "randAlphaNum randAlpha randAscii randNumeric randBytes randInt shuffle uuidv4 bcrypt htpasswd encryptAES genPrivateKey " +
		"genCA genCAWithKey genSelfSignedCert genSelfSignedCertWithKey genSignedCert genSignedCertWithKey",
	"the environment": "env expandenv",
	"the network":     "getHostByName",
}

// functions returns Argo CD's: Sprig's and five of its own. Go's own that print values are listed too, so that they can be limited.
func functions() template.FuncMap {
	all := sprig.TxtFuncMap()
	for source, names := range impure {
		for name := range strings.FieldsSeq(names) {
			all[name] = func(...any) (string, error) {
				return "", diag.Errorf("the function %s reads %s", name, source).Curef("write the value in git, so that each run gives the same")
			}
		}
	}
	// Merging a map into one that it holds would never end.
	deepCopy := all["deepCopy"].(func(any) any)
	for name, checked := range map[string]string{"merge": "mustMerge", "mergeOverwrite": "mustMergeOverwrite"} {
		merge := all[checked].(func(map[string]any, ...map[string]any) (any, error))
		all[name] = func(into map[string]any, sources ...map[string]any) (any, error) {
			return merge(into, deepCopy(sources).([]map[string]any)...)
		}
		all[checked] = all[name]
	}
	equal := equality()
	maps.Copy(all, template.FuncMap{
		"normalize": normalize, "slugify": slugify, "toYaml": toYAML,
		"fromYaml":      func(text string) (map[string]any, error) { return fromYAML(text, map[string]any{}) },
		"fromYamlArray": func(text string) ([]any, error) { return fromYAML(text, []any{}) },

		// Sprig's own follow Go's map order, or the system's paths.
		"keys": func(dicts ...map[string]any) []string { return slices.Concat(lists.Map(dicts, object.SortedKeys)...) },
		"values": func(dict map[string]any) []any {
			return lists.Map(object.SortedKeys(dict), func(key string) any { return dict[key] })
		},
		"osBase": path.Base, "osClean": path.Clean, "osDir": path.Dir, "osExt": path.Ext, "osIsAbs": path.IsAbs,

		"eq": equal,
		"ne": func(a, b any) (bool, error) {
			same, err := equal(a, b)
			return !same, err
		},
		"print": fmt.Sprint, "printf": fmt.Sprintf, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	})
	return all
}

// equality returns text/template's eq, which only a template can call. Its errors print its arguments.
func equality() func(any, ...any) (bool, error) {
	compare := template.Must(template.New("").Parse("{{eq .A .B}}"))
	return func(a any, others ...any) (bool, error) {
		for _, b := range others {
			var answer strings.Builder
			if compare.Execute(&answer, struct{ A, B any }{a, b}) != nil {
				return false, diag.Errorf("eq cannot compare %T with %T", a, b).Curef("convert one, as with toString; a parameter's number is a float")
			}
			if answer.String() == "true" {
				return true, nil
			}
		}
		return false, nil
	}
}

func toYAML(value any) (string, error) {
	text, err := yaml.Marshal(value)
	return strings.TrimSuffix(string(text), "\n"), err
}

func fromYAML[T any](text string, value T) (T, error) {
	err := yaml.Unmarshal([]byte(text), &value)
	return value, err
}

// slugify takes a length and whether to cut between words, both optional, and then a name.
func slugify(args ...any) (string, error) {
	length, betweenWords, name, ok := 50, true, "", true
	for i, arg := range args {
		switch i {
		case len(args) - 1:
			name, ok = arg.(string)
		case 0:
			length, ok = arg.(int)
		case 1:
			betweenWords, ok = arg.(bool)
		}
		if !ok {
			return "", diag.Errorf("slugify cannot take its argument %d", i+1).Curef("write slugify [LENGTH [true|false]] TEXT")
		}
	}
	slug := strings.Join(strings.FieldsFunc(normalize(name), func(r rune) bool { return r == '-' || r == '.' }), "-")
	if length <= 0 || len(slug) <= length {
		return slug, nil
	}
	if end := strings.LastIndex(slug[:length+1], "-"); betweenWords && end > 0 {
		length = end
	}
	return slug[:length], nil
}
