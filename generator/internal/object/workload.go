package object

// templatePaths is a stored format: it decides what of a workload feeds a Job's hash.
var templatePaths = map[Kind][]string{
	{"apps", "Deployment"}:        {"spec", "template"},
	{"apps", "StatefulSet"}:       {"spec", "template"},
	{"apps", "DaemonSet"}:         {"spec", "template"},
	{"apps", "ReplicaSet"}:        {"spec", "template"},
	{"", "ReplicationController"}: {"spec", "template"},
	Job:                           {"spec", "template"},
	{"batch", "CronJob"}:          {"spec", "jobTemplate", "spec", "template"},
}

var customTemplatePaths = map[Kind][]string{
	{"argoproj.io", "Rollout"}:                {"spec", "template"},
	{"apps.openshift.io", "DeploymentConfig"}: {"spec", "template"},
	{"keda.sh", "ScaledJob"}:                  {"spec", "jobTargetRef", "template"},
}

// TemplatePath returns where a built-in workload kind keeps its pod template,
// and nil for other kinds.
func TemplatePath(kind Kind) []string { return templatePaths[kind] }

// PodTemplatePath is TemplatePath for custom workload kinds too. Nothing that
// feeds a Job's hash may use it, since one more kind would then rename Jobs.
func PodTemplatePath(kind Kind) []string {
	if path := TemplatePath(kind); path != nil {
		return path
	}
	return customTemplatePaths[kind]
}
