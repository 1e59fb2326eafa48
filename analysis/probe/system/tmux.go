package system

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"handoff/analysis/fact"
	"handoff/analysis/probe/command"
	"handoff/analysis/probe/files"
)

const (
	tmuxTimeout   = 3 * time.Second
	maxTmuxOutput = 1 << 20
)

type pane struct {
	session string
	created time.Time
	// pid is 0 when the pane is dead.
	pid int
}

// listPanes lists every session, so that no name from a document reaches tmux, which would parse it as a pattern.
func (p *Prober) listPanes(ctx context.Context) ([]pane, error) {
	ctx, cancel := context.WithTimeout(ctx, tmuxTimeout)
	defer cancel()
	fingerprint := getTmuxFingerprint()
	stdout, stderr := command.LimitedBuffer{Limit: maxTmuxOutput}, command.LimitedBuffer{Limit: maxCommandLength}
	// Without -u, tmux replaces non-ASCII characters with "_" in the C locale.
	cmd := command.New(ctx, "tmux", "-u", "list-panes", "-a", "-F", "#{?pane_dead,0,#{pane_pid}} #{session_created} #{session_name}")
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	errorOutput := strings.TrimSpace(string(stderr.Bytes))
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return nil, errors.New("tmux is not installed")
	case ctx.Err() != nil:
		return nil, errors.New("tmux timed out")
	case err != nil && !isNoSessionsError(errorOutput):
		return nil, fmt.Errorf("tmux failed: %s", cmp.Or(errorOutput, err.Error()))
	}
	var panes []pane
	for line := range strings.Lines(string(stdout.Bytes)) {
		pidText, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		createdText, name, _ := strings.Cut(rest, " ")
		pid, pidErr := strconv.Atoi(pidText)
		created, createdErr := strconv.ParseInt(createdText, 10, 64)
		if pidErr != nil || createdErr != nil || stdout.IsTruncated {
			return nil, errors.New("cannot parse the output of tmux list-panes")
		}
		panes = append(panes, pane{session: name, created: time.Unix(created, 0), pid: pid})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.lastTmux = tmuxSnapshot{isValid: true, fingerprint: fingerprint, panes: panes}
	return panes, nil
}

func isNoSessionsError(errorOutput string) bool {
	messages := []string{"no server running", "(No such file or directory)", "no current target", "no sessions", "server exited"}
	return slices.ContainsFunc(messages, func(message string) bool { return strings.Contains(errorOutput, message) })
}

func findSession(panes []pane, name string) fact.TmuxSessionInfo {
	for _, pane := range panes {
		if pane.session == name {
			return fact.TmuxSessionInfo{Alive: true, CreatedAt: pane.created}
		}
	}
	return fact.TmuxSessionInfo{}
}

// findProcessSession starts tmux only for a process that descends from it.
func (b batch) findProcessSession(ctx context.Context, proc *process.Process) string {
	child := 0
	for ancestor := range walkAncestors(ctx, proc) {
		if name, _ := ancestor.NameWithContext(ctx); child != 0 && normalizeName(name) == "tmux" {
			panes, _ := b.getPanes() // The process is alive even if tmux fails.
			for _, pane := range panes {
				if pane.pid == child {
					return pane.session
				}
			}
		}
		child = int(ancestor.Pid)
	}
	return ""
}

// tmuxSnapshot is the parsed output of `tmux list-panes`, with a fingerprint that detects changes without running tmux.
type tmuxSnapshot struct {
	isValid     bool
	fingerprint string
	panes       []pane
}

// getCurrentTmuxSnapshot returns lastTmux, marked invalid if a session may have started or ended since.
func (p *Prober) getCurrentTmuxSnapshot(ctx context.Context) tmuxSnapshot {
	p.mu.Lock()
	snapshot := p.lastTmux
	p.mu.Unlock()
	snapshot.isValid = snapshot.isValid && snapshot.fingerprint == getTmuxFingerprint()
	for _, pane := range snapshot.panes {
		if proc, err := findProcess(ctx, pane.pid, false); pane.pid != 0 && proc == nil && err == nil {
			snapshot.isValid = false
		}
	}
	return snapshot
}

// getTmuxFingerprint changes when a server creates its socket, and when any terminal opens or closes.
func getTmuxFingerprint() string {
	socketDirectory := filepath.Join(cmp.Or(os.Getenv("TMUX_TMPDIR"), "/tmp"), "tmux-"+strconv.Itoa(os.Getuid()))
	terminals, _ := filepath.Glob("/dev/pts/*")
	if !hasProcfs {
		terminals, _ = filepath.Glob("/dev/ttys[0-9][0-9][0-9]")
	}
	socket, _ := files.ReadMetadata(filepath.Join(socketDirectory, "default"), true)
	return fmt.Sprint(terminals, socket.ModTime)
}
