package compare

import "github.com/pregen-dev/pregen/generator/internal/compare/immutable"

// Report is what the clusters will see. Its JSON is the command's. It holds no
// Secret's value, but its text is the users' own, and not fit to print as it is.
type Report struct {
	Clusters []Cluster `json:"clusters"`
}

// Cluster is the comparison of two renders. A package or a build is one cluster, with no name and no apps.
type Cluster struct {
	Name string `json:"name"`
	// Unbuilt names the apps that a side cannot build, and Reasons tells why, in the same order.
	Unbuilt []string `json:"unbuilt"`
	Reasons []Reason `json:"reasons,omitempty"`
	// Unstable names the objects with fields that differ from one build to the next. Those fields are not compared.
	Unstable []string `json:"unstable,omitempty"`
	// Changes are sorted by app and object.
	Changes []Change `json:"changes"`
}

// Reason tells why an app is not built.
type Reason struct {
	App   string `json:"app"`
	Side  Side   `json:"side"`
	Cause string `json:"cause"`
	Cure  string `json:"cure"`
}

// Side is one of the two things that are compared.
type Side string

// The sides.
const (
	Base Side = "base"
	Head Side = "head"
	Both Side = "both"
)

// Type is what happens to an object.
type Type string

// The types of change.
const (
	Added   Type = "added"
	Changed Type = "changed"
	Removed Type = "removed"
	// Moved is to another app, with the same value.
	Moved Type = "moved"
	// Rerun is a Job under a new name.
	Rerun Type = "rerun"
)

// Change is what happens to one object.
type Change struct {
	App string `json:"app"`
	// Object is such as Deployment/shop/web or Namespace/shop. For a rerun it has the new name.
	Object string `json:"object"`
	Type   Type   `json:"change"`
	// Rule is, for a generated object, such as ClusterPolicy/defaults/limits.
	Rule string `json:"rule"`
	// Causes say why a Job runs again, such as "ConfigMap flags: key LEVEL".
	Causes []string `json:"causes"`
	// Immutable is nil unless the API server will refuse the change.
	Immutable []immutable.Field `json:"immutable"`

	// FromApp is the app that held the object, if that was another, and FromObject a rerun Job under its old name.
	FromApp    string `json:"fromApp,omitempty"`
	FromObject string `json:"fromObject,omitempty"`
	// Fields are what differs in a changed object or a rerun Job.
	Fields []Field `json:"fields,omitempty"`
}

// Field is one difference between two values.
type Field struct {
	// Path is such as spec.containers[web].image. An item of a list goes by its name, or else by its index.
	Path string `json:"path"`
	// Before and After are plain values, and nil where there is none.
	Before any `json:"before"`
	After  any `json:"after"`
}
