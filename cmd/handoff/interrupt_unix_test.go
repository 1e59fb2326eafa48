//go:build unix

package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

func TestInterruptFailsCheckAndKillsProbes(t *testing.T) {
	repo, sh := newFixture(t)
	pipe := filepath.Join(sh.Home, "pid")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	sh.Configure("handoff/config.toml",
		fmt.Sprintf(`probes.job = {pattern = 'job-\d+', command = ["sh", "-c", 'echo $$ > "$0"; exec sleep 60', %q]}`, pipe))
	repo.WriteFile("HANDOFF.md", buildHandoff("The import `job-12` is running."))
	cmd := sh.Command("check")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	exited := make(chan error, 1)
	go func() {
		exited <- cmd.Wait()
		// Unblocks the ReadFile of pipe if the probe never ran.
		if writer, err := os.OpenFile(pipe, os.O_RDWR, 0); err == nil {
			writer.Close()
		}
	}()
	text, _ := os.ReadFile(pipe)
	pid, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		t.Fatalf("the user's probe did not run: %v", err)
	}
	if err := cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := <-exited; cmd.ProcessState.ExitCode() != 2 {
		t.Errorf("expected status 2, actual %v", err)
	}
	if err := syscall.Kill(pid, 0); !errors.Is(err, syscall.ESRCH) {
		t.Errorf("the probe outlived the check: %v", err)
	}
}
