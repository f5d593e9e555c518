package object

import (
	"regexp"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"
	"k8s.io/apimachinery/pkg/util/validation"
)

// fluxVariable is replaced after the render, so it is judged as if it were.
var fluxVariable = regexp.MustCompile(`\$\{[A-Za-z_][^{}/\s]*\}`)

// BrokenNameRule returns the rule by which the API server would refuse a name
// for a kind, or "". It does not quote the name.
func BrokenNameRule(kind Kind, name string) string {
	if strings.Contains(name, "${") {
		name = fluxVariable.ReplaceAllString(name, "x")
	}
	switch {
	case kind == Namespace:
		return ruleIf(len(validation.IsDNS1123Label(name)) > 0, "at most 63 lower-case letters, digits and dashes, with no dash at either end")
	case kind == Kind{"", "Service"}:
		return ruleIf(len(validation.IsDNS1035Label(name)) > 0, "at most 63 lower-case letters, digits and dashes, starting with a letter and not ending in a dash")
	case kind.Group == "rbac.authorization.k8s.io", kind.Group == "certificates.k8s.io", kind.Group == "apiregistration.k8s.io",
		kind == Kind{"policy", "PodDisruptionBudget"}, kind == Kind{"networking.k8s.io", "IPAddress"}:
		return ruleIf(len(content.IsPathSegmentName(name)) > 0, `any text without "/" or "%", but not "." or ".."`)
	case kind == Job && len(name) > 63:
		return "at most 63 characters"
	case kind == Kind{"batch", "CronJob"} && len(name) > 52:
		return "at most 52 characters"
	}
	return ruleIf(len(validation.IsDNS1123Subdomain(name)) > 0, "at most 253 lower-case letters, digits, dashes and dots, with a letter or digit at each end and around each dot")
}

func ruleIf(broken bool, rule string) string {
	if broken {
		return rule
	}
	return ""
}
