package model

import (
	"fmt"
	"strings"

	"pgregory.net/rapid"
)

// rule is a generate rule. Each can be written in either family.
type rule struct {
	name string
	cel  bool
	// version is a value in what it makes.
	version string
	// tier narrows a rule on Namespaces.
	tier string
	// chains lets generated objects trigger it. Only "echo" has a use for that.
	chains bool
	// apart is set if its policy comes from --policies.
	apart bool
}

// ruleNames are in an order in which one pass follows the chain.
var ruleNames = []string{"defaults", "seeding", "smoke", "copy", "audit", "echo"}

func drawRule(t *rapid.T, name string) rule {
	return rule{
		name: name, cel: chance(t, "cel"), version: pick(t, "version", []string{"v1", "v2", "v3"}),
		tier: pick(t, "tier", []string{"", "gold", "silver"}), chains: name == "echo" && !chance(t, "ignores generated"),
	}
}

// match returns the kind that the rule waits for, and the label that it wants, if any.
func (r rule) match() (kind, label, value string) {
	switch r.name {
	case "smoke":
		return "Pod", "role", "server"
	case "audit":
		return "Deployment", "", ""
	case "echo":
		return "ConfigMap", "chain", "start"
	}
	if r.tier == "" {
		return "Namespace", "", ""
	}
	return "Namespace", "tier", r.tier
}

// target returns what the rule makes. read gives a field of the trigger: its
// value for the model, an expression for a policy. A copy has no content here.
func (r rule) target(read func(path ...any) any) fields {
	job := func(namespace any, name string, container fields) fields {
		container["name"], container["image"] = "main", "tool:"+r.version
		return with(newObject("batch/v1", "Job", namespace.(string), name), list{container}, "spec", "template", "spec", "containers")
	}
	name, namespace := read("metadata", "name").(string), read("metadata", "namespace")
	switch r.name {
	case "defaults":
		return with(configMap(name, "defaults", r.version), read("metadata", "labels", "tier"), "data", "tier")
	case "seeding":
		return job(name, "seed", fields{"envFrom": list{fields{"configMapRef": fields{"name": "defaults"}}}})
	case "smoke":
		return job(namespace, fmt.Sprint("smoke-", read("metadata", "labels", "app"), "-", read("metadata", "resourceVersion")), fields{})
	case "audit":
		// This carries the Deployment's references into a generated Job.
		return job(namespace, "audit-"+name, fields{"args": read("spec", "template", "spec", "containers", 0, "args")})
	case "echo":
		return with(configMap(namespace.(string), "echo", r.version), read("data", "setting"), "data", "heard")
	}
	return newObject("v1", "ConfigMap", name, cloneSource.name)
}

func (r rule) policy() id {
	if r.cel {
		return id{kind: "GeneratingPolicy", name: r.name}
	}
	return id{kind: "ClusterPolicy", name: "platform"}
}

// mark is how a generated object names the rule.
func (r rule) mark() string {
	mark := "ClusterPolicy/platform/" + r.name
	if r.cel {
		mark = "GeneratingPolicy/" + r.name
	}
	if r.apart {
		return "policies:" + mark
	}
	return mark
}

func expression(root string, path []any) string {
	for _, step := range path {
		if index, isIndex := step.(int); isIndex {
			root += fmt.Sprintf("[%d]", index)
		} else {
			root += fmt.Sprint(".", step)
		}
	}
	return root
}

// classic returns the rule as an entry of a ClusterPolicy.
func (r rule) classic() fields {
	kind, label, value := r.match()
	resources := fields{"kinds": list{kind}}
	if label != "" {
		resources = with(resources, value, "selector", "matchLabels", label)
	}
	target := r.target(func(path ...any) any { return "{{ " + expression("request.object", path) + " }}" })
	generate := fields{"apiVersion": target["apiVersion"], "kind": target["kind"], "name": nameOf(target), "namespace": get(target, "metadata", "namespace")}
	if r.name == "copy" {
		generate["clone"] = fields{"namespace": cloneSource.namespace, "name": cloneSource.name}
	} else {
		generate["data"] = with(with(target, nil, "metadata", "name"), nil, "metadata", "namespace")
	}
	return fields{"name": r.name, "skipBackgroundRequests": !r.chains, "match": fields{"any": list{fields{"resources": resources}}}, "generate": generate}
}

// generatingSpec returns the rule as the spec of a GeneratingPolicy.
func (r rule) generatingSpec() fields {
	kind, label, value := r.match()
	constraints := fields{"resourceRules": list{fields{
		"apiGroups": list{map[string]string{"Deployment": "apps"}[kind]}, "apiVersions": list{"v1"},
		"operations": list{"CREATE"}, "resources": list{strings.ToLower(kind) + "s"},
	}}}
	if label != "" {
		constraints = with(constraints, value, "objectSelector", "matchLabels", label)
	}
	target := r.target(func(path ...any) any { return "(( " + expression("object", path) + " ))" })
	generate := fields{"template": fields{"interpolate": "cel", "value": style{indent: 2}.write(target)}}
	if r.name == "copy" {
		generate = fields{"expression": fmt.Sprintf(`generator.Apply(object.metadata.name, [resource.Get("v1", "configmaps", %q, %q)])`,
			cloneSource.namespace, cloneSource.name)}
	}
	return fields{"evaluation": fields{"skipBackgroundRequests": !r.chains}, "matchConstraints": constraints, "generate": list{generate}}
}

// policyOf returns the policy with an id, or nil if it has none of the rules.
func policyOf(policy id, rules map[string]rule) fields {
	var entries list
	for _, name := range ruleNames {
		switch r, found := rules[name]; {
		case !found || r.policy() != policy:
		case r.cel:
			o := with(newObject("policies.kyverno.io/v1", policy.kind, "", policy.name), r.generatingSpec(), "spec")
			return annotated(o, localAnnotation, "true")
		default:
			entries = append(entries, r.classic())
		}
	}
	if entries == nil {
		return nil
	}
	return with(newObject("kyverno.io/v1", policy.kind, "", policy.name), entries, "spec", "rules")
}

// validatingPolicy generates nothing.
func validatingPolicy(name string) fields {
	return with(newObject("kyverno.io/v1", "ClusterPolicy", "", name), list{fields{
		"name": "hosts", "match": fields{"any": list{fields{"resources": fields{"kinds": list{"Ingress"}}}}},
		"validate": fields{"pattern": fields{"spec": fields{"ingressClassName": "public"}}},
	}}, "spec", "rules")
}
