package object_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

func TestNameRulesOfBuiltInKinds(t *testing.T) {
	long := func(n int) string { return strings.Repeat("a", n) }
	for _, c := range []struct {
		apiVersion, kind string
		valid, invalid   []string
	}{
		{"v1", "Service", []string{"3scale", long(63)}, []string{"a.b", "a-", long(64)}},
		{"apps/v1", "StatefulSet", []string{"db-v1", "3db", "db-${STAGE}", long(63)}, []string{"db.v1", long(64)}},
		{"apps/v1", "Deployment", []string{"web.v1", long(253)}, []string{"Web", long(254)}},
		{"apps.kruise.io/v1beta1", "StatefulSet", []string{"db.v1"}, []string{"db_v1"}},
		{"batch/v1", "CronJob", []string{"a.b", long(52)}, []string{long(53)}},
		{"v1", "Event", []string{"Any: thing", long(254)}, []string{"a%b", ".."}},
		{"events.k8s.io/v1", "Event", []string{"a.b"}, []string{"a:b"}},
		{"policy/v1", "PodDisruptionBudget", []string{"A_b"}, []string{"a/b"}},
		{"coordination.k8s.io/v1beta1", "LeaseCandidate", []string{"Node_1", "a-"}, []string{"a:b", long(254)}},
		{"certificates.k8s.io/v1", "CertificateSigningRequest", []string{"Any: thing"}, []string{"a%b"}},
		{"certificates.k8s.io/v1beta1", "ClusterTrustBundle", []string{"ca", "example.com:signer:ca"}, []string{"CA", "example.com:signer:"}},
		{"certificates.k8s.io/v1beta1", "PodCertificateRequest", []string{"a.b"}, []string{"a:b"}},
		{"networking.k8s.io/v1", "IPAddress", []string{"10.9.8.7", "2001:db8::1", "${ADDRESS}"}, []string{"web", "010.9.8.7", "2001:db8:0::1"}},
		{"scheduling.k8s.io/v1", "PriorityClass", []string{"systems", "system-node-critical"}, []string{"system-high", "High"}},
	} {
		kind := object.KindOf(c.apiVersion, c.kind)
		for _, name := range c.valid {
			assert.Empty(t, object.BrokenNameRule(kind, name), "%s %s", kind, name)
		}
		for _, name := range c.invalid {
			assert.NotEmpty(t, object.BrokenNameRule(kind, name), "%s %s", kind, name)
		}
	}
}
