package expand

import (
	"slices"
	"strings"
)

// claimKeys are, by domain, the labels and annotations by which an applier
// claims an object. Its other keys are the author's instructions to it.
var claimKeys = map[string][]string{
	"kubectl.kubernetes.io":              {"last-applied-configuration"},
	"config.k8s.io":                      {"owning-inventory"},
	"config.kubernetes.io":               {"function"},
	"cli-utils.sigs.k8s.io":              {"inventory-id", "inventory-hash"},
	"argocd.argoproj.io":                 {"tracking-id", "installation-id", "instance"},
	"kustomize.toolkit.fluxcd.io":        {"name", "namespace", "checksum"},
	"helm.toolkit.fluxcd.io":             {"name", "namespace"},
	"resourceset.fluxcd.controlplane.io": {"name", "namespace"},
	"fluxcd.io":                          {"sync-checksum", "sync-gc-mark"},
	"kapp.k14s.io":                       {"app", "association", "identity", "original", "original-diff", "original-diff-md5", "original-diff-full"},
	"kluctl.io":                          {"discriminator"},
	"tanka.dev":                          {"environment"},
}

// isClaim selects the labels and annotations by which a tool claims an object.
// On a copy, they would have that tool revert or delete it.
func isClaim(key string, value any) bool {
	switch domain, name, _ := strings.Cut(key, "/"); domain {
	case "generate.kyverno.io", "applyset.kubernetes.io", "objectset.rio.cattle.io":
		return true
	case "configsync.gke.io", "configmanagement.gke.io":
		// Without its selector, a copy would reach clusters that its source does not.
		return name != "cluster-selector" && name != "cluster-name-selector" && name != "deletion-propagation-policy"
	case "app.kubernetes.io":
		return name == "managed-by" && (value == "kyverno" || value == "configmanagement.gke.io")
	default:
		return slices.Contains(claimKeys[domain], name)
	}
}
