package main

import (
	"github.com/spf13/cobra"

	"handoff/analysis/workspace"
	"handoff/cmd/internal/pickup"
)

func newPickupCommand() *cobra.Command {
	var options workspace.Options
	var all bool
	cmd := &cobra.Command{
		Use:   "pickup [PATH]",
		Short: "Report what changed since the handoff was written, and what to do first",
		Long: `Report what has changed since a handoff was written, what could not be verified,
and what to do first. With no path, or with a directory, use the current handoff
of that worktree. Nothing is written or deleted.

Exit status: 0 when a report is printed, even with drift, and 2 otherwise.`,
		Example: `  handoff pickup
  handoff pickup --all
  handoff pickup --format json .aiskills/HANDOFF.md`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeMarkdown,
	}
	format := addEnumFlag(cmd, "format", "FORMAT", "text", []string{"text", "json"}, "the output format")
	cmd.Flags().BoolVar(&all, "all", false, "print a row for each worktree of the repository")
	addOfflineFlag(cmd, &options.Offline)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, w, cleanup := openWorkspace(cmd.Context(), options)
		defer cleanup()
		if all {
			rows, err := pickup.EvaluateWorktrees(ctx, w, append(args, ".")[0])
			if err != nil {
				return err
			}
			return rows.Write(cmd.OutOrStdout(), *format == "json")
		}
		file, err := resolveHandoff(ctx, w, args)
		if err != nil {
			return err
		}
		report, err := workspace.Evaluate(ctx, w, file, workspace.Policy{}, workspace.Pickup)
		if err != nil {
			return err
		}
		return pickup.WriteReport(cmd.OutOrStdout(), report, *format == "json")
	}
	return cmd
}
