package policy

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// Selector is a Kubernetes label selector, as a policy writes it.
type Selector struct {
	MatchLabels      map[string]string `json:"matchLabels"`
	MatchExpressions []Requirement     `json:"matchExpressions"`
}

// Requirement is one of a selector's matchExpressions.
type Requirement struct {
	Key      string   `json:"key"`
	Operator string   `json:"operator"`
	Values   []string `json:"values"`
}

var selectorOperators = map[string]selection.Operator{
	"In": selection.In, "NotIn": selection.NotIn, "Exists": selection.Exists, "DoesNotExist": selection.DoesNotExist,
}

// Exact returns the selector as Kubernetes reads it, without globs. prefix goes
// before the fields of the errors, which start below the selector.
func (s Selector) Exact(prefix string) (labels.Selector, diag.List) {
	var errs diag.List
	selector := labels.NewSelector()
	add := func(field, key string, operator selection.Operator, values ...string) {
		judged := slices.Clone(values)
		for i, value := range values {
			// Flux fills ${VAR} in after the render. Until then it is compared as text.
			if strings.Contains(value, "${") {
				judged[i] = "x"
			}
		}
		if _, err := labels.NewRequirement(key, operator, judged); err != nil {
			errs.Add(diag.InField(field).Errorf("%v", err).Curef("correct the selector"))
			return
		}
		// The library returns the requirement even if it dislikes a value.
		requirement, _ := labels.NewRequirement(key, operator, values)
		selector = selector.Add(*requirement)
	}
	for _, key := range object.SortedKeys(s.MatchLabels) {
		add(prefix+"matchLabels."+key, key, selection.Equals, s.MatchLabels[key])
	}
	for i, expression := range s.MatchExpressions {
		field := Indexed(prefix+"matchExpressions", i)
		if operator, known := selectorOperators[expression.Operator]; known {
			add(field, expression.Key, operator, expression.Values...)
			continue
		}
		errs.Add(diag.InField(field+".operator").Errorf("unknown value %q", expression.Operator).Suggest(expression.Operator, object.SortedKeys(selectorOperators)))
	}
	return selector, errs
}
