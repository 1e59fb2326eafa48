package main

import (
	"github.com/spf13/cobra"

	"handoff/analysis/workspace"
	"handoff/cmd/internal/hook"
)

func newHookCommand() *cobra.Command {
	var options workspace.Options
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Handle a coding agent's hook event on standard input",
		Long: `Handle a hook event of Claude Code or Codex. After a handoff is written, reply
with its contract findings and the drift on the lines just written. When a session
starts, reply with the current handoff's path, age and drift.

On any other file or event, and on any failure, print nothing. The exit status is
always 0. "handoff setup claude" and "handoff setup codex" print the configuration.`,
		Example: `  echo '{"hook_event_name": "SessionStart", "cwd": "."}' | handoff hook`,
		Run: func(cmd *cobra.Command, _ []string) {
			// A panic exits with status 2, which agents interpret as "block".
			defer func() { _ = recover() }()
			event, err := hook.ReadEvent(cmd.InOrStdin())
			if err != nil {
				return
			}
			options.Directories = []string{event.Dir}
			w := workspace.New(options)
			defer w.Close()
			// Signal handling starts a thread, which would dominate the cost of an event that needs no reply.
			if buildReply := hook.PrepareReply(w, event); buildReply != nil {
				ctx, stop := withInterrupt(cmd.Context())
				defer stop()
				_ = hook.WriteReply(cmd.OutOrStdout(), event, buildReply(ctx))
			}
		},
	}
	addOfflineFlag(cmd, &options.Offline)
	// An invalid flag may be a misspelled --offline, so the hook exits without running.
	cmd.SetFlagErrorFunc(func(*cobra.Command, error) error { return nil })
	return cmd
}
