// Command handoff writes and checks handoff notes, in an editor, a terminal, CI or a coding agent.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"strings"

	"handoff/analysis/rule"

	"github.com/spf13/cobra"
)

// version is set by release builds: -ldflags "-X main.version=1.2.3".
var version string

// exitStatus is an error that sets the exit status without printing a message.
type exitStatus int

const (
	statusFindings exitStatus = 1
	statusFailure  exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	err := newRootCommand().Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		printMessage(err.Error())
		os.Exit(int(statusFailure))
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "handoff",
		Short: "Write and check handoff notes",
		Long: `A handoff is a markdown note that lets the next person or coding agent resume a
piece of work. handoff checks that one is complete, and verifies the commits,
branches, pull requests, paths and processes that it cites.

Exit status: 0 when there is nothing to report, 1 for findings, and 2 when the
command failed.`,
		Example: `  handoff check                check this repository's handoffs
  handoff setup neovim         print the Neovim configuration
  handoff doctor HANDOFF.md    diagnose the setup, and whether that file is a handoff`,
		Version:       resolveVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(
		newCheckCommand(),
		newDoctorCommand(),
		newExplainCommand(),
		newHookCommand(),
		newLaunchCommand(),
		newLSPCommand(),
		newCreateCommand(),
		newPickupCommand(),
		newRefreshCommand(),
		newRunCommand(),
		newSetupCommand(),
	)
	return root
}

func resolveVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version[1:]
	}
	return "devel"
}

// printMessage sanitizes message, which may contain untrusted text, and writes it to standard error.
func printMessage(message string) {
	prefix := "handoff: "
	for line := range strings.Lines(message) {
		fmt.Fprintln(os.Stderr, strings.TrimRight(prefix+rule.SanitizeLine(line), " "))
		prefix = "  "
	}
}
