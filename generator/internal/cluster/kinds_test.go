package cluster_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

func TestDiscoveryOfBuiltInKinds(t *testing.T) {
	c := build(t)
	for _, row := range []struct {
		group, kind, plural string
		scope               cluster.Scope
	}{
		{"resource.k8s.io", "DeviceTaintRule", "devicetaintrules", cluster.ClusterScoped},
		{"resource.k8s.io", "ResourcePoolStatusRequest", "resourcepoolstatusrequests", cluster.ClusterScoped},
		{"storagemigration.k8s.io", "StorageVersionMigration", "storageversionmigrations", cluster.ClusterScoped},
		{"internal.apiserver.k8s.io", "StorageVersion", "storageversions", cluster.ClusterScoped},
		{"authorization.k8s.io", "SubjectAccessReview", "subjectaccessreviews", cluster.ClusterScoped},
		{"scheduling.k8s.io", "PodGroup", "podgroups", cluster.Namespaced},
		{"policies.kyverno.io", "NamespacedValidatingPolicy", "namespacedvalidatingpolicies", cluster.Namespaced},
		{"kyverno.io", "UpdateRequest", "updaterequests", cluster.Namespaced},
		{"wgpolicyk8s.io", "ClusterPolicyReport", "clusterpolicyreports", cluster.ClusterScoped},
	} {
		kind, _ := c.KindFor(row.group, row.plural)
		assert.Equal(t, object.Kind{Group: row.group, Name: row.kind}, kind)
		assert.Equal(t, row.scope, c.Scope(kind), row.kind)
	}
}
