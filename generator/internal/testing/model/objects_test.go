package model

import (
	"strings"

	"pgregory.net/rapid"
)

// The vocabulary is small, so that objects meet, and earlier states come back.
var (
	namespaces  = []string{"alpha", "beta"}
	tiers       = []string{"gold", "silver"}
	deployments = []string{"web", "api"}
	// Rules make the last three. An author may write "defaults" too, and then wins.
	configMaps = []string{"settings", "flags", "defaults", "shared", "echo"}
	settings   = []string{"one", "two", "no", "0440", "1e3", "a: b # c", "first\n  second\n", "grüß"}
	images     = []string{"app:1", "app:2", "app:3"}
	reruns     = []string{"Deployment/web", "ConfigMap/flags", "Deployment/*", "Deployment/api, ConfigMap/defaults", "*"}

	// A Job refers only to itself and to those before it, so there is no cycle.
	// A rule makes the first. The last is too long for a name.
	jobPrefixes = []string{"seed-", "migrate-", "backfill-", "reindex-every-record-that-was-written-before-the-last-release-"}
)

func pick[V any](t *rapid.T, label string, among []V) V {
	return rapid.SampledFrom(among).Draw(t, label)
}

func chance(t *rapid.T, label string) bool { return rapid.Bool().Draw(t, label) }

func newObject(apiVersion, kind, namespace, name string) fields {
	metadata := fields{"name": name}
	if namespace != "" {
		metadata["namespace"] = namespace
	}
	return fields{"apiVersion": apiVersion, "kind": kind, "metadata": metadata}
}

func kptfile() fields {
	return annotated(newObject("kpt.dev/v1", "Kptfile", "", "app"), localAnnotation, "true")
}

func drawNamespace(t *rapid.T) fields {
	o := with(newObject("v1", "Namespace", "", pick(t, "name", namespaces)), pick(t, "tier", tiers), "metadata", "labels", "tier")
	if chance(t, "local") {
		o = annotated(o, localAnnotation, "true")
	}
	return o
}

func configMap(namespace, name, setting string) fields {
	o := with(newObject("v1", "ConfigMap", namespace, name), setting, "data", "setting")
	if name == "defaults" {
		o = with(o, "start", "metadata", "labels", "chain")
	}
	return o
}

func drawConfigMap(t *rapid.T) fields {
	return configMap(pick(t, "namespace", namespaces), pick(t, "name", configMaps[:3]), pick(t, "setting", settings))
}

// cloneSource is in every package, and is never removed.
var cloneSource = id{"ConfigMap", "base", "shared"}

// drawPod returns a pod spec that may use a ConfigMap, which need not exist.
func drawPod(t *rapid.T, prefixes []string) fields {
	container, name := drawContainer(t, prefixes), pick(t, "uses", configMaps)
	pod := fields{"containers": list{container}}
	switch pick(t, "as", []string{"envFrom", "not", "volume", "init container"}) {
	case "envFrom":
		container["envFrom"] = list{fields{"configMapRef": fields{"name": name}}}
	case "volume":
		pod["volumes"] = list{fields{"name": "config", "configMap": fields{"name": name}}}
	case "init container":
		// Equal arguments give anchors something to share.
		pod["initContainers"] = list{fields{"name": "first", "image": images[0], "args": container["args"], "env": list{
			fields{"name": "SETTING", "valueFrom": fields{"configMapKeyRef": fields{"name": name, "key": "setting"}}},
		}}}
	}
	return pod
}

func drawDependency(t *rapid.T) string {
	return "batch/namespaces/" + pick(t, "in", namespaces) + "/Job/" + pick(t, "depends on", jobPrefixes)
}

func drawDeployment(t *rapid.T) fields {
	name := pick(t, "name", deployments)
	labels := fields{"app": name, "role": "server"}
	o := with(newObject("apps/v1", "Deployment", pick(t, "namespace", namespaces), name), labels, "metadata", "labels")
	o["spec"] = fields{
		"selector": fields{"matchLabels": labels},
		"template": fields{"metadata": fields{"labels": labels}, "spec": drawPod(t, jobPrefixes)},
	}
	if chance(t, "depends") {
		o = annotated(o, dependsAnnotation, drawDependency(t))
	}
	return o
}

func drawRole(t *rapid.T) fields {
	o := newObject("rbac.authorization.k8s.io/v1", "Role", pick(t, "namespace", namespaces), "watcher")
	o["rules"] = list{fields{
		"apiGroups": list{"batch"}, "resources": list{"jobs"}, "verbs": list{"get"},
		"resourceNames": list{pick(t, "reads", jobPrefixes), pick(t, "and", jobPrefixes)},
	}}
	return o
}

// drawJob returns a Job that asks for a name in any of the forms. kpt needs a name.
func drawJob(t *rapid.T, needsName bool) fields {
	rank := rapid.IntRange(1, len(jobPrefixes)-1).Draw(t, "prefix")
	prefix, labels := jobPrefixes[rank], fields{"role": "task"}
	o := with(newObject("batch/v1", "Job", pick(t, "namespace", namespaces), prefix), labels, "metadata", "labels")
	o["spec"] = fields{"template": fields{"metadata": fields{"labels": labels}, "spec": drawPod(t, jobPrefixes[:rank+1])}}
	switch pick(t, "asks by", []string{"generateName", "dash", "annotation"}) {
	case "generateName":
		if o = with(o, prefix, "metadata", "generateName"); !needsName && chance(t, "nameless") {
			o = with(o, nil, "metadata", "name")
		}
	case "annotation":
		o = annotated(with(o, strings.TrimSuffix(prefix, "-"), "metadata", "name"), prefixAnnotation, prefix)
	}
	if chance(t, "reruns") {
		o = annotated(o, rerunAnnotation, pick(t, "on", reruns))
	}
	return o
}
