package cluster

import (
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// withoutGeneration lists, by group, the built-in kinds on which the API server sets no generation.
var withoutGeneration = map[string]string{
	"":                          "Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume PersistentVolumeClaim ResourceQuota Secret Service ServiceAccount",
	"apiregistration.k8s.io":    "APIService",
	"apps":                      "ControllerRevision",
	"autoscaling":               "HorizontalPodAutoscaler",
	"certificates.k8s.io":       "CertificateSigningRequest ClusterTrustBundle PodCertificateRequest",
	"coordination.k8s.io":       "Lease LeaseCandidate",
	"events.k8s.io":             "Event",
	"internal.apiserver.k8s.io": "StorageVersion",
	"networking.k8s.io":         "IPAddress ServiceCIDR",
	"node.k8s.io":               "RuntimeClass",
	"rbac.authorization.k8s.io": "ClusterRole ClusterRoleBinding Role RoleBinding",
	"resource.k8s.io":           "ResourceClaim ResourceClaimTemplate",
	"storage.k8s.io":            "CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment VolumeAttributesClass",
	"storagemigration.k8s.io":   "StorageVersionMigration",
}

// withGeneration gives an object that has no generation the one of a new object.
func withGeneration(kind object.Kind, value map[string]any) map[string]any {
	if object.Get(value, "metadata", "generation") != nil || slices.Contains(strings.Fields(withoutGeneration[kind.Group]), kind.Name) {
		return value
	}
	return object.With(value, int64(1), "metadata", "generation")
}
