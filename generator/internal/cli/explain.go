package cli

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/pregen-dev/pregen/generator/internal/cli/explain"
	"github.com/pregen-dev/pregen/generator/internal/diag"
	"github.com/pregen-dev/pregen/generator/internal/load"
)

var explainFormats = []string{"text", "json"}

func (a *app) explainCommand() *cobra.Command {
	var format string
	var rules, objects []string
	command := &cobra.Command{
		Use:   "explain PATH...",
		Short: "Tell what each rule generates, why not, and what feeds each Job's name",
		Long: `Tell how a render comes about: of files, a build or a whole repository; - is the
standard input. For a repository, a screen on each cluster comes first.

Each rule gets a verdict (renders here, partly, or must stay in the cluster) with
its reasons, each trigger what it generates or the criterion that decided, and
each Job what feeds its hash. No file changes, and no Secret's value is shown.

The exit code is 0 even where a render would fail, and 1 if some input cannot be
read, or --rule or --object names nothing.`,
		Example: `  pregen explain .
  pregen explain . --cluster prod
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
			return a.explain(loader, paths, rules, objects, format)
		},
	}
	flags := command.Flags()
	flags.StringSliceVar(&rules, "rule", nil, "only these rules, in full: RULE, POLICY or POLICY/RULE; globs allowed")
	flags.StringSliceVar(&objects, "object", nil, "only these triggers, generated objects or Jobs, in full: NAME, KIND/NAME or KIND/NAMESPACE/NAME; globs allowed")
	flags.StringVar(&format, "format", "text", "text or json")
	// It fails only for a flag that does not exist.
	_ = command.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(explainFormats, cobra.ShellCompDirectiveNoFileComp))
	a.addBuildFlags(command, true)
	a.addConfigFlags(command)
	return command
}

func (a *app) explain(loader *load.Loader, paths, rules, objects []string, format string) error {
	in, unread := a.load(loader, paths, loading{mayBeEmpty: true})
	if in == nil {
		return unread
	}
	var clusters []*explain.Explanation
	var unknown []error
	for _, c := range in.clusters {
		c.Input.Explain = true
		result := a.render(c.Input)
		a.progress.show("explaining")
		explanation := explain.New(result, c.Name, c.Apps)
		if unread = errors.Join(unread, a.failIfAny(explanation.Unreadable)); unread != nil {
			explanation.InputComplete, explanation.RenderFails = false, true
		}
		if err := explanation.Narrow(rules, objects); err != nil {
			unknown = append(unknown, err)
		} else {
			clusters = append(clusters, explanation)
		}
	}
	switch {
	case len(clusters) == 0 && len(unknown) > 0:
		return a.failIfAny(diag.List{diag.From(unknown[0])})
	case in.repository == nil:
		return errors.Join(unread, a.printReport(&clusters[0].Report, format))
	}
	return errors.Join(unread, a.printReport(explain.OfRepository(clusters, in.repository.Found), format))
}

func (a *app) printReport(r interface{ Text(diag.Palette) string }, format string) error {
	if format == "text" {
		return a.print(r.Text(paletteOf(a.stdout)))
	}
	return a.printJSON(r)
}

func (a *app) printJSON(r any) error {
	a.progress.stop()
	encoder := json.NewEncoder(a.stdout)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return a.written(encoder.Encode(r))
}
