// Package config is pregen's config, and its three forms: a Pregen, a
// ConfigMap with dotted keys, and flags.
package config

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// APIVersion is that of a Pregen.
const APIVersion = "pregen.dev/v1alpha1"

// Config is the spec of a Pregen. The zero value gives the defaults.
type Config struct {
	DefaultNamespace string   `json:"defaultNamespace,omitempty" help:"the namespace where objects without one will land"`
	IgnoreNamespaces []string `json:"ignoreNamespaces,omitempty" help:"namespaces that never trigger (default kube-system,kube-public,kube-node-lease,kyverno)"`
	AssumeNamespaces []string `json:"assumeNamespaces,omitempty" help:"Namespaces that something else creates, as NAME[,label=value...]"`
	DropPolicies     bool     `json:"dropPolicies,omitempty" help:"leave the rules that ran out of the output (on a live cluster, see pregen adopt first)"`
	Strict           bool     `json:"strict,omitempty" help:"fail on warnings"`
	Allow            []string `json:"allow,omitempty" help:"codes of warnings to silence"`
	OutputDir        string   `json:"outputDir,omitempty" help:"the folder of a package where new objects go (default generated)"`
	Sources          []string `json:"sources,omitempty" help:"paths of more objects to render and output"`
	Policies         []string `json:"policies,omitempty" help:"paths of policies and clone sources, which are not output"`
	Triggers         []string `json:"triggers,omitempty" help:"paths of more triggers, which are not output"`
	Context          []string `json:"context,omitempty" help:"paths of objects that are only looked up, such as a cluster dump"`
	Jobs             Jobs     `json:"jobs,omitzero"`
}

// Jobs says which objects get hashed names, and what goes into them.
type Jobs struct {
	Kinds       []string `json:"kinds,omitempty" help:"kinds to name, as group/Kind (default batch/Job)"`
	All         bool     `json:"all,omitempty" help:"name every Job but Helm's and Argo CD's hooks"`
	HashSecrets bool     `json:"hashSecrets,omitempty" help:"rename a Job when a Secret that it uses changes"`
	KeepOld     bool     `json:"keepOld,omitempty" help:"tell appliers not to prune a Job that was replaced"`
	Salt        string   `json:"salt,omitempty" help:"text for every hash: change it to run all Jobs again"`
}

// Allows reports whether the config, or an annotation on one of the objects, allows a code.
func (c *Config) Allows(code diag.Code, by ...*object.Object) bool {
	return slices.Contains(c.Allow, string(code)) || slices.ContainsFunc(by, func(o *object.Object) bool { return o.Allows(code) })
}

// Output returns the folder for new objects, as a clean slash path.
func (c *Config) Output() string { return path.Clean(cmp.Or(c.OutputDir, "generated")) }

// Ignores reports whether a namespace, and what is in it, never triggers.
func (c *Config) Ignores(namespace string) bool {
	ignored := c.IgnoreNamespaces
	if ignored == nil {
		ignored = stockIgnored
	}
	return namespace != "" && slices.ContainsFunc(ignored, func(pattern string) bool { return object.Glob(pattern, namespace) })
}

var stockIgnored = []string{"kube-system", "kube-public", "kube-node-lease", "kyverno"}

// NamedKinds returns the kinds of jobs.kinds.
func (c *Config) NamedKinds() []object.Kind {
	if c.Jobs.Kinds == nil {
		return []object.Kind{object.Job}
	}
	kinds := make([]object.Kind, len(c.Jobs.Kinds))
	for i, text := range c.Jobs.Kinds {
		kinds[i], _ = parseKind(text)
	}
	return kinds
}

// parseKind reads group/Kind or group/version/Kind. The core group is "" or "v1".
func parseKind(text string) (kind object.Kind, valid bool) {
	parts := strings.Split(text, "/")
	kind = object.Kind{Group: parts[0], Name: parts[len(parts)-1]}
	if kind.Group == "v1" {
		kind.Group = ""
	}
	return kind, (len(parts) == 2 || len(parts) == 3) && kind.Name != "" && kind.Name != strings.ToLower(kind.Name)
}

// AssumedNamespaces returns the Namespaces of assumeNamespaces. An entry that
// starts with a label belongs to the name before it, so a list may be split at
// any comma.
func (c *Config) AssumedNamespaces() []*object.Object {
	var namespaces []*object.Object
	var labels map[string]any
	for _, word := range object.Words(strings.Join(c.AssumeNamespaces, ",")) {
		if label, value, isLabel := strings.Cut(word, "="); isLabel && labels != nil {
			labels[label] = value
			continue
		}
		labels = map[string]any{}
		namespaces = append(namespaces, object.New(map[string]any{
			"apiVersion": "v1", "kind": "Namespace", "metadata": map[string]any{"name": word, "labels": labels},
		}, object.Origin{File: "assumeNamespaces", Role: object.FromTriggers}))
	}
	return namespaces
}
