package cli

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pregen-dev/pregen/generator/internal/cli/explain"
	"github.com/pregen-dev/pregen/generator/internal/diag"
)

var explainFormats = []string{"text", "json"}

func (a *app) explainCommand() *cobra.Command {
	var format string
	var rules, objects []string
	command := &cobra.Command{
		Use:   "explain PATH...",
		Short: "Tell what each rule generates, why not, and what feeds each Job's name",
		Long: `Tell how a render of files and folders comes about; - is the standard input.

Each rule gets a verdict (renders here, partly, or must stay in the cluster) with
its reasons, each trigger what it generates or the criterion that decided, and
each Job what feeds its hash. No file changes, and no Secret's value is shown.

The exit code is 0 even where a render would fail, and 1 if some input cannot be
read, or --rule or --object names nothing.`,
		Example: `  pregen explain ./app
  pregen explain ./app --object Namespace/shop
  pregen explain ./app --rule 'sync-*' --format json
  kustomize build ./overlay | pregen explain - --policies ./platform`,
		Args: needPaths,
		RunE: func(command *cobra.Command, paths []string) error {
			if !slices.Contains(explainFormats, format) {
				return diag.Errorf("--format: unknown format %q", format).Suggest(format, explainFormats)
			}
			loader, err := a.newLoader(command, paths)
			if err != nil {
				return err
			}
			files, unread := a.read(loader, paths)
			in, _ := loader.FromFiles(files, false)
			in.Explain = true
			result := a.render(in)
			a.progress.show("explaining")
			explanation := explain.New(result)
			if unread = errors.Join(unread, a.failIfAny(explanation.Unreadable)); unread != nil {
				explanation.InputComplete, explanation.RenderFails = false, true
			}
			if err := explanation.Narrow(rules, objects); err != nil {
				return a.failIfAny(diag.List{diag.From(err)})
			}
			return errors.Join(unread, a.printReport(&explanation.Report, format))
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&rules, "rule", nil, "only these rules, in full: RULE, POLICY or POLICY/RULE; globs allowed")
	flags.StringSliceVar(&objects, "object", nil, "only these triggers, generated objects or Jobs, in full: NAME, KIND/NAME or KIND/NAMESPACE/NAME; globs allowed")
	flags.StringVar(&format, "format", "text", "text or json")
	// It fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(explainFormats, cobra.ShellCompDirectiveNoFileComp))
	a.addConfigFlags(command)
	return command
}

func (a *app) printReport(r *explain.Report, format string) error {
	if format == "text" {
		return a.print(r.Text(paletteOf(a.stdout)))
	}
	a.progress.stop()
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return a.written(encoder.Encode(r))
}
