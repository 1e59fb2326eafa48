// Package command creates the probes' child processes, and kills them when their context is cancelled.
package command

import (
	"context"
	"os/exec"
	"time"
)

// pipeCloseTimeout limits the wait for pipes that descendant processes keep open.
const pipeCloseTimeout = 200 * time.Millisecond

// New returns a command that runs name without a shell. Cancelling ctx kills the process and, on Unix, its process group.
func New(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.WaitDelay = pipeCloseTimeout
	configureProcessGroup(cmd)
	return cmd
}

// ReadOutput runs name with extraEnv added to its environment, and returns its stdout. It returns "" if the command
// fails, runs longer than timeout or prints more than maxOutputBytes.
func ReadOutput(ctx context.Context, timeout time.Duration, extraEnv []string, name string, args ...string) string {
	const maxOutputBytes = 64 << 10
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	cmd, output := New(ctx, name, args...), &LimitedBuffer{Limit: maxOutputBytes}
	cmd.Env, cmd.Stdout = append(cmd.Environ(), extraEnv...), output
	if cmd.Run() != nil || output.IsTruncated {
		return ""
	}
	return string(output.Bytes)
}

// LimitedBuffer is an io.Writer that stores the first Limit bytes, and sets IsTruncated if it discards any.
type LimitedBuffer struct {
	Limit       int
	Bytes       []byte
	IsTruncated bool
}

func (b *LimitedBuffer) Write(p []byte) (int, error) {
	writeCount := min(len(p), b.Limit-len(b.Bytes))
	b.Bytes = append(b.Bytes, p[:writeCount]...)
	b.IsTruncated = b.IsTruncated || writeCount < len(p)
	return len(p), nil
}
