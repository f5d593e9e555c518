package cli

import (
	"errors"
	"slices"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/pregen-dev/pregen/generator/internal/cli/adopt"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/object"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

func (a *app) adoptCommand() *cobra.Command {
	var dump string
	var all bool
	command := &cobra.Command{
		Use:   "adopt --live DUMP PATH...",
		Short: "Compare a render with what Kyverno generated, and print the steps of the hand-over",
		Long: `Compare a render with a dump of what Kyverno generated in a cluster, and print
the commands that hand those objects over to git. It runs none of them.

Objects that are missing from the render come first, then extra ones, then changed
ones. The exit code is 1 if there are any. Do not remove a live policy in any other
way: in most orders of the steps, Kyverno deletes what it generated.`,
		Example: `  kubectl get configmaps,secrets -A -l generate.kyverno.io/policy-name -o yaml > ~/live.yaml
  pregen adopt --live ~/live.yaml ./platform
  kustomize build ./prod | pregen adopt --live ~/live.yaml -

  # Which kinds to dump? An empty dump is answered with the command.
  pregen adopt --live /dev/null ./platform`,
		Args: needPaths,
		RunE: func(command *cobra.Command, paths []string) error {
			if dump == "" {
				return errors.New("give a dump with --live; --live /dev/null tells how to make one")
			}
			loader, err := a.newLoader(command, append(slices.Clip(paths), dump))
			if err != nil {
				return err
			}
			// The pipe that is suggested for a chart or a kustomization takes the standard input.
			live := "DUMP"
			if dump != load.Stdin {
				live = shellescape.Quote(dump)
			}
			loader.Command = command.CommandPath() + " --live " + live + " -"
			return a.adopt(loader, paths, dump, all)
		},
	}
	command.Flags().StringVar(&dump, "live", "", "the `file` that kubectl get -o yaml printed, or - for the standard input")
	command.Flags().BoolVar(&all, "all", false, "give every object a line, however many differ")
	a.addBuildFlags(command, true)
	a.addConfigFlags(command)
	return command
}

func (a *app) adopt(loader *load.Loader, paths []string, dumpPath string, all bool) error {
	dump, errs := loader.Read([]string{dumpPath}, object.FromContext)
	if err := a.failIfAny(append(errs, dump.Diagnostics()...)); err != nil {
		return err
	}

	// This is the render as it is after the hand-over, with no second owner to warn of.
	loader.Flags.DropPolicies, loader.Flags.Keys = true, append(loader.Flags.Keys, "dropPolicies")
	loaded, err := a.load(loader, paths, loading{oneCluster: true, keep: func(files *load.Files) *load.Files { return a.withoutDump(files, dump) }})
	if err != nil {
		return err
	}
	in := loaded.clusters[0].Input
	in.Explain = true
	// An app that is not built keeps rules from being handed over, and the comparison goes on.
	in.Diagnostics = lists.Map(in.Diagnostics, func(d *diag.Diagnostic) *diag.Diagnostic {
		if d.Code == diag.Unbuilt {
			d = new(*d)
			d.Severity = diag.Warning
		}
		return d
	})
	result := a.render(in)
	if err := a.report(result.Report().WithoutNotes()); err != nil {
		return err
	}

	if dumpPath == load.Stdin {
		dumpPath = load.StdinName
	}
	comparison, errs := adopt.Compare(result, dumpPath, dump.Objects())
	if err := a.failIfAny(errs); err != nil {
		return err
	}
	if err := a.print(comparison.Text(paletteOf(a.stdout), all)); err != nil {
		return err
	}
	// The warnings follow the report, which would scroll them out of sight.
	err = a.report(comparison.Warnings)
	a.say("pregen: %s", comparison.Summary())
	if comparison.Differs() {
		return errFailed
	}
	return err
}

// withoutDump takes the dump out of the input, where it would agree with itself.
func (a *app) withoutDump(files, dump *load.Files) *load.Files {
	return files.Without(func(f *load.File) bool {
		isDump := slices.ContainsFunc(dump.All, func(d *load.File) bool { return d.Real == f.Real })
		if isDump {
			_ = a.report(diag.List{diag.InFile(f.Name(), 0).Warnf("", "the dump lies in the input, and is left out of it here").
				Curef("move it away before you render or commit, as it may hold Secrets")})
		}
		return isDump
	})
}
