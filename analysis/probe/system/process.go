package system

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"handoff/analysis/fact"
	"handoff/analysis/redact"
	"handoff/snippets"
)

const (
	maxCommandLength = 1000
	// hasProcfs is true where gopsutil reads process data from files, without a subprocess.
	hasProcfs = runtime.GOOS == "linux"
)

// findProcess returns nil if pid does not exist. checkZombie also excludes zombies, which runs ps on systems without procfs.
func findProcess(ctx context.Context, pid int, checkZombie bool) (*process.Process, error) {
	if pid < 1 || pid > math.MaxInt32 {
		return nil, nil
	}
	proc, err := process.NewProcessWithContext(ctx, int32(pid))
	if errors.Is(err, process.ErrorProcessNotRunning) {
		return nil, checkHidden(pid)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot look up process %d: %w", pid, err)
	}
	if checkZombie {
		status, err := proc.StatusWithContext(ctx)
		if errors.Is(err, fs.ErrNotExist) || slices.Contains(status, process.Zombie) || isThread(ctx, proc) {
			return nil, nil
		}
	}
	return proc, nil
}

// checkHidden returns an error if pid exists but procfs, mounted with hidepid, does not list it.
func checkHidden(pid int) error {
	proc, err := os.FindProcess(pid)
	if err == nil {
		defer func() { _ = proc.Release() }()
		if errors.Is(proc.Signal(syscall.Signal(0)), syscall.EPERM) {
			return fmt.Errorf("process %d is hidden from this user", pid)
		}
	}
	return nil
}

// isThread reports whether proc is a thread, whose id procfs resolves like a process id.
func isThread(ctx context.Context, proc *process.Process) bool {
	group, err := proc.TgidWithContext(ctx)
	return err == nil && group != 0 && group != proc.Pid
}

func getStartTime(ctx context.Context, proc *process.Process) time.Time {
	millis, err := proc.CreateTimeWithContext(ctx)
	if err != nil {
		return time.Time{}
	}
	return time.UnixMilli(millis)
}

func hasProcessChanged(ctx context.Context, previous fact.ProcessInfo) bool {
	proc, err := findProcess(ctx, previous.PID, hasProcfs)
	switch {
	case err != nil:
		return false
	case proc == nil:
		return previous.Alive
	case !previous.Alive:
		// Without procfs this may be a zombie, which would be remeasured on every poll.
		return hasProcfs
	}
	return !getStartTime(ctx, proc).Equal(previous.StartedAt)
}

func (b batch) getProcess(ctx context.Context, pid int) (fact.ProcessInfo, error) {
	proc, err := findProcess(ctx, pid, true)
	if proc == nil {
		return fact.ProcessInfo{PID: pid}, err
	}
	// Another user's process is alive even if its name and arguments cannot be read.
	name, _ := proc.NameWithContext(ctx)
	args, _ := proc.CmdlineSliceWithContext(ctx)
	return fact.ProcessInfo{
		Alive:       true,
		PID:         pid,
		Name:        redact.Text(name),
		Command:     formatCommandLine(args),
		StartedAt:   getStartTime(ctx, proc),
		LogPath:     findLogPath(pid),
		TmuxSession: b.findProcessSession(ctx, proc),
	}, nil
}

func formatCommandLine(args []string) string {
	// A process that sets its title has one argument, which may be padded with empty ones, and is not a shell word.
	masked := redact.Args(args)
	line := strings.TrimSpace(strings.Join(masked, " "))
	if len(masked) > 1 && masked[len(masked)-1] != "" {
		line = snippets.QuoteShell(masked...)
	}
	if len(line) > maxCommandLength {
		line = line[:maxCommandLength] + "…"
	}
	return strings.ToValidUTF8(line, "")
}

func findLogPath(pid int) string {
	if !hasProcfs {
		return ""
	}
	for _, fd := range []string{"1", "2"} {
		link := "/proc/" + strconv.Itoa(pid) + "/fd/" + fd
		path, _ := os.Readlink(link)
		openFile, _ := os.Stat(link)
		// The name may be of a deleted file, or of one in another mount namespace.
		if namedFile, err := os.Stat(path); err == nil && namedFile.Mode().IsRegular() && os.SameFile(openFile, namedFile) {
			return path
		}
	}
	return ""
}

// walkAncestors yields proc and then its ancestors.
func walkAncestors(ctx context.Context, proc *process.Process) iter.Seq[*process.Process] {
	// Windows reuses the ids of dead parents, which can form a cycle.
	const maxDepth = 64
	return func(yield func(*process.Process) bool) {
		for range maxDepth {
			if !yield(proc) {
				return
			}
			parent, err := proc.PpidWithContext(ctx)
			if err != nil || parent < 1 {
				return
			}
			proc = &process.Process{Pid: parent}
		}
	}
}
