//go:build unix

package main

import (
	"bufio"
	"io"
	"os"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"handoff/cmd/internal/run"
)

func TestRunPassesThroughAndMasksItsLineAndLog(t *testing.T) {
	repo, sh := newFixture(t)
	result := sh.RunWithStdin("password=hunter2hunter2\n", "run", "--", "sh", "-c", "cat; echo oops >&2; printf end; exit 3", "--token",
		"swordfish99").
		ExpectStatus(3).ExpectStderr("oops\n")
	output, line, _ := strings.Cut(result.Stdout, "end\n- ")
	parts := regexp.MustCompile("^`sh -c .*` failed \\(exit 3\\) at `(\\w+)` \\(clean\\), " +
		"measured .* \\+00:00, in [0-9.]+s on \\w+/\\w+\\. Log: `(.*)`\n$").FindStringSubmatch(line)
	if output != "password=hunter2hunter2\n" || parts == nil || parts[1] != repo.RunGit("rev-parse", "HEAD")[:10] ||
		strings.Contains(line, "swordfish") {
		t.Fatal(result)
	}
	expectFileText(t, parts[2], "password=", "oops", "end", "!hunter2")
	if info, _ := os.Stat(parts[2]); info.Mode().Perm() != 0o600 || !strings.HasPrefix(parts[2], sh.Home) {
		t.Error(parts[2], info.Mode())
	}
	sh.Run("run", "true").ExpectStatus(0).ExpectStdout("passed (exit 0)", "(clean)")
	sh.Run("run", "touch", "new").ExpectStatus(0).ExpectStdout("(dirty)")
	sh.Run("run", "--", "no-such-program").ExpectStatus(127).ExpectStderr("no-such-program").ExpectOmitted("Log:")
	sh.Run("run").ExpectStatus(2)
	sh.Dir, sh.Env = t.TempDir(), append(sh.Env, "XDG_CACHE_HOME="+repo.Path("upload.go"))
	sh.Run("run", "true").ExpectStatus(0).ExpectStdout("at a revision that could not be verified", "Log: none, as")
}

func TestRunForwardsSignalsAndDoesNotWaitForDaemon(t *testing.T) {
	_, sh := newFixture(t)
	cmd := sh.Command("run", "--", "sh", "-c", "sleep 600 & echo $!; wait")
	pipe, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	out := bufio.NewReader(pipe)
	first, _ := out.ReadString('\n')
	daemon, err := strconv.Atoi(strings.TrimSpace(first))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Kill(daemon, syscall.SIGKILL) }()
	_ = cmd.Process.Signal(syscall.SIGTERM)
	rest, _ := io.ReadAll(out)
	if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 143 || !strings.Contains(string(rest), "failed (exit 143)") {
		t.Errorf("%v: %s", cmd.ProcessState, rest)
	}
}

func TestRunKeepsBackgroundOutputWritable(t *testing.T) {
	repo, sh := newFixture(t)
	// The child blocks on the FIFO until run has exited.
	const script = "mkfifo gate; (read line <gate; seq 50000; echo password=hunter2hunter2 >&2; echo finished >&2) &"
	result := sh.Run("run", "--", "sh", "-c", script).ExpectStatus(0).ExpectStderr("handoff: the command left background processes running")
	_, logPath, _ := strings.Cut(strings.TrimSpace(result.Stderr), "goes to ")
	if err := os.WriteFile(repo.Path("gate"), []byte("\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	var log string
	for deadline := time.Now().Add(time.Minute); !strings.Contains(log, "finished") || !strings.Contains(log, "\n50000\n"); {
		if time.Sleep(10 * time.Millisecond); time.Now().After(deadline) {
			t.Fatalf("the background log is incomplete: %s", result)
		}
		log = readFile(t, logPath)
	}
	if strings.Contains(log, "hunter2") {
		t.Error("the background log contains the password")
	}
}

func TestRunReportsBackgroundProcesses(t *testing.T) {
	_, sh := newFixture(t)
	sh.Run("run", "--", "sh", "-c", "true & wait").ExpectStatus(0).ExpectOmitted("background")
	for _, child := range []string{"sleep 600 >/dev/null 2>&1", "yes 'a line of background output' >&2"} {
		result := sh.Run("run", "--", "sh", "-c", child+" & echo $!").ExpectStatus(0)
		pidText, _, _ := strings.Cut(result.Stdout, "\n")
		pid, err := strconv.Atoi(pidText)
		if err != nil || syscall.Kill(pid, syscall.SIGKILL) != nil {
			t.Fatalf("%s: process %q is not running", child, pidText)
		}
		if runtime.GOOS == "linux" && !strings.Contains(result.Stderr, "background processes running (PID "+pidText+")") {
			t.Errorf("%s: PID %d is not reported", child, pid)
		}
	}
}

func TestRunCapsItsLog(t *testing.T) {
	_, sh := newFixture(t)
	const outputSize = run.MaxLogSize + 1<<20
	script := "echo first; yes " + strings.Repeat("=", 99) + " | head -c " + strconv.Itoa(outputSize) + "; echo last"
	stdout := sh.Run("run", "--", "sh", "-c", script).ExpectStatus(0).Stdout
	log := readFile(t, strings.Trim(stdout[strings.LastIndex(stdout, "Log: ")+len("Log: "):], "`\n"))
	if len(stdout) < outputSize || len(log) > run.MaxLogSize ||
		!strings.HasPrefix(log, "first\n") || !strings.HasSuffix(log, "last\n") || !strings.Contains(log, " bytes omitted; ") {
		t.Errorf("len(stdout) = %d, len(log) = %d", len(stdout), len(log))
	}
}
