package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"handoff/analysis/compose"
	"handoff/analysis/fact"
	"handoff/analysis/rule"
	"handoff/analysis/workspace"
	"handoff/cmd/internal/run"
	"handoff/snippets"
)

func newRunCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "run -- COMMAND...",
		Short: "Run a check, and print it as a line of evidence",
		Long: `Run a command and pass its output and exit status through. Then print a line to
paste into a handoff: the command, its result, the revision, clean or dirty, the
time, the duration, a digest of any uncommitted changes and the path of a log.

Secrets are masked in that line and in the log, which only you can read. No shell
reads the command. The log is limited to ` + strconv.Itoa(run.MaxLogSize>>20) + ` MiB, and keeps the start and the end.

Background processes that the command leaves are reported, and keep running.`,
		Example: `  handoff run -- go test ./...
  handoff run -- sh -c 'make lint && make test'`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 && os.Getenv(run.DrainVariable) != "" {
				return run.DrainPipes()
			}
			if len(args) == 0 {
				return errors.New("missing COMMAND; for example, `handoff run -- go test ./...`")
			}
			return runWithEvidence(cmd.Context(), cmd.OutOrStdout(), args)
		},
	}
	cmd.Flags().SetInterspersed(false)
	return cmd
}

func runWithEvidence(ctx context.Context, out io.Writer, args []string) error {
	before := takeSnapshot(ctx)
	log, logErr := createLog("")
	result, err := run.RecordCommand(args, log)
	evidence := compose.Evidence{
		Args: args, ExitStatus: result.ExitStatus, EndedAt: result.EndedAt, Duration: result.Duration,
		Platform: runtime.GOOS + "/" + runtime.GOARCH,
	}
	if logErr == nil {
		evidence.LogPath, logErr = fact.Fact[string]{Value: log.Name(), State: fact.Known}, cmp.Or(result.LogErr, log.Close())
	}
	if err != nil {
		_ = os.Remove(evidence.LogPath.Value)
		printMessage(err.Error())
		return exitStatus(run.MapStartError(err))
	}
	if logErr != nil {
		evidence.LogPath = fact.Fact[string]{State: fact.Unknown, Reason: logErr.Error()}
	}
	backgroundNote := detachBackground(&result)
	evidence.Revision, evidence.Content = before.Revision, compareSnapshot(ctx, &before, args)
	if result.EndsMidLine {
		fmt.Fprintln(out)
	}
	if pids := result.FindBackgroundPIDs(); len(pids) > 0 {
		printMessage("the command left background processes running (PID " + snippets.FormatList(pids) + ")" + backgroundNote)
	} else if result.HasOpenOutput {
		printMessage("the command left background processes running" + backgroundNote)
	}
	if evidence.Content.HeadMoved {
		printMessage("HEAD moved while the command ran, so the result cannot be verified")
	} else if modified := evidence.Content.Modified; len(modified) > 0 {
		printMessage("files were written while the command ran, so the result cannot be verified; " +
			"run it again, or add generated files to .gitignore: " + rule.SanitizeLine(snippets.FormatList(modified)))
	}
	fmt.Fprintln(out, evidence)
	return exitStatus(result.ExitStatus)
}

// detachBackground keeps the output of background processes writable, and returns a message suffix with its destination.
func detachBackground(result *run.Result) string {
	if !result.HasOpenOutput {
		return ""
	}
	note := "; their further output is discarded"
	log, err := createLog("-background")
	if err == nil {
		defer log.Close()
		note = "; their further output goes to " + log.Name()
	}
	if err := result.Detach(log, "run"); err != nil {
		return "; their next write to standard output or error will fail: " + err.Error()
	}
	return note
}

func takeSnapshot(ctx context.Context) workspace.Snapshot {
	ctx, w, cleanup := openWorkspace(ctx, workspace.Options{Offline: true})
	defer cleanup()
	return w.TakeSnapshot(ctx)
}

// compareSnapshot caches the files that args created, so that overwriting them in the next run is not taken for an edit.
// Cache errors are ignored: without the cache, such a run is reported as unverifiable.
func compareSnapshot(ctx context.Context, before *workspace.Snapshot, args []string) compose.TestedContent {
	// The evidence line is printed even after an interrupt.
	ctx, w, cleanup := openWorkspace(context.WithoutCancel(ctx), workspace.Options{Offline: true})
	defer cleanup()
	directory, err := workspace.CacheDir("outputs")
	if err != nil {
		return w.CompareSnapshot(ctx, before, nil)
	}
	cachePath := filepath.Join(directory, fmt.Sprintf("%x.json", sha256.Sum256(fmt.Appendf(nil, "%q %q", before.Root, args))))
	var previousOutputs []fact.FileState
	if data, err := os.ReadFile(cachePath); err == nil {
		_ = json.Unmarshal(data, &previousOutputs)
	}
	content := w.CompareSnapshot(ctx, before, previousOutputs)
	if data, err := json.Marshal(content.Outputs); err == nil && len(content.Outputs) > 0 && os.MkdirAll(directory, 0o700) == nil {
		_ = os.WriteFile(cachePath, data, 0o600)
	}
	return content
}

func createLog(suffix string) (*os.File, error) {
	dir, err := workspace.MakeCacheDir(workspace.LogDirectoryName)
	if err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, time.Now().Format("run-20060102-150405-")+"*"+suffix+".log")
}
