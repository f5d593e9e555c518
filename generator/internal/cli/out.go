package cli

import (
	"errors"

	"github.com/pregen-dev/pregen/generator/internal/cli/inplace"
	"github.com/pregen-dev/pregen/generator/internal/cli/outdir"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/render/reconcile"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

// renderOut is render --out. No cluster is written unless all can be.
func (a *app) renderOut(loader *load.Loader, paths []string, dir string, generatedOnly, check bool) error {
	folder, errs := outdir.Read(dir, paths)
	if err := a.failIfAny(errs); err != nil {
		return err
	}
	in, err := a.load(loader, paths, loading{})
	if err != nil {
		return err
	}
	var plans []planned
	for i, c := range in.clusters {
		c.Input.Package = reconcile.Package{Stored: true}
		result := a.render(c.Input)
		var own []inplace.Change
		var diagnostics diag.List
		if !result.Fails() {
			a.progress.show("comparing files")
			own, diagnostics = folder.Plan(outdir.Cluster{Cluster: c, Result: result}, generatedOnly)
		}
		result.Removed += lists.Count(own, outdir.RemovesObject)
		if in.repository != nil && i == len(in.clusters)-1 {
			marker, warnings := folder.Finish(namesOf(in.repository.Config().Clusters))
			own, diagnostics = append(own, marker...), append(diagnostics, warnings...)
		}
		reported := result.Report(diagnostics...)
		if len(reported) > 0 && len(in.clusters) > 1 {
			a.say("pregen: in the cluster %s:", c.Name)
		}
		err = errors.Join(err, a.report(reported))
		plans = append(plans, planned{c.Name, own, result})
	}
	if err != nil {
		return err
	}
	files := &load.Files{}
	if !check {
		if files, err = folder.Make(); err != nil {
			return a.failIfAny(diag.List{diag.InFile(dir, 0).Errorf("cannot be made: %v", build.Cause(err)).Curef("give --out a folder that you may write")})
		}
	}
	return a.applyPlans(files, plans, check)
}
