package adopt

import (
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// The tables below name fields by how their schemaPath ends.

// knownKinds have all their defaults in the table, so any other field that only
// the cluster has is a change. Of other kinds, a CRD or a webhook may have set it.
var knownKinds = strings.Fields(`
	ConfigMap LimitRange Namespace PersistentVolumeClaim ResourceQuota Secret Service ServiceAccount
	DaemonSet.apps Deployment.apps StatefulSet.apps CronJob.batch Job.batch PodDisruptionBudget.policy
	Ingress.networking.k8s.io NetworkPolicy.networking.k8s.io
	ClusterRole.rbac.authorization.k8s.io ClusterRoleBinding.rbac.authorization.k8s.io
	Role.rbac.authorization.k8s.io RoleBinding.rbac.authorization.k8s.io`)

var (
	metadataMaps = []string{".metadata.labels", ".metadata.annotations"}
	resourceMaps = strings.Fields(`.spec.hard .resources.limits .resources.requests
		.limits.default .limits.defaultRequest .limits.max .limits.min .limits.maxLimitRequestRatio`)
	// userMaps have keys of the user's choosing. Each entry counts, an empty one too.
	userMaps = slices.Concat(metadataMaps, resourceMaps, strings.Fields(`.ConfigMap.data .ConfigMap.binaryData .Secret.data
		.matchLabels .selector .nodeSelector`))
	// quantities are respelt by the server.
	quantities = slices.Concat(resourceMaps, strings.Fields(`.emptyDir.sizeLimit .resourceFieldRef.divisor
		.capacity.storage .target.averageValue .target.value`))
	// meaningfulZeros are kept by the server, since they mean something else than nothing.
	meaningfulZeros = strings.Fields(`.from.namespaceSelector .from.podSelector .to.namespaceSelector .to.podSelector
		.PodDisruptionBudget.spec.selector .spec.maxUnavailable .spec.minAvailable .spec.storageClassName
		.automountServiceAccountToken .enableServiceLinks .hostUsers .allowPrivilegeEscalation .runAsUser .runAsGroup .fsGroup`)
)

// anyValue stands for a default that the server works out or allots.
type anyValue struct{}

// defaults has what the server fills in.
var defaults = map[string][]any{
	".Secret.type":               {"Opaque"},
	".Namespace.spec.finalizers": {anyValue{}},
	".ServiceAccount.secrets":    {anyValue{}},
	".roleRef.apiGroup":          {"rbac.authorization.k8s.io"},
	".subjects.apiGroup":         {"rbac.authorization.k8s.io"},
	".spec.ingressClassName":     {anyValue{}},
	".ports.protocol":            {"TCP"},

	".Service.spec.type":                          {"ClusterIP"},
	".Service.spec.clusterIP":                     {anyValue{}},
	".Service.spec.clusterIPs":                    {anyValue{}},
	".Service.spec.ipFamilies":                    {anyValue{}},
	".Service.spec.ipFamilyPolicy":                {anyValue{}},
	".Service.spec.healthCheckNodePort":           {anyValue{}},
	".Service.spec.ports.nodePort":                {anyValue{}},
	".Service.spec.internalTrafficPolicy":         {"Cluster"},
	".Service.spec.externalTrafficPolicy":         {"Cluster"},
	".Service.spec.sessionAffinity":               {"None"},
	".Service.spec.allocateLoadBalancerNodePorts": {true},
	".clientIP.timeoutSeconds":                    {int64(10800)},

	".spec.storageClassName":           {anyValue{}},
	".spec.volumeName":                 {anyValue{}},
	".spec.dataSource":                 {anyValue{}},
	".spec.dataSourceRef":              {anyValue{}},
	".spec.volumeMode":                 {"Filesystem"},
	".volumeClaimTemplates.apiVersion": {"v1"},
	".volumeClaimTemplates.kind":       {"PersistentVolumeClaim"},
	".volumeClaimTemplates.status":     {anyValue{}},

	// An autoscaler may have set replicas, and applying leaves them.
	".spec.replicas":                {anyValue{}},
	".spec.revisionHistoryLimit":    {int64(10)},
	".spec.progressDeadlineSeconds": {int64(600)},
	".spec.podManagementPolicy":     {"OrderedReady"},
	".strategy.type":                {"RollingUpdate"},
	".updateStrategy.type":          {"RollingUpdate"},
	".rollingUpdate.maxSurge":       {"25%"},
	".rollingUpdate.maxUnavailable": {"25%", int64(1)},
	"RetentionPolicy.whenDeleted":   {"Retain"},
	"RetentionPolicy.whenScaled":    {"Retain"},

	".Job.spec.selector":               {anyValue{}},
	".Job.spec.backoffLimit":           {int64(6), int64(1<<31 - 1)},
	".Job.spec.completions":            {int64(1)},
	".Job.spec.parallelism":            {int64(1)},
	".Job.spec.completionMode":         {"NonIndexed"},
	".Job.spec.podReplacementPolicy":   {anyValue{}},
	".onPodConditions.status":          {"True"},
	".spec.concurrencyPolicy":          {"Allow"},
	".spec.successfulJobsHistoryLimit": {int64(3)},
	".spec.failedJobsHistoryLimit":     {int64(1)},

	".spec.dnsPolicy":                        {"ClusterFirst"},
	".spec.restartPolicy":                    {"Always"},
	".spec.schedulerName":                    {"default-scheduler"},
	".spec.serviceAccount":                   {anyValue{}},
	".spec.terminationGracePeriodSeconds":    {int64(30)},
	".imagePullPolicy":                       {"Always", "IfNotPresent"},
	".terminationMessagePath":                {"/dev/termination-log"},
	".terminationMessagePolicy":              {"File"},
	"Probe.timeoutSeconds":                   {int64(1)},
	"Probe.periodSeconds":                    {int64(10)},
	"Probe.successThreshold":                 {int64(1)},
	"Probe.failureThreshold":                 {int64(3)},
	".httpGet.path":                          {"/"},
	".httpGet.scheme":                        {"HTTP"},
	".fieldRef.apiVersion":                   {"v1"},
	".resourceFieldRef.divisor":              {"0"},
	".defaultMode":                           {int64(0o644)},
	".serviceAccountToken.expirationSeconds": {int64(3600)},
}

func isDefault(at field, live any) bool {
	for ending, values := range defaults {
		if !at.entry && strings.HasSuffix(at.schemaPath, ending) &&
			slices.ContainsFunc(values, func(value any) bool { return value == anyValue{} || object.Equal(value, live) }) {
			return true
		}
	}
	return false
}

// addedKeys are the beginnings of the labels and annotations that controllers and appliers add.
var addedKeys = strings.Fields(`
	kubernetes.io/metadata.name kubernetes.io/service-account.uid kubernetes.io/legacy-token- kubectl.kubernetes.io/
	deployment.kubernetes.io/ deprecated.daemonset.template.generation batch.kubernetes.io/ controller-uid job-name
	pv.kubernetes.io/ volume.kubernetes.io/ volume.beta.kubernetes.io/storage-provisioner autoscaling.alpha.kubernetes.io/
	applyset.kubernetes.io/ config.k8s.io/ config.kubernetes.io/ argocd.argoproj.io/tracking-id argocd.argoproj.io/installation-id
	argocd.argoproj.io/instance kustomize.toolkit.fluxcd.io/name helm.toolkit.fluxcd.io/name configsync.gke.io/ configmanagement.gke.io/
	policies.kyverno.io/ cloud.google.com/neg openshift.io/`)
