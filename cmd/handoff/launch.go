package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"

	"github.com/spf13/cobra"

	"handoff/analysis"
	"handoff/analysis/rule"
	"handoff/analysis/workspace"
	"handoff/cmd/internal/run"
	"handoff/cmd/internal/terminal"
	"handoff/snippets"
)

func newLaunchCommand() *cobra.Command {
	var harness string
	var shouldRun bool
	cmd := &cobra.Command{
		Use:   "launch [PATH]",
		Short: "Print the command that starts the next agent session",
		Long: `Print the shell command that starts the next agent session in the handoff's
worktree, on the harness that the handoff names: Claude Code, Codex or OpenCode.
With no path, use this worktree's current handoff.

It refuses a handoff that has errors or unfilled hints. The program comes from a
built-in table or from [launch] in your own settings, never from the handoff.`,
		Example: `  handoff launch
  handoff launch --harness codex --run HANDOFF.md`,
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeMarkdown,
	}
	cmd.Flags().StringVar(&harness, "harness", "", "the `NAME` of the harness: claude, codex, opencode or one from your settings")
	cmd.Flags().BoolVar(&shouldRun, "run", false, "run the command, in a new window when inside tmux")
	// --offline is accepted for consistency; launch never uses the network.
	addOfflineFlag(cmd, new(bool))
	_ = cmd.Flags().MarkHidden("offline")
	_ = cmd.RegisterFlagCompletionFunc("harness", cobra.FixedCompletions(analysis.ListHarnesses(nil), cobra.ShellCompDirectiveNoFileComp))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		launch, err := planLaunch(cmd.Context(), args, harness)
		if err != nil {
			return err
		}
		fmt.Fprintln(cmd.OutOrStdout(), launch.CommandLine())
		if !shouldRun {
			return nil
		}
		return startSuccessor(launch)
	}
	return cmd
}

func planLaunch(ctx context.Context, args []string, harness string) (analysis.Launch, error) {
	ctx, w, cleanup := openWorkspace(ctx, workspace.Options{Offline: true})
	defer cleanup()
	file, err := resolveHandoff(ctx, w, args)
	if err != nil {
		return analysis.Launch{}, err
	}
	feature := workspace.NewFeature(func(h *analysis.Handoff) (analysis.Launch, error) { return h.Launch(harness, w.User().Launch) })
	launch, err := workspace.Evaluate(ctx, w, file, workspace.Policy{}, feature)
	if err != nil {
		err = fmt.Errorf("%s: %w", rule.SanitizeLine(terminal.FormatPath(file.Path)), err)
	}
	return launch, err
}

func startSuccessor(launch analysis.Launch) error {
	program, err := exec.LookPath(launch.Args[0])
	if err != nil {
		return err
	}
	successor := exec.Command(program, launch.Args[1:]...)
	successor.Dir = launch.Dir
	if os.Getenv("TMUX") != "" {
		// tmux expands "#(...)" in the value of -c, so the shell changes directory instead.
		line := snippets.QuoteShell("cd", launch.Dir) + " && exec " + snippets.QuoteShell(successor.Args...)
		successor = exec.Command("tmux", "new-window", "-n", launch.Name, "--", "sh", "-c", line)
	}
	successor.Stdin, successor.Stdout, successor.Stderr = os.Stdin, os.Stdout, os.Stderr
	wait, err := run.StartCommand(successor)
	if err != nil {
		return err
	}
	return exitStatus(wait())
}
