// Package prepare finds the smallest edits after which kpt and kustomize load
// some files: a placeholder name on each nameless Job, and local-config on the
// policies of a kpt package that only pregen needs.
package prepare

import (
	"github.com/pregen-dev/pregen/generator/internal/cluster"
	"github.com/pregen-dev/pregen/generator/internal/config"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/jobs/naming"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	"github.com/pregen-dev/pregen/generator/internal/render"
	"github.com/pregen-dev/pregen/generator/internal/render/assess"
)

// Input is what is to be prepared.
type Input struct {
	Files *load.Files
	// Loader finds the kustomizations, which need not be among the files.
	Loader *load.Loader
	Config config.Config
	// Diagnostics are those of reading the config.
	Diagnostics diag.List
	// HandedOver is set once the steps of adopt are taken. It is the render of
	// the files, which tells the rules that got steps.
	HandedOver *render.Result
}

// Result is the edits to make.
type Result struct {
	Edits manifest.Edits
	// Named counts the placeholder names, and Marked the policies that become local config.
	Named, Marked int
	// Diagnostics tell of each edit and of what is left alone, or else only of errors.
	Diagnostics diag.List
	// Redactor hides the files' Secrets in a diff of the edits.
	Redactor *redact.Redactor
}

type preparer struct {
	Result
	config *config.Config
	kinds  *cluster.Kinds
	namer  *naming.Namer
	// handedOver has the rules of Input.HandedOver by their ownership mark, or is nil.
	handedOver map[string]*assess.Assessment
}

// Plan returns the edits. It makes none.
func Plan(in Input) Result {
	kinds := cluster.NewKinds(in.Files.Objects(), in.Config.DefaultNamespace)
	p := &preparer{config: &in.Config, kinds: kinds, namer: naming.New(&in.Config, kinds)}
	p.Edits, p.Redactor = manifest.Edits{}, redact.New(kinds, in.Files.Objects(), nil)

	builds := findBuilds(in.Files.All, in.Loader)
	files := in.Files.Without(func(f *load.File) bool { return builds.notResources[f.Real] })
	manifests := files.Without(isTemplate)
	if p.Diagnostics = append(manifests.Diagnostics(), in.Diagnostics...); p.Diagnostics.Fails() {
		return p.Result
	}
	p.nameJobs(manifests.All, builds)
	p.markPolicies(manifests.All, in.HandedOver)
	for _, f := range files.All {
		p.noteUnloadable(f)
	}
	return p.Result
}

func isTemplate(f *load.File) bool { return f.InChart() && len(f.Diagnostics) > 0 }

// noteUnloadable tells of what cannot be loaded, and no small edit cures.
func (p *preparer) noteUnloadable(f *load.File) {
	if isTemplate(f) {
		p.Diagnostics.Add(diag.InFile(f.Name(), 0).Infof("left alone: this template is not YAML until Helm has run it").
			Curef("helm template | pregen names its Jobs without a placeholder"))
	}
	if f.InChart() {
		return
	}
	for _, line := range f.ListLines() {
		p.Diagnostics.Add(diag.InFile(f.Name(), line).Infof("kpt refuses a List").
			Curef("write its items as documents of their own, with --- between them"))
	}
	if !f.InKptPackage() || f.Kustomization != nil {
		return
	}
	for _, line := range f.NonObjectLines() {
		p.Diagnostics.Add(diag.InFile(f.Name(), line).Infof("kpt refuses a document that is no Kubernetes object").
			Curef("name the file in .krmignore"))
	}
}
