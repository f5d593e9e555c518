package immutable

import "strings"

// defaults has the value that is the same as none, by a field's key or by parent.key.
// Only fields beneath a row matter. A false or a 0 that is not here differs from none, as runAsUser: 0 does.
var defaults = map[string]any{
	"Secret.type":                    "Opaque",
	"roleRef.apiGroup":               "rbac.authorization.k8s.io",
	"StorageClass.reclaimPolicy":     "Delete",
	"StorageClass.volumeBindingMode": "Immediate",
	"PriorityClass.value":            int64(0),
	"PriorityClass.preemptionPolicy": "PreemptLowerPriority",
	"spec.attachRequired":            true,
	"spec.volumeLifecycleModes":      []any{"Persistent"},

	"spec.completionMode":    "NonIndexed",
	"onPodConditions.status": "True",

	"spec.podManagementPolicy":        "OrderedReady",
	"volumeClaimTemplates.apiVersion": "v1",
	"volumeClaimTemplates.kind":       "PersistentVolumeClaim",
	"status.phase":                    "Pending",
	"spec.volumeMode":                 "Filesystem",

	"spec.dnsPolicy":                     "ClusterFirst",
	"spec.restartPolicy":                 "Always",
	"spec.schedulerName":                 "default-scheduler",
	"spec.terminationGracePeriodSeconds": int64(30),
	"spec.hostIPC":                       false,
	"spec.hostNetwork":                   false,
	"spec.hostPID":                       false,

	"containers.terminationMessagePath":   "/dev/termination-log",
	"containers.terminationMessagePolicy": "File",
	"containers.stdin":                    false,
	"containers.stdinOnce":                false,
	"containers.tty":                      false,
	"ports.protocol":                      "TCP",
	"ports.hostPort":                      int64(0),
	"fieldRef.apiVersion":                 "v1",
	"resourceFieldRef.divisor":            "0",

	"initialDelaySeconds": int64(0),
	"timeoutSeconds":      int64(1),
	"periodSeconds":       int64(10),
	"successThreshold":    int64(1),
	"failureThreshold":    int64(3),
	"httpGet.path":        "/",
	"httpGet.scheme":      "HTTP",

	"readOnly":                              false,
	"defaultMode":                           int64(0o644),
	"serviceAccountToken.expirationSeconds": int64(3600),
	"iscsi.iscsiInterface":                  "default",
	"iscsi.chapAuthDiscovery":               false,
	"iscsi.chapAuthSession":                 false,
}

// emptyIsSet has the fields in which the server tells an empty value from none.
var emptyIsSet = map[string]bool{
	"spec.storageClassName":      true,
	"spec.affinity":              true,
	"containers.securityContext": true,
}

// usersKeys has the maps whose keys are not field names, so that an empty value counts.
var usersKeys = map[string]bool{
	"annotations": true, "labels": true, "matchLabels": true, "nodeSelector": true,
	"data": true, "binaryData": true, "parameters": true, "volumeAttributes": true,
}

// resourceLists has the maps whose values are quantities.
var resourceLists = map[string]bool{"requests": true, "limits": true, "overhead": true}

func defaultPullPolicy(image string) string {
	name, _, pinned := strings.Cut(image, "@")
	_, tag, tagged := strings.Cut(name[strings.LastIndex(name, "/")+1:], ":")
	if tag == "latest" || (!tagged && !pinned) {
		return "Always"
	}
	return "IfNotPresent"
}
