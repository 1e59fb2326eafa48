package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"handoff/analysis/workspace"
)

// withInterrupt cancels ctx on the first SIGINT or SIGTERM. Probes run in their own process groups,
// so they do not receive the terminal's signal.
func withInterrupt(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// openWorkspace returns a workspace and an interruptible context. cleanup terminates the workspace's subprocesses.
func openWorkspace(parent context.Context, options workspace.Options) (ctx context.Context, w *workspace.Workspace, cleanup func()) {
	// A command retains most of its allocations until it exits. Compared with the default of 100, checking 500 handoffs
	// takes 6 to 11% less CPU time and 17% more peak memory.
	const gcPercent = 300
	debug.SetGCPercent(gcPercent)
	ctx, stop := withInterrupt(parent)
	w = workspace.New(options)
	return ctx, w, func() {
		w.Close()
		stop()
	}
}

// resolveHandoff reads the file args[0], or finds the current handoff if args[0] is a directory. The default is ".".
func resolveHandoff(ctx context.Context, w *workspace.Workspace, args []string) (workspace.File, error) {
	path := append(args, ".")[0]
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		file := workspace.Read(path)
		file.AssumeHandoff = true
		return file, file.Err
	}
	file, err := w.FindCurrent(ctx, path)
	if errors.Is(err, workspace.ErrNoHandoff) {
		err = fmt.Errorf("%w\npass a file path, or create one with `handoff new`", err)
	}
	return file, err
}
