// Package argocd builds apps as Argo CD does.
package argocd

import "github.com/pregen-dev/pregen/generator/internal/load/gitops"

// Applier is Argo CD.
var Applier = gitops.Applier{}
