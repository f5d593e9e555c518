package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load"
	"github.com/pregen-dev/pregen/generator/internal/load/build"
	"github.com/pregen-dev/pregen/generator/internal/load/gitops"
	"github.com/pregen-dev/pregen/generator/internal/util/lists"
)

func (a *app) initCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "init [FOLDER]",
		Short: "Find a repository's clusters, and write them to " + load.ConfigName,
		Long: `Find the clusters of a repository by its Flux and Argo CD objects or, if it has
none, by its top kustomizations and charts. Write them to ` + load.ConfigName + ` at its root,
and say what was found and what has no place.

The other commands find the same with no config. Write one to correct it.`,
		Example: "  pregen init\n  pregen explain .",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			dir := append(args, ".")[0]
			loader, err := a.newLoader(command, nil)
			if err != nil {
				return err
			}
			if info, err := os.Stat(dir); err != nil || !info.IsDir() {
				return a.failIfAny(diag.List{diag.InFile(dir, 0).Errorf("is no folder").Curef("give the root of a repository")})
			}
			return a.initialize(loader, loader.AsRepository(dir))
		},
	}
	a.addBuildFlags(command, false)
	return command
}

func (a *app) initialize(loader *load.Loader, survey load.Survey) error {
	repository, errs := loader.OpenRepository(survey)
	switch {
	case repository == nil:
		return a.failIfAny(errs)
	case repository.Found == nil:
		return a.failIfAny(diag.List{diag.InFile(survey.Repository, 0).Errorf("has a config with clusters already").Curef("edit that, or remove its clusters to have them found anew")})
	case len(repository.Config().Clusters) == 0:
		return a.failIfAny(append(unplaced(repository), noCluster(survey.Repository)))
	}
	if err := a.print(describeClusters(repository)); err != nil {
		return err
	}
	name, text := repository.Name(load.ConfigName), repository.Config().Text()
	if survey.HasConfig() {
		return errors.Join(a.print("\n"+string(text)), a.failIfAny(diag.List{
			diag.InFile(survey.Repository, 0).Errorf("has a config already, which is left as it is").Curef("add the clusters above to its spec"),
		}))
	}
	if err := create(name, text); err != nil {
		return a.failIfAny(diag.List{diag.InFile(name, 0).Errorf("cannot be written: %v", build.Cause(err)).Curef("move away a file of that name, or allow writing")})
	}
	a.say("pregen: wrote %s; check it, then run: pregen explain %s", diag.Printable(name), diag.Printable(filepath.Dir(name)))
	return nil
}

func describeClusters(repository *load.Repository) string {
	var text strings.Builder
	for _, cluster := range repository.Config().Clusters {
		apps := repository.Build(cluster).Apps
		built := lists.Count(apps, (*gitops.App).Built)
		fmt.Fprintf(&text, "cluster %s: %s, %d built", cluster.Name, diag.Count(len(apps), "app"), built)
		if cluster.Root != nil {
			text.WriteString(", from " + diag.Printable(cluster.Root.Path))
		}
		text.WriteString("\n")
		if built < len(apps) {
			text.WriteString("  pregen explain tells why the others are not\n")
		}
	}
	for _, note := range unplaced(repository) {
		text.WriteString(note.Line() + "\n")
	}
	return text.String()
}

// create writes over no file, and through no link.
func create(name string, text []byte) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, fs.FileMode(0o666))
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}
