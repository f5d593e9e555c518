package appset

import (
	"slices"
	"strconv"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// selector is a label selector. Unlike Kubernetes's, it takes any text as a key or a value.
type selector []requirement

type requirement struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values"`
}

var operators = []string{"In", "NotIn", "Exists", "DoesNotExist"}

func parseSelector(value any, field string) (selector, *diag.Diagnostic) {
	var written struct {
		MatchLabels      map[string]string `json:"matchLabels"`
		MatchExpressions selector          `json:"matchExpressions"`
	}
	if err := decodeInto(value, &written, field); err != nil {
		return nil, err
	}
	all := written.MatchExpressions
	for i, r := range all {
		if !slices.Contains(operators, r.Operator) {
			return nil, diag.InField(field+".matchExpressions["+strconv.Itoa(i)+"].operator").Errorf("%q is no operator", r.Operator).
				Curef("write one of %s", strings.Join(operators, ", "))
		}
	}
	for _, key := range object.SortedKeys(written.MatchLabels) {
		all = append(all, requirement{key, "In", []string{written.MatchLabels[key]}})
	}
	return all, nil
}

// unmet returns the first requirement that the labels do not meet, or nil.
func (s selector) unmet(labels map[string]string) *requirement {
	for _, r := range s {
		value, holds := labels[r.Key]
		if r.Operator == "In" || r.Operator == "NotIn" {
			holds = holds && slices.Contains(r.Values, value)
		}
		if holds != (r.Operator == "In" || r.Operator == "Exists") {
			return &r
		}
	}
	return nil
}

// selected returns the rows whose parameters meet a selector.
func (s *set) selected(rows []row, value any, field string) ([]row, *diag.Diagnostic) {
	requirements, err := parseSelector(value, field)
	if len(requirements) == 0 {
		return rows, err
	}
	return slices.DeleteFunc(rows, func(params row) bool {
		flat := flattened(params)
		unmet := requirements.unmet(flat)
		if unmet != nil && flat["nameNormalized"] != "" {
			if label, isLabel := strings.CutPrefix(unmet.Key, "metadata.labels."); isLabel {
				s.doubtLabels(label, field)
			}
		}
		return unmet != nil
	}), nil
}
