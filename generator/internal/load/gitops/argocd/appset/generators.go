package appset

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops/argocd/plain"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// maxNesting is how many matrices or merges may lie within each other.
const maxNesting = 2

var (
	offlineKinds = []string{"list", "clusters", "git", "matrix", "merge"}
	serviceKinds = []string{"scmProvider", "pullRequest", "clusterDecisionResource", "plugin"}
)

// kindsIn returns the generators that an entry holds, which should be one. With none it returns "", for rows to refuse.
func kindsIn(fields map[string]any) []string {
	kinds := slices.DeleteFunc(slices.Concat(offlineKinds, serviceKinds), func(kind string) bool { return fields[kind] == nil })
	if len(kinds) == 0 {
		return []string{""}
	}
	return kinds
}

func decodeInto(value, into any, field string) *diag.Diagnostic {
	if errs := plain.Decode(value, into, field); len(errs) > 0 {
		return errs[0]
	}
	return nil
}

// rows returns what one generator of an entry gives, less what the entry's selector drops.
func (s *set) rows(kind string, entry map[string]any, field string, depth int) (rows []row, err *diag.Diagnostic) {
	value, inner := entry[kind], field+"."+kind
	if err := s.spend(stepCost, field); err != nil {
		return nil, err
	}
	switch kind {
	case "":
		err = diag.InField(field).Errorf("has no generator that Argo CD knows").Curef("write one of %s", strings.Join(offlineKinds, ", "))
	case "list":
		rows, err = s.list(value, inner)
	case "clusters":
		rows, err = s.clusters(value, inner)
	case "git":
		rows, err = s.git(value, inner)
	case "matrix", "merge":
		rows, err = s.combine(kind, value, inner, depth)
	default:
		err = diag.InField(inner).Errorf("the %s generator needs a service", kind).Curef("list its apps in the config, and allow the code unbuilt")
	}
	if err != nil {
		return nil, err
	}
	for _, params := range rows {
		if err := s.spendOn(params, inner); err != nil {
			return nil, err
		}
	}
	return s.selected(rows, entry["selector"], field+".selector")
}

func (s *set) list(value any, field string) (rows []row, err *diag.Diagnostic) {
	var list struct {
		Elements     []map[string]any `json:"elements"`
		ElementsYaml string           `json:"elementsYaml"`
	}
	if err := decodeInto(value, &list, field); err != nil {
		return nil, err
	}
	for i, element := range list.Elements {
		params := rowOf(element)
		if !s.GoTemplate {
			if params, err = stringsOf(element, field+".elements["+strconv.Itoa(i)+"]"); err != nil {
				return nil, err
			}
		}
		rows = append(rows, params)
	}
	if strings.TrimSpace(list.ElementsYaml) == "" {
		return rows, nil
	}
	parsed, ok := plain.Parse([]byte(list.ElementsYaml))
	var more []map[string]any
	if !ok || decodeInto(parsed, &more, "") != nil {
		return nil, diag.InField(field + ".elementsYaml").Errorf("is no YAML list of maps").Curef("pass the parameter through toJson")
	}
	return append(rows, lists.Map(more, rowOf)...), nil
}

// stringsOf returns a list's element as the flat parameters that templates take without goTemplate.
func stringsOf(element map[string]any, field string) (row, *diag.Diagnostic) {
	params := row{}
	for key, value := range element {
		if nested, isMap := value.(map[string]any); isMap && key == "values" {
			for name, entry := range nested {
				params["values."+name] = entry
			}
			continue
		}
		params[key] = value
	}
	for _, key := range object.SortedKeys(params) {
		if _, isString := params[key].(string); !isString {
			return nil, diag.InField(field + "." + key).Errorf("is no string").Curef("quote it, or set goTemplate")
		}
	}
	return params, nil
}

// withValues adds a generator's values to a row. They are templates, which do not see each other.
func (s *set) withValues(params row, values map[string]string, field string) (row, *diag.Diagnostic) {
	rendered := map[string]string{}
	for _, key := range object.SortedKeys(values) {
		text, err := s.render(values[key], params, field+".values."+key)
		if err != nil {
			return nil, err
		}
		rendered[key] = text
	}
	s.put(params, rendered, "values")
	return params, nil
}

// put sets a map of parameters in a row: nested with goTemplate, and else under dotted names.
func (s *set) put(params row, texts map[string]string, path ...string) {
	if !s.GoTemplate {
		for key, text := range texts {
			params[strings.Join(path, ".")+"."+key] = text
		}
	} else if len(texts) > 0 {
		params[path[0]] = object.With(params, maps.Clone(texts), path...)[path[0]]
	}
}
