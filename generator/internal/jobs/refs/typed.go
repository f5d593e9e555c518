package refs

import (
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/util/lists"

	"github.com/pregen-dev/pregen/generator/internal/object"
)

// place rewrites the mentions in one kind of map.
type place func(w *walker, fields map[string]any) map[string]any

// placeAt returns what the map at the current path is, or nil. A new kind of
// reference starts here.
func (w *walker) placeAt() place {
	switch key := w.key(0); key {
	case "containers", "initContainers", "ephemeralContainers", "container", "exec":
		return (*walker).container
	case "annotations":
		if len(w.path) == 2 {
			return (*walker).dependsOn
		}
	case "rules":
		if w.kind.Group == "rbac.authorization.k8s.io" {
			return (*walker).accessRule
		}
	case "healthChecks":
		return (*walker).healthCheck
	case "from", "to":
		return (*walker).networkPeer
	case "labels":
		// A Job with a selector of its own must label its Pods to match.
		if w.kind == object.Job && w.key(2) == "template" {
			return (*walker).ownSelector
		}
	default:
		if w.isJobSelector(key) {
			return (*walker).ownSelector
		}
	}
	return nil
}

// isJobSelector leaves out a workload's selector for its own Pods, and a
// network peer's, which networkPeer reads together with its namespace.
func (w *walker) isJobSelector(key string) bool {
	if key != "selector" && !strings.HasSuffix(key, "Selector") {
		return false
	}
	ownPods := len(w.path) == 2 && w.kind != object.Job && object.TemplatePath(w.kind) != nil
	return !ownPods && key != "nodeSelector" && key != "namespaceSelector" && w.key(1) != "from" && w.key(1) != "to"
}

const dependsOnAnnotation = "config.kubernetes.io/depends-on"

// dependsOn reads group/namespaces/NAMESPACE/Kind/NAME, parted by commas.
func (w *walker) dependsOn(annotations map[string]any) map[string]any {
	text := object.String(annotations, dependsOnAnnotation)
	if text == "" {
		return annotations
	}
	entries := strings.Split(text, ",")
	for i, entry := range entries {
		parts := strings.Split(strings.TrimSpace(entry), "/")
		if len(parts) != 5 || parts[1] != "namespaces" {
			continue
		}
		m := Mention{Kind: object.Kind{Group: parts[0], Name: parts[3]}, Namespace: parts[2], Name: parts[4]}
		at := strings.LastIndex(entry, m.Name)
		entries[i] = entry[:at] + w.mention(m, "."+dependsOnAnnotation) + entry[at+len(m.Name):]
	}
	return setText(annotations, dependsOnAnnotation, strings.Join(entries, ","))
}

func (w *walker) accessRule(rule map[string]any) map[string]any {
	groups, resources := object.List(rule, "apiGroups"), object.List(rule, "resources")
	for kind, plural := range w.plurals {
		named := lists.Count(resources, func(resource any) bool { return strings.HasPrefix(object.Text(resource)+"/", plural+"/") })
		inGroup := slices.Contains(groups, any(kind.Group))
		if (!inGroup && !slices.Contains(groups, any("*"))) || (named == 0 && (!inGroup || !slices.Contains(resources, any("*")))) {
			continue
		}
		m := Mention{Kind: kind}
		// In a rule for other groups' resources too, a name may well be theirs.
		if named < len(resources) && (!inGroup || len(groups) > 1) {
			m.Certainty = Possible
		}
		if w.kind.Name == "ClusterRole" {
			m.Namespace = Anywhere
		}
		rule = setTexts(rule, "resourceNames", func(i int, name string) string {
			m.Name = name
			return w.mention(m, indexed("resourceNames", i))
		})
	}
	return rule
}

func (w *walker) healthCheck(check map[string]any) map[string]any {
	m := Mention{
		Kind: object.KindOf(object.String(check, "apiVersion"), object.String(check, "kind")),
		Name: object.String(check, "name"), Namespace: object.String(check, "namespace"),
	}
	if m.Name == "" {
		return check
	}
	if check["apiVersion"] == nil && m.Kind.Name == object.Job.Name {
		m.Kind = object.Job
	}
	return setText(check, "name", w.mention(m, ".name"))
}

func (w *walker) networkPeer(peer map[string]any) map[string]any {
	pods := object.Map(peer, "podSelector")
	if pods == nil {
		return peer
	}
	namespace := object.String(peer, "namespaceSelector", "matchLabels", "kubernetes.io/metadata.name")
	if namespace == "" && peer["namespaceSelector"] != nil {
		namespace = Anywhere
	}
	return object.With(peer, w.selector(pods, namespace, ".podSelector"), "podSelector")
}

func (w *walker) ownSelector(selector map[string]any) map[string]any {
	return w.selector(selector, "", "")
}

// jobLabels are the labels that the Job controller gives a Job's Pods.
var jobLabels = []string{"job-name", "batch.kubernetes.io/job-name"}

// selector reads a label selector, or a plain map of labels.
func (w *walker) selector(selector map[string]any, namespace, field string) map[string]any {
	rename := func(name, more string) string {
		return w.mention(Mention{Kind: object.Job, Namespace: namespace, Name: name}, field+more)
	}
	for _, label := range jobLabels {
		if name := object.String(selector, label); name != "" {
			selector = setText(selector, label, rename(name, "."+label))
		}
		if name := object.String(selector, "matchLabels", label); name != "" {
			selector = object.With(selector, rename(name, ".matchLabels."+label), "matchLabels", label)
		}
	}
	expressions := slices.Clone(object.List(selector, "matchExpressions"))
	for i, expression := range expressions {
		if slices.Contains(jobLabels, object.String(expression, "key")) {
			expressions[i] = setTexts(object.Map(expression), "values", func(j int, name string) string {
				return rename(name, indexed("matchExpressions", i)+indexed("values", j))
			})
			selector = object.With(selector, expressions, "matchExpressions")
		}
	}
	return selector
}
