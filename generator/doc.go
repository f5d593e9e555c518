// Package generator is pregen as a library. It expands Kyverno generate rules
// and gives Jobs hashed names. There are four ways in:
//
//   - [Render] takes objects, and returns objects and diagnostics.
//   - [Filter] is that as a step in a kyaml pipeline.
//   - [Processor] is that as a step in a function built on kpt's SDK.
//   - [Main] is the whole program.
//
// # Config
//
// A [Config] is the spec of a Pregen. Its zero value gives the defaults.
//
//	DefaultNamespace  where objects without a namespace will land
//	IgnoreNamespaces  namespaces that never trigger a rule
//	AssumeNamespaces  Namespaces that something else creates
//	DropPolicies      leave the rules that ran out of the output
//	Strict            fail on warnings
//	Allow             codes of warnings to silence
//	OutputDir         the folder of a package where new objects go
//	Sources           paths of more objects to render and output
//	Policies          paths of policies and clone sources, not output
//	Triggers          paths of more triggers, not output
//	Context           paths of objects that are only looked up
//	Jobs.Kinds        kinds that get hashed names
//	Jobs.All          name every Job, with or without generateName
//	Jobs.HashSecrets  rename a Job when a Secret that it uses changes
//	Jobs.KeepOld      tell appliers not to prune a Job that was replaced
//	Jobs.Salt         text for every hash: change it to run all Jobs again
package generator
