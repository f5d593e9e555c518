package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/pregen-dev/pregen/generator/internal/cli/diff"
	"github.com/pregen-dev/pregen/generator/internal/cli/inplace"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/diag/redact"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/manifest"
	"github.com/pregen-dev/pregen/generator/internal/render"
)

func (a *app) renderCommand() *cobra.Command {
	var write, check bool
	command := &cobra.Command{
		Use:   "render PATH...",
		Short: "Render files and folders, to the standard output or in place",
		Long: `Render files and folders; - is the standard input. All paths are one input.

With --write, new objects go to the first folder's outputDir, and those that are
no longer generated are removed from it. Nothing is written if the run fails.`,
		Example: `  pregen render ./app | kubectl apply -f -
  pregen render --write ./app
  pregen render --check ./app --policies ./platform`,
		Args: needPaths,
		RunE: func(command *cobra.Command, paths []string) error {
			loader, err := a.newLoader(command, paths)
			if err != nil {
				return err
			}
			if write && check {
				return errors.New("give --write or --check, not both")
			}
			inPlace := write || check
			if inPlace && slices.Contains(paths, load.Stdin) {
				return errors.New("--write and --check need files; give a file or a folder in place of -")
			}
			files, err := a.read(loader, paths)
			if err != nil {
				return err
			}
			if inPlace {
				return a.renderInPlace(loader, files, check)
			}
			return a.renderStream(loader, files, true)
		},
	}
	command.Flags().BoolVarP(&write, "write", "w", false, "change the files in place")
	command.Flags().BoolVar(&check, "check", false, "print what --write would change, and exit 1 if anything")
	a.addConfigFlags(command)
	return command
}

func (a *app) renderStream(loader *load.Loader, files *load.Files, withSummary bool) error {
	in, files := loader.FromFiles(files, false)
	result := a.render(in)
	var notes diag.List
	for _, f := range files.All {
		// In a folder they stay where they are. From a pipe they are gone.
		if f.Root == nil {
			for _, line := range f.NonObjectLines() {
				notes.Add(diag.InFile(f.Name(), line).Infof("this document is no Kubernetes object, so it is not output"))
			}
		}
	}
	if err := a.report(result.Report(notes...)); err != nil {
		return err
	}
	if err := a.written(manifest.WriteStream(a.stdout, result.Stream())); err != nil {
		return err
	}
	if withSummary {
		a.say("%s", summary(result))
	}
	return nil
}

func (a *app) renderInPlace(loader *load.Loader, files *load.Files, check bool) error {
	in, files := loader.FromFiles(files, true)
	result := a.render(in)
	if result.Fails() {
		return a.report(result.Report())
	}
	a.progress.show("comparing files")
	changes, errs := inplace.Plan(files, manifest.NewEdits(in.Items, result.Rendered), result.Added)
	if err := a.report(result.Report(append(errs, inplace.Unlisted(files, changes)...)...)); err != nil {
		return err
	}
	return a.apply(files, changes, result.Redactor(), check, summary(result))
}

// apply makes changes to files or, with check set, prints them.
func (a *app) apply(files *load.Files, changes []inplace.Change, redactor *redact.Redactor, check bool, summary string) error {
	if !check {
		// Only here does an interrupt leave something to clean up.
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
		defer stop()
		if err := a.failIfAny(inplace.Commit(ctx, files, changes)); err != nil {
			return err
		}
		a.say("%s; %s changed", summary, diag.Count(len(changes), "file"))
		return nil
	}
	if err := a.print(diff.Diff(changes, redactor, paletteOf(a.stdout))); err != nil {
		return err
	}
	a.say("%s; %s would change", summary, diag.Count(len(changes), "file"))
	if len(changes) > 0 {
		return errFailed
	}
	return nil
}

func summary(result *render.Result) string {
	return fmt.Sprintf("pregen: %d generated, %d named, %d removed", len(result.Generated), len(result.Jobs), result.Removed)
}
