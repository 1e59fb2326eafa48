package main

import (
	"strings"

	"github.com/spf13/cobra"

	"handoff/analysis/workspace"
	"handoff/cmd/internal/doctor"
)

func newDoctorCommand() *cobra.Command {
	var options workspace.Options
	cmd := &cobra.Command{
		Use:   "doctor [FILE]",
		Short: "Diagnose git, the repository, the forge login and the settings",
		Long: `Check git, the repository, the forge login and the settings, and suggest a fix for
each problem. With a file, also explain why it is or is not a handoff.

Exit status: 1 when a check fails, and 0 otherwise.`,
		Example: `  handoff doctor
  handoff doctor notes/tuesday.md`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeMarkdown,
		RunE: func(cmd *cobra.Command, args []string) error {
			ctx, w, cleanup := openWorkspace(cmd.Context(), options)
			defer cleanup()
			d := doctor.Doctor{Workspace: w, Output: cmd.OutOrStdout(), IsOffline: options.Offline}
			if err := d.Run(ctx, resolveVersion(), strings.Join(args, "")); err != nil || !d.HasFailure {
				return err
			}
			return statusFindings
		},
	}
	addOfflineFlag(cmd, &options.Offline)
	return cmd
}
