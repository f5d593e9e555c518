package immutable

import "github.com/pregen-dev/pregen/generator/internal/object"

// A row is one field. docs/immutable.md lists it, and testing/e2e proves it.
type row struct {
	path    string
	refuses func(update) bool
	cure    string
}

const (
	nameJob     = "give the Job generateName, so that pregen names it"
	rename      = "rename it, or delete it first"
	deleteFirst = "delete it first"
	renameData  = "rename it and what refers to it, or delete it first"
	orphan      = "delete it first with --cascade=orphan, which keeps its Pods"
	keepClaims  = orphan + "; existing claims do not change"
	newClaim    = "make a claim with a new name, and copy the data"
	newVolume   = "make a volume with a new name, and a new claim for it"
	recreateCRD = "back up its custom resources, which go with it, and delete it first"
)

var (
	selector = row{"spec.selector", changed, "keep the old selector, or " + rename}
	roleRef  = row{"roleRef", changed, rename}
)

var table = map[object.Kind][]row{
	object.Job: {
		{"spec.template", jobTemplateChanged, nameJob},
		{"spec.selector", changed, nameJob},
		{"spec.completions", completionsChanged, nameJob},
		{"spec.completionMode", changed, nameJob},
		{"spec.podFailurePolicy", changed, nameJob},
		{"spec.successPolicy", changed, nameJob},
		{"spec.backoffLimitPerIndex", changed, nameJob},
		{"spec.managedBy", changed, nameJob},
	},
	object.Pod: {
		{"spec", podChanged, rename},
		{"spec.activeDeadlineSeconds", deadlineExtended, rename},
		{"spec.tolerations", tolerationLost, rename},
		{"spec.schedulingGates", gateAdded, rename},
	},
	{Group: "apps", Name: "Deployment"}: {selector},
	{Group: "apps", Name: "ReplicaSet"}: {selector},
	{Group: "apps", Name: "DaemonSet"}:  {selector},
	{Group: "apps", Name: "StatefulSet"}: {
		// Under a new name it would get new, empty claims.
		{"spec.selector", changed, "keep the old selector, or delete it first"},
		{"spec.volumeClaimTemplates", changed, keepClaims},
		{"spec.serviceName", changed, orphan},
		{"spec.podManagementPolicy", changed, orphan},
	},
	{Group: "rbac.authorization.k8s.io", Name: "RoleBinding"}:        {roleRef},
	{Group: "rbac.authorization.k8s.io", Name: "ClusterRoleBinding"}: {roleRef},
	object.ConfigMap: {
		{"data", changedWhileImmutable, renameData},
		{"binaryData", changedWhileImmutable, renameData},
		{"immutable", changedWhileImmutable, renameData},
	},
	object.Secret: {
		{"type", changed, renameData},
		{"data", changedWhileImmutable, renameData},
		{"immutable", changedWhileImmutable, renameData},
	},
	{Name: "Service"}: {
		{"spec.clusterIP", clusterIPChanged, deleteFirst},
		{"spec.loadBalancerClass", loadBalancerClassChanged, deleteFirst},
	},
	{Name: "PersistentVolumeClaim"}: {
		// The cluster fills in these two, so a first value may be the one that it has.
		{"spec.storageClassName", changedOnceSet, newClaim},
		{"spec.volumeName", changedOnceSet, newClaim},
		{"spec.accessModes", changed, newClaim},
		{"spec.volumeMode", changed, newClaim},
		{"spec.selector", changed, newClaim},
		{"spec.dataSource", dataSourceChanged, newClaim},
		{"spec.dataSourceRef", dataSourceChanged, newClaim},
		{"spec.resources.requests.storage", shrunk, "keep the old size, or " + newClaim},
	},
	{Name: "PersistentVolume"}: {
		{"spec.csi", csiChanged, newVolume},
		{"spec.fc", changed, newVolume},
		{"spec.hostPath", changed, newVolume},
		{"spec.iscsi", changed, newVolume},
		{"spec.local", changed, newVolume},
		{"spec.nfs", changed, newVolume},
		{"spec.volumeMode", changed, newVolume},
		{"spec.nodeAffinity", changedOnceSet, newVolume},
	},
	{Name: "ResourceQuota"}: {{"spec.scopes", membersChanged, rename}},
	{Group: "storage.k8s.io", Name: "StorageClass"}: {
		{"provisioner", changed, deleteFirst + "; existing volumes do not change"},
		{"parameters", changed, deleteFirst + "; existing volumes do not change"},
		{"reclaimPolicy", changed, deleteFirst + "; existing volumes do not change"},
		{"volumeBindingMode", changed, deleteFirst + "; existing volumes do not change"},
	},
	{Group: "storage.k8s.io", Name: "CSIDriver"}: {
		{"spec.attachRequired", changed, deleteFirst},
		{"spec.volumeLifecycleModes", changed, deleteFirst},
	},
	{Group: "scheduling.k8s.io", Name: "PriorityClass"}: {
		{"value", changed, deleteFirst},
		{"preemptionPolicy", changed, deleteFirst},
	},
	{Group: "networking.k8s.io", Name: "IngressClass"}: {{"spec.controller", changed, deleteFirst}},
	{Group: "node.k8s.io", Name: "RuntimeClass"}:       {{"handler", changed, deleteFirst}},
	{Group: "discovery.k8s.io", Name: "EndpointSlice"}: {{"addressType", changed, rename}},
	customResourceDefinition: {
		{"spec.scope", changed, recreateCRD},
		{"spec.names.kind", changed, recreateCRD},
	},
}

var customResourceDefinition = object.Kind{Group: "apiextensions.k8s.io", Name: "CustomResourceDefinition"}
