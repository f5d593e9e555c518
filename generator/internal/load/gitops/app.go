// Package gitops finds the apps of a cluster, and builds each as its applier
// would. What Flux and Argo CD do is in the packages beneath it.
package gitops

import (
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/object"
)

// App is what an applier syncs as one. With an error in its Result, it is not built.
type App struct {
	build.Result
	// Name is as its applier has it. Follow makes it unique in the cluster.
	Name string
	// Path is its folder in the repository, or else the address of its source, with no password.
	Path string
	// Declared is the object that asks for it, or nil for an app that the config lists.
	Declared *object.Object
	// Parent holds that object. It is nil for an app that the config lists, or that only declares itself.
	Parent *App
	// Applied has the objects as the cluster gets them, where that differs from
	// Objects, which are the output. Its apps are followed, and look-ups read it.
	Applied []*object.Object
	// Unfilled has the variables that stay in Objects as text, for Flux to fill in.
	Unfilled []Variable

	// Destination is the cluster to which the app goes, if the config has none of that name.
	Destination string
	// Release is set for a HelmRelease: its objects only trigger and are looked up.
	Release bool
	// Namespace is where its objects land if they are namespaced and name none. It may be "".
	Namespace string
	// Labels and Annotations are what the applier adds to each object. Rules see them, and the output lacks them.
	Labels, Annotations map[string]string
	// Namespaces are those that the applier creates for it, as plain values.
	Namespaces []map[string]any
}

// Variable is a variable, as it is written, in a field of one of an app's Objects.
type Variable struct {
	Object *object.Object
	// Field is a path such as spec.template.spec.containers[0].args[1], and Text is such as ${TOKEN}.
	Field, Text string
}

// Built reports whether all its objects are known.
func (a *App) Built() bool { return len(a.Errors) == 0 }

func (a *App) applied() []*object.Object {
	if a.Applied != nil {
		return a.Applied
	}
	return a.Objects
}

// Applier is Flux or Argo CD.
type Applier struct {
	// Kinds are those whose objects declare apps.
	Kinds []object.Kind
	// Follow builds the apps that an object declares. It must be safe for
	// concurrent use, and learn of other objects only from the View: it is
	// called again when one that it has looked up appears or changes.
	Follow func(o *object.Object, view *View) []*App
}
