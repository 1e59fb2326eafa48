package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"handoff/analysis/settings"
	"handoff/cmd/internal/setup"
)

func newSetupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "setup TARGET",
		Short: "Print the configuration for an editor, an agent or CI",
		Long: `Print a configuration that needs no plugin, with installation instructions on
standard error. No file is written.

Targets: ` + strings.Join(setup.ListTargetNames(), ", ") + ".",
		Example: `  handoff setup neovim >> ~/.config/nvim/init.lua
  handoff setup helix >> ~/.config/helix/languages.toml
  handoff setup claude`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeFirstArgument(setup.ListTargetNames),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("missing TARGET; valid targets are " + strings.Join(setup.ListTargetNames(), ", "))
			}
			index := slices.Index(setup.ListTargetNames(), args[0])
			if index < 0 {
				return errors.New(settings.FormatUnknownName("target", args[0], setup.ListTargetNames()))
			}
			target := setup.Targets[index]
			text, err := target.RenderConfig()
			if err != nil {
				return err
			}
			if _, err := fmt.Fprint(cmd.OutOrStdout(), text); err != nil {
				return err
			}
			printMessage(target.Instructions)
			if problem := setup.DescribePathProblem(); problem != "" && !target.IsRemote {
				printMessage(problem)
			}
			return nil
		},
	}
}
