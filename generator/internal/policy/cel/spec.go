package cel

import (
	"github.com/pregen-dev/pregen/generator/internal/policy"
	"github.com/pregen-dev/pregen/generator/internal/policy/matchconditions"
)

// policySpec is the spec of both kinds of policy, in every version.
type policySpec struct {
	MatchConstraints constraintsSpec                   `json:"matchConstraints"`
	MatchConditions  []matchconditions.NamedExpression `json:"matchConditions"`
	Variables        []matchconditions.NamedExpression `json:"variables"`
	Generate         []generateSpec                    `json:"generate"`
	Evaluation       evaluationSpec                    `json:"evaluation"`

	// These change nothing in what is generated.
	AuditAnnotations     any `json:"auditAnnotations"`
	UseServerSideApply   any `json:"useServerSideApply"`
	WebhookConfiguration any `json:"webhookConfiguration"`
}

type constraintsSpec struct {
	ResourceRules        []resourceRule  `json:"resourceRules"`
	ExcludeResourceRules []resourceRule  `json:"excludeResourceRules"`
	ObjectSelector       policy.Selector `json:"objectSelector"`
	NamespaceSelector    policy.Selector `json:"namespaceSelector"`
	// Kyverno's engine ignores it.
	MatchPolicy any `json:"matchPolicy"`
}

type resourceRule struct {
	APIGroups     []string `json:"apiGroups"`
	APIVersions   []string `json:"apiVersions"`
	Resources     []string `json:"resources"`
	Operations    []string `json:"operations"`
	ResourceNames []string `json:"resourceNames"`
	Scope         string   `json:"scope"`
}

type generateSpec struct {
	Expression string        `json:"expression"`
	Template   *templateSpec `json:"template"`
}

type templateSpec struct {
	Value       string `json:"value"`
	Interpolate string `json:"interpolate"`
}

type evaluationSpec struct {
	Admission              toggle `json:"admission"`
	GenerateExisting       toggle `json:"generateExisting"`
	Synchronize            toggle `json:"synchronize"`
	OrphanDownstream       toggle `json:"orphanDownstreamOnPolicyDelete"`
	SkipBackgroundRequests *bool  `json:"skipBackgroundRequests"`
}

type toggle struct {
	Enabled *bool `json:"enabled"`
}

func isTrue(setting *bool) bool  { return setting != nil && *setting }
func isFalse(setting *bool) bool { return setting != nil && !*setting }

type exceptionSpec struct {
	PolicyRefs      []policyRef                       `json:"policyRefs"`
	MatchConditions []matchconditions.NamedExpression `json:"matchConditions"`
	Images          []string                          `json:"images"`
	AllowedValues   []string                          `json:"allowedValues"`
	ExpiresAt       string                            `json:"expiresAt"`

	// These change nothing in what is generated.
	EvaluationMode any `json:"evaluationMode"`
	Properties     any `json:"properties"`
	ReportResult   any `json:"reportResult"`
}

type policyRef struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}
