package generator

import "github.com/pregen-dev/pregen/generator/internal/config"

// Config is the spec of a Pregen. The zero value gives the defaults.
type Config struct {
	// DefaultNamespace is where objects without a namespace will land.
	DefaultNamespace string `json:"defaultNamespace,omitempty"`
	// IgnoreNamespaces, and what is in them, never trigger a rule. Globs are
	// allowed. nil means kube-system, kube-public, kube-node-lease and kyverno.
	IgnoreNamespaces []string `json:"ignoreNamespaces,omitempty"`
	// AssumeNamespaces are Namespaces that something else creates, each as
	// NAME[,label=value...]. They trigger rules, and are not output.
	AssumeNamespaces []string `json:"assumeNamespaces,omitempty"`
	// DropPolicies leaves the rules that ran out of the output.
	DropPolicies bool `json:"dropPolicies,omitempty"`
	// Strict makes warnings fail the render.
	Strict bool `json:"strict,omitempty"`
	// Allow has the codes of warnings to silence, such as "ttl".
	Allow []string `json:"allow,omitempty"`
	// OutputDir is the folder of a package where new objects go. "" means "generated".
	OutputDir string `json:"outputDir,omitempty"`
	// Sources are paths of more objects to render and output.
	Sources []string `json:"sources,omitempty"`
	// Policies are paths of policies and clone sources, which are not output.
	Policies []string `json:"policies,omitempty"`
	// Triggers are paths of more triggers, which are not output.
	Triggers []string `json:"triggers,omitempty"`
	// Context are paths of objects that are only looked up, such as a cluster dump.
	Context []string `json:"context,omitempty"`
	// Jobs says which objects get hashed names, and what goes into them.
	Jobs JobsConfig `json:"jobs,omitzero"`
}

// JobsConfig says which objects get hashed names, and what goes into them.
type JobsConfig struct {
	// Kinds are the kinds to name, as group/Kind. nil means batch/Job.
	Kinds []string `json:"kinds,omitempty"`
	// All names every Job but Helm's and Argo CD's hooks, with or without generateName.
	All bool `json:"all,omitempty"`
	// HashSecrets renames a Job when a Secret that it uses changes.
	HashSecrets bool `json:"hashSecrets,omitempty"`
	// KeepOld tells appliers not to prune a Job that was replaced.
	KeepOld bool `json:"keepOld,omitempty"`
	// Salt goes into every hash. Change it to run all Jobs again.
	Salt string `json:"salt,omitempty"`
}

func (c Config) internal() config.Config {
	return config.Config{
		DefaultNamespace: c.DefaultNamespace, IgnoreNamespaces: c.IgnoreNamespaces, AssumeNamespaces: c.AssumeNamespaces,
		DropPolicies: c.DropPolicies, Strict: c.Strict, Allow: c.Allow, OutputDir: c.OutputDir,
		Sources: c.Sources, Policies: c.Policies, Triggers: c.Triggers, Context: c.Context, Jobs: config.Jobs(c.Jobs),
	}
}
