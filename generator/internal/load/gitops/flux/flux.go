// Package flux builds apps as Flux does.
package flux

import "github.com/pregen-dev/pregen/generator/internal/load/gitops"

// Applier is Flux.
var Applier = gitops.Applier{}
