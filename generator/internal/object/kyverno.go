package object

// The kinds of Kyverno's policies and exceptions.
var (
	ClusterPolicy              = Kind{"kyverno.io", "ClusterPolicy"}
	NamespacedPolicy           = Kind{"kyverno.io", "Policy"}
	ClassicException           = Kind{"kyverno.io", "PolicyException"}
	GeneratingPolicy           = Kind{"policies.kyverno.io", "GeneratingPolicy"}
	NamespacedGeneratingPolicy = Kind{"policies.kyverno.io", "NamespacedGeneratingPolicy"}
	CELException               = Kind{"policies.kyverno.io", "PolicyException"}
)

// IsClassicPolicy reports whether the kind is ClusterPolicy or Policy.
func (k Kind) IsClassicPolicy() bool { return k == ClusterPolicy || k == NamespacedPolicy }

// IsPolicy reports whether the kind can hold generate rules.
func (k Kind) IsPolicy() bool {
	return k.IsClassicPolicy() || k == GeneratingPolicy || k == NamespacedGeneratingPolicy
}

// IsException reports whether the kind is a PolicyException of either family.
func (k Kind) IsException() bool { return k == ClassicException || k == CELException }
