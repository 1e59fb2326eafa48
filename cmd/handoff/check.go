package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"handoff/analysis/document"
	"handoff/analysis/rule"
	"handoff/analysis/workspace"
	"handoff/cmd/internal/check"
	"handoff/cmd/internal/report"
)

func newCheckCommand() *cobra.Command {
	var request check.Request
	var options workspace.Options
	var repo string
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Check handoffs, and verify what they claim",
		Long: `Check handoffs against their contract, and verify what they claim.

With no path, check the repository's handoffs, including ignored files. A
directory is searched recursively. A file is checked regardless of its name, as
freeform if no contract matches, and "-" is standard input.

Exit status: 0 when nothing reaches the level of --fail-on, 1 when something
does, and 2 when a file could not be checked, a settings file could not be read
or parsed, or no handoff was found.`,
		Example: `  handoff check
  handoff check --fix HANDOFF.md
  handoff check --format github --fail-on error
  gh pr view --json body --jq .body | handoff check --contract bullets -`,
		ValidArgsFunction: completeMarkdown,
	}
	format := addEnumFlag(cmd, "format", "FORMAT", "text", report.Formats, "the output format")
	failOn := addEnumFlag(cmd, "fail-on", "LEVEL", rule.Warning.String(), rule.LevelNames[rule.Hint:],
		"the minimum level that causes exit status 1")
	cmd.Flags().BoolVar(&request.ShouldFix, "fix", false, "apply the formatting-only fixes before checking")
	cmd.Flags().BoolVar(&request.OnlyHandoffs, "only-handoffs", false,
		"skip named files that are not handoffs, and exit 0 if no handoff is found")
	cmd.Flags().StringVar(&options.Contract, "contract", "", "the `NAME` of the contract for files that declare none")
	cmd.Flags().StringVar(&repo, "repo", "", "the `DIR` to search when no path is given, and the repository for files outside one")
	addOfflineFlag(cmd, &options.Offline)
	_ = cmd.MarkFlagDirname("repo")
	_ = cmd.RegisterFlagCompletionFunc("contract", func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
		return listContracts(), cobra.ShellCompDirectiveNoFileComp
	})

	cmd.RunE = func(cmd *cobra.Command, paths []string) (err error) {
		request.Paths, request.Contract = paths, options.Contract
		if repo != "" {
			if info, err := os.Stat(repo); err != nil || !info.IsDir() {
				return fmt.Errorf("--repo %s: not an existing directory", repo)
			}
			options.Directories = []string{repo}
		}
		if request.Stdin, err = readStdin(cmd.InOrStdin(), request); err != nil {
			return err
		}
		ctx, w, cleanup := openWorkspace(cmd.Context(), options)
		defer cleanup()
		outcome, err := check.Run(ctx, w, request)
		if err != nil {
			return err
		}
		outcome.Version = resolveVersion()
		if err := outcome.Write(cmd.OutOrStdout(), *format); err != nil {
			return err
		}
		level, _ := rule.ParseLevel(*failOn)
		return reportOutcome(outcome, request, level)
	}
	return cmd
}

func listContracts() []string {
	w := workspace.New(workspace.Options{})
	defer w.Close()
	return w.Settings(workspace.File{}).Config.Catalog.Names()
}

// readStdin returns the content of stdin if request.Paths contains check.StdinPath.
func readStdin(stdin io.Reader, request check.Request) (string, error) {
	if !slices.Contains(request.Paths, check.StdinPath) {
		return "", nil
	}
	if request.ShouldFix {
		return "", errors.New("--fix rewrites files, so it cannot be used with standard input")
	}
	// UTF-16 needs twice MaxBytes plus a BOM. Input truncated at this limit is still rejected as too large.
	bytes, err := io.ReadAll(io.LimitReader(stdin, 2*document.MaxBytes+8))
	return string(bytes), err
}

// reportOutcome prints the problems of outcome to standard error, and returns the error that sets the exit status.
func reportOutcome(outcome *report.Report, request check.Request, failOn rule.Level) error {
	for _, problem := range outcome.Problems {
		printMessage(problem.String())
	}
	for _, failure := range outcome.Failures {
		printMessage(rule.SanitizeLine(failure.Path) + ": " + failure.Message)
	}
	for _, skipped := range outcome.Skipped {
		printMessage(skipped)
	}
	switch {
	case len(outcome.Failures) > 0, outcome.HasUnreadableSettings, len(outcome.Files) == 0 && len(outcome.Skipped) > 0:
		return statusFailure
	case len(outcome.Files) == 0 && !request.OnlyHandoffs:
		return errors.New("no handoff found in " + cmp.Or(strings.Join(request.Paths, ", "), "this repository") +
			"\npass a file path to check it anyway; `handoff doctor FILE` shows why a file is not recognized")
	case outcome.HasFindingAtLeast(failOn):
		return statusFindings
	}
	return nil
}
