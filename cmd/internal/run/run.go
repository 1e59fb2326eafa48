// Package run starts another program in the foreground, and can log its output.
package run

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"syscall"

	"golang.org/x/term"
)

// Exit statuses, as in a POSIX shell.
const (
	statusCannotExecute = 126
	statusNotFound      = 127
	signalStatusBase    = 128
)

// StartCommand starts cmd. wait returns its exit status as a shell would. Until then, SIGINT and SIGTERM are forwarded to cmd.
func StartCommand(cmd *exec.Cmd) (wait func() int, err error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if err := cmd.Start(); err != nil {
		signal.Stop(signals)
		return nil, err
	}
	// A terminal sends SIGINT to the whole process group, and a second SIGINT could abort the cleanup of cmd.
	isTerminal := term.IsTerminal(int(os.Stdin.Fd())) || term.IsTerminal(int(os.Stderr.Fd()))
	go func() {
		for received := range signals {
			if received != os.Interrupt || !isTerminal {
				_ = cmd.Process.Signal(received)
			}
		}
	}()
	return func() int {
		_ = cmd.Wait()
		signal.Stop(signals)
		close(signals)
		if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
			return signalStatusBase + int(status.Signal())
		}
		return cmd.ProcessState.ExitCode()
	}, nil
}

// MapStartError returns the exit status for err, an error from starting a command.
func MapStartError(err error) int {
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return statusNotFound
	}
	return statusCannotExecute
}
