package policy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/labels"
)

func TestASelectorComparesFluxVariablesAsText(t *testing.T) {
	selector, errs := Selector{
		MatchLabels:      map[string]string{"cluster": "eu-${CLUSTER}"},
		MatchExpressions: []Requirement{{Key: "tier", Operator: "NotIn", Values: []string{"tin", "${TIER:=lead}"}}},
	}.Exact("")
	require.Empty(t, errs)
	assert.True(t, selector.Matches(labels.Set{"cluster": "eu-${CLUSTER}"}))
	assert.False(t, selector.Matches(labels.Set{"cluster": "x"}))
	assert.False(t, selector.Matches(labels.Set{"cluster": "eu-${CLUSTER}", "tier": "${TIER:=lead}"}))
}

func TestEveryErrorOfASelectorIsReported(t *testing.T) {
	_, errs := Selector{
		MatchLabels:      map[string]string{"b": "*", "a a": "${A}", "c": "fine"},
		MatchExpressions: []Requirement{{Key: "d", Operator: "Exist"}, {Key: "e", Operator: "Exists", Values: []string{"${E}"}}},
	}.Exact("")
	var fields []string
	for _, d := range errs {
		fields = append(fields, d.Place.Field)
	}
	assert.Equal(t, []string{"matchLabels.a a", "matchLabels.b", "matchExpressions[0].operator", "matchExpressions[1]"}, fields)
	assert.Equal(t, "correct the selector", errs[0].Cure)
	assert.Equal(t, "Exists", errs[2].Suggestion)
}
