package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"handoff/cmd/handofftest"
)

func TestColorRequiresSupportedTerminal(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("HANDOFF.md", buildHandoff("Fixed in commit `"+missingCommit+"`."))
	for setting, expected := range map[string]bool{"NO_COLOR=": true, "NO_COLOR=1": false, "TERM=dumb": false} {
		primary, secondary := openTerminal(t)
		cmd := sh.Command("check")
		cmd.Env, cmd.Stdout = append(cmd.Env, setting), secondary
		err := cmd.Run()
		secondary.Close()
		output, _ := io.ReadAll(primary) // The read fails with EIO once secondary is closed.
		if !strings.Contains(string(output), "commit-missing") || strings.Contains(string(output), "\x1b[1;33mwarning") != expected {
			t.Errorf("%s: actual %q (%v)", setting, output, err)
		}
	}
}

func openTerminal(t *testing.T) (primary, secondary *os.File) {
	primary, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	handofftest.RequireTool(t, err == nil, "a pseudo-terminal")
	t.Cleanup(func() { primary.Close() })
	number, err := unix.IoctlGetInt(int(primary.Fd()), unix.TIOCGPTN)
	if err == nil {
		err = unix.IoctlSetPointerInt(int(primary.Fd()), unix.TIOCSPTLCK, 0)
	}
	if err == nil {
		secondary, err = os.OpenFile(fmt.Sprintf("/dev/pts/%d", number), os.O_RDWR|unix.O_NOCTTY, 0)
	}
	if err != nil {
		t.Fatal(err)
	}
	return primary, secondary
}
