package fact

import "time"

type systemQuery[T any] struct{ ResultType[T] }

func (systemQuery[T]) Domain() Domain { return System }

// Process queries the process PID. Alive is false for a zombie and for a PID below 1.
type Process struct {
	systemQuery[ProcessInfo]
	PID int
}

// ProcessInfo describes a process. Command is redacted, and empty if it cannot be read.
type ProcessInfo struct {
	Alive         bool
	PID           int
	Name, Command string
	// StartedAt has an error of up to one second.
	StartedAt time.Time
	// LogPath is the regular file that receives the output of the process, and TmuxSession its tmux session. Both can be empty.
	LogPath, TmuxSession string
}

// Processes queries the user's long-running processes with a working directory in Root. It excludes idle shells, editors, agents, and this
// process and its ancestors.
type Processes struct {
	systemQuery[[]ProcessInfo]
	Root string
}

// Port queries the socket table for the listener on TCP port Number. It never connects.
type Port struct {
	systemQuery[Listener]
	Number int
}

// Listener is the result of Port. Process is set if the owner of the socket is visible.
type Listener struct {
	Listening bool
	Process   ProcessInfo
}

// Isolation queries whether this process is in a namespace that the author of the file at Path was not in.
// A file that does not exist counts as written now.
type Isolation struct {
	systemQuery[IsolationInfo]
	Path string
}

// IsolationInfo says what a private PID or network namespace hides.
type IsolationInfo struct{ HidesProcesses, HidesPorts bool }

// TmuxSession queries the tmux session called exactly Name. The result is unknown if tmux is not installed.
type TmuxSession struct {
	systemQuery[TmuxSessionInfo]
	Name string
}

// TmuxSessionInfo describes a tmux session.
type TmuxSessionInfo struct {
	Alive     bool
	CreatedAt time.Time
}

// CustomProbe runs the command that the user's settings define as Probe, with the argument ID.
type CustomProbe struct {
	systemQuery[ProbeResult]
	Probe, ID string
}

// ProbeResult is the result of CustomProbe. Output is truncated and redacted.
type ProbeResult struct {
	ExitCode int
	Output   string
}
