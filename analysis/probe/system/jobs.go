package system

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v4/process"

	"handoff/analysis/fact"
	"handoff/analysis/pathutil"
)

// listJobs returns only the root process of each job, so that the workers of a server are not listed separately.
func (b batch) listJobs(ctx context.Context, root string) ([]fact.ProcessInfo, error) {
	if measureIsolation("").HidesProcesses {
		return nil, errors.New("a sandbox hides the processes of this machine")
	}
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return nil, err
	}
	pids, err := process.PidsWithContext(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot list processes: %w", err)
	}
	ownPIDs := map[int32]bool{}
	for ancestor := range walkAncestors(ctx, &process.Process{Pid: int32(os.Getpid())}) {
		ownPIDs[ancestor.Pid] = true
	}
	var local []*process.Process
	for _, pid := range pids {
		proc := &process.Process{Pid: pid}
		if !ownPIDs[pid] && hasCwdUnder(ctx, proc, root) && isOwnedByUser(ctx, proc) && !isReadingOutputOf(pid, ownPIDs) {
			local = append(local, proc)
		}
	}
	candidates := findJobCandidates(ctx, local)
	var jobs []fact.ProcessInfo
	for _, proc := range local {
		if !candidates[proc.Pid] || isSubordinate(ctx, proc, candidates) {
			continue
		}
		if info, err := b.getProcess(ctx, int(proc.Pid)); err == nil && info.Alive {
			jobs = append(jobs, info)
		}
	}
	return jobs, ctx.Err()
}

// findJobCandidates returns the ids of the processes that are jobs or parts of jobs.
func findJobCandidates(ctx context.Context, processes []*process.Process) map[int32]bool {
	candidates, hasJobDescendant, hostsSession := map[int32]bool{}, map[int32]bool{}, map[int32]bool{}
	var shells []*process.Process
	for _, proc := range processes {
		name, args := getProgram(ctx, proc)
		isSession := isTerminal(name) || isTool(name, args) && name != "git" && name != "handoff"
		switch {
		case !isShell(name):
			candidates[proc.Pid] = isJobProgram(name, args)
		case getShellMode(args) == shellScript:
			candidates[proc.Pid] = true
		case getShellMode(args) == shellCommand || isSubshell(proc.Pid):
			shells = append(shells, proc)
		default:
			isSession = true
		}
		for ancestor := range walkAncestors(ctx, proc) {
			hostsSession[ancestor.Pid] = hostsSession[ancestor.Pid] || isSession
			hasJobDescendant[ancestor.Pid] = hasJobDescendant[ancestor.Pid] || ancestor.Pid != proc.Pid && candidates[proc.Pid]
		}
	}
	for _, shell := range shells {
		// An idle subshell of an interactive shell is a worker of its prompt.
		_, args := getProgram(ctx, shell)
		candidates[shell.Pid] = !hostsSession[shell.Pid] && !isToolWrapper(ctx, shell, args) &&
			(hasJobDescendant[shell.Pid] || getShellMode(args) == shellCommand)
	}
	return candidates
}

func isJobProgram(name string, args []string) bool {
	// A git child of this program has this program's name or arguments until it calls exec.
	return len(args) > 0 && !isTerminal(name) && !isTool(name, args) && normalizeName(args[0]) != "git" && !slices.Equal(args, os.Args)
}

// isToolWrapper reports whether an editor or agent started shell to run a command without a loop.
// The child identifies such a job better, because the wrapper's arguments start with the tool's setup code.
func isToolWrapper(ctx context.Context, shell *process.Process, args []string) bool {
	parentPID, err := shell.PpidWithContext(ctx)
	return err == nil && isTool(getProgram(ctx, &process.Process{Pid: parentPID})) && !hasLoop(args)
}

func hasCwdUnder(ctx context.Context, proc *process.Process, root string) bool {
	directory, err := proc.CwdWithContext(ctx)
	return err == nil && pathutil.Contains(root, directory)
}

// isOwnedByUser is true on systems without user ids, where only the user's own processes expose their working directory.
func isOwnedByUser(ctx context.Context, proc *process.Process) bool {
	ids, err := proc.UidsWithContext(ctx)
	return os.Getuid() < 0 || err == nil && len(ids) > 0 && int(ids[0]) == os.Getuid()
}

// isReadingOutputOf reports whether the standard input of pid is a pipe from one of writerPIDs, as in "handoff new | tee".
func isReadingOutputOf(pid int32, writerPIDs map[int32]bool) bool {
	input, err := os.Readlink(fmt.Sprintf("/proc/%d/fd/0", pid))
	if err != nil || !strings.HasPrefix(input, "pipe:") {
		return false
	}
	for writerPID := range writerPIDs {
		if output, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/1", writerPID)); output == input {
			return true
		}
	}
	return false
}

// isSubordinate reports whether proc descends from one of candidates, or is a helper process of an editor or agent.
// Those tools run the user's commands through a shell, and their helpers directly.
func isSubordinate(ctx context.Context, proc *process.Process, candidates map[int32]bool) bool {
	name, args := getProgram(ctx, proc)
	viaShell := isShell(name) && getShellMode(args) == shellCommand
	for ancestor := range walkAncestors(ctx, proc) {
		if ancestor.Pid == proc.Pid {
			continue
		}
		if candidates[ancestor.Pid] {
			return true
		}
		name, args = getProgram(ctx, ancestor)
		viaShell = viaShell || isShell(name) || isTerminal(name)
		if !viaShell && isTool(name, args) {
			return true
		}
	}
	return false
}
