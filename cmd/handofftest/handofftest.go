// Package handofftest builds the program once, and runs it isolated from the user's settings, tokens and network.
package handofftest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"handoff/analysis/probe/forge/forgetest"
)

// Version is the version that the program under test reports.
const Version = "0.0.0-test"

var binaryPath string

// Main builds the program, runs m and deletes the executable. Call it from TestMain.
func Main(m *testing.M) {
	dir, err := os.MkdirTemp("", "handofftest-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binaryPath = filepath.Join(dir, "handoff")
	if runtime.GOOS == "windows" {
		binaryPath += ".exe"
	}
	build := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-s -X main.version="+Version, "-o", binaryPath, "handoff/cmd/handoff")
	if output, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("building handoff: %v\n%s", err, output))
	}
	m.Run()
}

// Shell runs commands in Dir, with a temporary Home and the program under test on PATH.
type Shell struct {
	Dir, Home string
	// Env can be appended to; the last value of a variable takes precedence.
	Env []string
	// Forge is the only host that the program can reach.
	Forge *forgetest.Server

	t testing.TB
}

// New returns a Shell whose working directory is dir.
func New(t testing.TB, dir string) *Shell {
	t.Helper()
	s := &Shell{Dir: dir, Home: t.TempDir(), Forge: forgetest.New(t), t: t}
	s.Env = append(s.Forge.Env(),
		"PATH="+filepath.Dir(binaryPath)+string(os.PathListSeparator)+os.Getenv("PATH"), "SYSTEMROOT="+os.Getenv("SYSTEMROOT"),
		"HOME="+s.Home, "USERPROFILE="+s.Home, "LOCALAPPDATA="+filepath.Join(s.Home, ".cache"),
		"XDG_CONFIG_HOME="+filepath.Join(s.Home, ".config"), "XDG_CACHE_HOME="+filepath.Join(s.Home, ".cache"),
		"TMUX_TMPDIR="+s.Home, "GIT_CONFIG_NOSYSTEM=1", "TZ=UTC")
	return s
}

// Configure writes text to name, such as "handoff/config.toml", under XDG_CONFIG_HOME.
func (s *Shell) Configure(name, text string) {
	s.t.Helper()
	path := filepath.Join(s.Home, ".config", filepath.FromSlash(name))
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		s.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// Command returns an unstarted command that runs the program under test with args.
func (s *Shell) Command(args ...string) *exec.Cmd { return s.buildCommand(binaryPath, args) }

// ToolCommand returns an unstarted command for the executable name. It calls RequireTool if name is not on PATH.
func (s *Shell) ToolCommand(name string, args ...string) *exec.Cmd {
	s.t.Helper()
	path, err := exec.LookPath(name)
	RequireTool(s.t, err == nil, name+" on PATH")
	return s.buildCommand(path, args)
}

func (s *Shell) buildCommand(program string, args []string) *exec.Cmd {
	cmd := exec.CommandContext(s.t.Context(), program, args...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	return cmd
}

// Run runs the program under test with args and empty standard input.
func (s *Shell) Run(args ...string) Result {
	s.t.Helper()
	return s.RunWithStdin("", args...)
}

// RunWithStdin runs the program under test with args, and input on standard input.
func (s *Shell) RunWithStdin(input string, args ...string) Result {
	s.t.Helper()
	cmd := s.Command(args...)
	cmd.Stdin = strings.NewReader(input)
	return s.RunCommand(cmd)
}

// RunCommand runs cmd until it exits, and captures its output.
func (s *Shell) RunCommand(cmd *exec.Cmd) Result {
	s.t.Helper()
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		s.t.Fatal(err)
	}
	return Result{Stdout: stdout.String(), Stderr: stderr.String(), Status: cmd.ProcessState.ExitCode(), args: cmd.Args[1:], t: s.t}
}

// RequireTool skips t unless isAvailable is true, or fails t instead if HANDOFF_TEST_ALL is 1.
func RequireTool(t testing.TB, isAvailable bool, requirement string) {
	t.Helper()
	switch {
	case isAvailable:
	case os.Getenv("HANDOFF_TEST_ALL") == "1":
		t.Fatal("this test requires " + requirement)
	default:
		t.Skip("this test requires " + requirement)
	}
}
