package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"handoff/analysis/rule"
	"handoff/analysis/workspace"
	"handoff/cmd/internal/terminal"
	"handoff/snippets"
)

func newRefreshCommand() *cobra.Command {
	var options workspace.Options
	var force bool
	cmd := &cobra.Command{
		Use:   "refresh [PATH]",
		Short: "Update a handoff's measured blocks",
		Long: `Update the blocks between handoff-measured markers, and leave all other text
unchanged. With no path, use this worktree's current handoff.

A block is skipped if its text was edited, if it has another format version, or
if one of its values cannot be measured now.

Exit status: 0 when every block was refreshed, 1 when some were skipped,
and 2 when the command failed.`,
		Example: `  handoff refresh
  handoff refresh --force HANDOFF.md`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeMarkdown,
	}
	cmd.Flags().BoolVar(&force, "force", false, "also overwrite skipped blocks, discarding their content")
	addOfflineFlag(cmd, &options.Offline)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, w, cleanup := openWorkspace(cmd.Context(), options)
		defer cleanup()
		file, err := resolveHandoff(ctx, w, args)
		if err != nil {
			return err
		}
		name := rule.SanitizeLine(terminal.FormatPath(file.Path))
		result, err := workspace.Evaluate(ctx, w, file, workspace.Policy{}, workspace.Refresh(force))
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if err := w.Apply(ctx, file, result.Change); err != nil {
			return err
		}
		fmt.Fprintf(cmd.OutOrStdout(), "%s: refreshed %s\n", name, snippets.FormatCount(result.BlockCount, "block"))
		for _, skipped := range result.Skipped {
			printMessage(fmt.Sprintf("%s:%d: %s", name, skipped.Line, skipped.Text))
		}
		if len(result.Skipped) == 0 {
			return nil
		}
		if !force {
			printMessage("--force overwrites skipped blocks, discarding their content")
		}
		return statusFindings
	}
	return cmd
}
