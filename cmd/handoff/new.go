package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"handoff/analysis"
	"handoff/analysis/workspace"
	"handoff/cmd/internal/terminal"
	"handoff/snippets"
)

func newCreateCommand() *cobra.Command {
	var options workspace.Options
	var request analysis.NewRequest
	cmd := &cobra.Command{
		Use:   "new [CONTRACT] [NAME]",
		Short: "Create the next handoff, with its measured parts filled in",
		Long: `Create a handoff at its contract's default path, with the state of git, the forge
and processes filled in, and print its path. Nothing is ever overwritten.

With no contract, use the team's template, else the contract of the newest
handoff here, else compact. NAME is the task in the title; for lineage, the name
of the lineage; for paired, the name of the skill.`,
		Example: `  handoff new
  handoff new bullets "Retry failed uploads"
  handoff new lineage api
  $EDITOR "$(handoff new --next)"`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: completeFirstArgument(listContracts),
	}
	cmd.Flags().BoolVar(&request.Next, "next", false, "archive the existing handoff, and copy its open steps and blockers")
	addOfflineFlag(cmd, &options.Offline)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		args = append(args, "", "")
		request.Contract, request.Name = args[0], args[1]
		ctx, w, cleanup := openWorkspace(cmd.Context(), options)
		defer cleanup()
		creation, err := w.New(ctx, ".", request)
		if _, exists := errors.AsType[*analysis.ExistsError](err); exists {
			return fmt.Errorf("%w\n`handoff new --next` archives it and creates the next; `handoff refresh` updates it", err)
		} else if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), snippets.EscapeLine(creation.Path))
		if creation.Companion != "" {
			printMessage("the companion file is " + terminal.FormatPath(creation.Companion))
		}
		if creation.Archive != "" {
			printMessage("archived the previous handoff as " + terminal.FormatPath(creation.Archive))
		}
		printMessage("fill in each " + snippets.FormatHint("…") + ", then run `handoff check`")
		return nil
	}
	return cmd
}
