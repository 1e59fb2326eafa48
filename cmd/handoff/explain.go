package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"handoff/analysis/rule"
	"handoff/analysis/settings"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [RULE]",
		Short: "Show a rule's page, or list the rules",
		Example: `  handoff explain               list the rules with their levels
  handoff explain head-moved    show what that rule reports, why, and its exceptions`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFirstArgument(settings.RuleNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listRules(cmd.OutOrStdout())
			}
			// Accept a rule name in brackets, as check prints it.
			r := rule.Lookup(strings.Trim(args[0], "[]"))
			if r == nil {
				return errors.New(settings.FormatUnknownName("rule", args[0], settings.RuleNames()))
			}
			_, err := fmt.Fprintln(cmd.OutOrStdout(), strings.TrimSpace(r.RenderPage()))
			return err
		},
	}
}

func listRules(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, name := range settings.RuleNames() {
		r := rule.Lookup(name)
		fmt.Fprintf(table, "%s\t%s\t%s\n", name, r.Level, r.Doc.Summary)
	}
	return table.Flush()
}
