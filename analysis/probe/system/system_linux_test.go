package system_test

import (
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/command"
	"handoff/analysis/probe/system"
)

func measureQuery[T any](ctx context.Context, prober *system.Prober, query fact.TypedQuery[T]) fact.Fact[T] {
	return fact.Get(prober.Measure(ctx, []fact.Query{query}), query)
}

func waitUntil(t *testing.T, description string, condition func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !condition(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("timed out waiting for: " + description)
		}
	}
}

// assertDetectsChange checks that a query's result is outdated after the change, and not before.
func assertDetectsChange(t *testing.T, prober *system.Prober, query fact.Query, change func()) {
	t.Helper()
	var results fact.ResultMap
	isOutdated := func() bool { return len(prober.Outdated(t.Context(), results)) > 0 }
	waitUntil(t, "a result that stays current", func() bool {
		results = prober.Measure(t.Context(), []fact.Query{query})
		return !isOutdated()
	})
	change()
	waitUntil(t, "the change is detected", isOutdated)
}

// startProcess runs a program that waits for input, with its output in dir/out.log.
func startProcess(t *testing.T, dir string, args ...string) *exec.Cmd {
	t.Helper()
	log, err := os.Create(filepath.Join(dir, "out.log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd := command.New(t.Context(), args[0], args[1:]...)
	cmd.Dir, cmd.Stdout = dir, log
	if _, err := cmd.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

func TestProcess(t *testing.T) {
	prober, dir := system.New(nil), t.TempDir()
	cmd := startProcess(t, dir, "sh", "-c", "read line", "--password", "abc")
	query := fact.Process{PID: cmd.Process.Pid}
	var actual fact.ProcessInfo
	waitUntil(t, "the command line can be read", func() bool {
		actual = measureQuery(t.Context(), prober, query).Value
		return actual.Command == "sh -c 'read line' --password '<redacted>'"
	})
	if !actual.Alive || actual.Name != "sh" || filepath.Base(actual.LogPath) != "out.log" || time.Since(actual.StartedAt).Abs() > time.Minute {
		t.Errorf("%+v", actual)
	}
	assertDetectsChange(t, prober, query, func() { _ = cmd.Process.Kill() })
	// The killed process has not been reaped, so it is a zombie.
	for _, pid := range []int{query.PID, 0, -1, 1 << 30, 1<<32 + 1} {
		if actual := measureQuery(t.Context(), prober, fact.Process{PID: pid}); !actual.OK() || actual.Value.Alive {
			t.Errorf("%d: %+v", pid, actual)
		}
	}
}

func TestProcessesListsEachJobOnce(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "job.sh"), []byte("sleep 60 &\necho started\nwait\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	startProcess(t, root, "sh")
	startProcess(t, t.TempDir(), "sleep", "60")
	job := startProcess(t, root, "sh", "job.sh")
	waitUntil(t, "the job starts its worker", func() bool {
		log, _ := os.ReadFile(filepath.Join(root, "out.log"))
		return len(log) > 0
	})
	t.Chdir(root)
	actual := measureQuery(t.Context(), system.New(nil), fact.Processes{Root: root})
	if len(actual.Value) != 1 || actual.Value[0].PID != job.Process.Pid {
		t.Errorf("%+v", actual)
	}
}

func TestProcessesListsShellJobAsItself(t *testing.T) {
	const loop = "while true; do sh worker.sh; done"
	for name, c := range map[string]struct {
		args []string
		// pidFile names the file that holds the expected PID.
		pidFile string
	}{
		"sh -c":              {[]string{"sh", "-c", "echo $$ >job; " + loop}, "job"},
		"nohup, option list": {[]string{"nohup", "sh", "-ec", "echo $$ >job; sh worker.sh; true"}, "job"},
		"options and script": {[]string{"sh", "-o", "nounset", "-e", "loop.sh"}, "job"},
		"subshell":           {[]string{"sh", "-c", "exec sh <subshell.sh"}, "job"},
		"loop of an agent":   {[]string{"./claude", "-c", "sh -c 'echo $$ >job; " + loop + "'; true"}, "job"},
		"wrapper of agent":   {[]string{"./claude", "-c", "sh -c 'sh worker.sh; true'; true"}, "worker"},
		"agent in a shell":   {[]string{"sh", "-c", "./claude -c \"sh -c 'sh worker.sh; true'; true\"; true"}, "worker"},
	} {
		t.Run(name, func(t *testing.T) {
			root := t.TempDir()
			for file, script := range map[string]string{
				"worker.sh": "echo $$ >worker; exec sleep 60", "loop.sh": "echo $$ >job; " + loop, "subshell.sh": "(" + loop + ") & echo $! >job; wait",
			} {
				if err := os.WriteFile(filepath.Join(root, file), []byte(script), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if err := os.Symlink("/bin/sh", filepath.Join(root, "claude")); err != nil {
				t.Fatal(err)
			}
			startProcess(t, root, c.args...)
			readPID := func(file string) int {
				text, _ := os.ReadFile(filepath.Join(root, file))
				pid, _ := strconv.Atoi(strings.TrimSpace(string(text)))
				return pid
			}
			prober := system.New(nil)
			waitUntil(t, "the worker to start", func() bool {
				return readPID(c.pidFile) != 0 && measureQuery(t.Context(), prober, fact.Process{PID: readPID("worker")}).Value.Command == "sleep 60"
			})
			if jobs := measureQuery(t.Context(), prober, fact.Processes{Root: root}).Value; len(jobs) != 1 || jobs[0].PID != readPID(c.pidFile) {
				t.Errorf("jobs = %+v, expected PID %d", jobs, readPID(c.pidFile))
			}
		})
	}
}

func TestPort(t *testing.T) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	prober, query := system.New(nil), fact.Port{Number: listener.Addr().(*net.TCPAddr).Port}
	if actual := measureQuery(t.Context(), prober, query); !actual.Value.Listening || actual.Value.Process.PID != os.Getpid() {
		t.Errorf("%+v", actual)
	}
	_ = listener.SetDeadline(time.Now().Add(20 * time.Millisecond))
	if _, err := listener.Accept(); err == nil {
		t.Error("the prober connected")
	}
	assertDetectsChange(t, prober, query, func() { listener.Close() })
	if actual := measureQuery(t.Context(), prober, query); !actual.OK() || actual.Value.Listening {
		t.Errorf("%+v", actual)
	}
}

func TestTmux(t *testing.T) {
	if _, err := exec.LookPath("tmux"); err != nil {
		if os.Getenv("HANDOFF_TEST_ALL") == "1" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	t.Setenv("TMUX_TMPDIR", t.TempDir())
	t.Setenv("TMUX", "")
	runTmux := func(args ...string) string {
		out, err := exec.Command("tmux", append([]string{"-u", "-f", os.DevNull}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("tmux %v: %v: %s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	prober, query := system.New(nil), fact.TmuxSession{Name: "café build"}
	assertSession := func(name string, alive bool) {
		t.Helper()
		actual := measureQuery(t.Context(), prober, fact.TmuxSession{Name: name})
		if !actual.OK() || actual.Value.Alive != alive || actual.Value.CreatedAt.IsZero() == alive {
			t.Errorf("%s: %+v", name, actual)
		}
	}
	assertSession(query.Name, false)
	assertDetectsChange(t, prober, query, func() { runTmux("new-session", "-d", "-s", "other", "sleep 60") })
	t.Cleanup(func() { runTmux("kill-session", "-t", "other") })
	pid := 0
	assertDetectsChange(t, prober, query, func() {
		pid, _ = strconv.Atoi(runTmux("new-session", "-dP", "-F", "#{pane_pid}", "-s", query.Name, "sleep 60"))
	})
	assertSession(query.Name, true)
	assertSession("café", false)
	assertSession("*", false)
	if actual := measureQuery(t.Context(), prober, fact.Process{PID: pid}); actual.Value.TmuxSession != query.Name {
		t.Errorf("%+v", actual)
	}
	assertDetectsChange(t, prober, query, func() { runTmux("kill-session", "-t", query.Name) })
	assertSession(query.Name, false)
}

func TestTmuxMissingIsUnknown(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if actual := measureQuery(t.Context(), system.New(nil), fact.TmuxSession{Name: "a"}); actual.Reason != "tmux is not installed" {
		t.Errorf("%+v", actual)
	}
}

func TestCustom(t *testing.T) {
	prober := system.New(map[string][]string{
		"echo":      {"echo", "job={id}"},
		"fail":      {"sh", "-c", "echo PASSWORD=hunter2 >&2; exit 3"},
		"directory": {"ls", "-A"},
		"flood":     {"seq", "100000"},
		"hang":      {"sleep", "60"},
		"missing":   {"no-such-program"},
		"program":   {"{id}"},
	})
	for query, expected := range map[fact.CustomProbe]fact.ProbeResult{
		{Probe: "echo", ID: "a; $(b) {id}"}: {Output: "job=a; $(b) {id}"},
		{Probe: "fail", ID: "a"}:            {ExitCode: 3, Output: "PASSWORD=<redacted>"},
		{Probe: "directory", ID: "a"}:       {},
	} {
		if actual := measureQuery(t.Context(), prober, query); !actual.OK() || actual.Value != expected {
			t.Errorf("%v: %+v", query, actual)
		}
	}
	for query, reason := range map[fact.CustomProbe]string{
		{Probe: "echo", ID: "--help"}:  "must not start with",
		{Probe: "echo", ID: "a\nb"}:    "control character",
		{Probe: "program", ID: "true"}: "program name",
		{Probe: "missing", ID: "a"}:    "not installed",
		{Probe: "other", ID: "a"}:      "no probe named",
	} {
		if actual := measureQuery(t.Context(), prober, query); !strings.Contains(actual.Reason, reason) {
			t.Errorf("%v: %+v", query, actual)
		}
	}
	actual := measureQuery(t.Context(), prober, fact.CustomProbe{Probe: "flood", ID: "a"}).Value.Output
	if len(actual) > 5000 || !strings.HasSuffix(actual, "\n…") {
		t.Errorf("flood: %d bytes", len(actual))
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if actual := measureQuery(ctx, prober, fact.CustomProbe{Probe: "hang", ID: "a"}); !strings.Contains(actual.Reason, "timed out") {
		t.Errorf("hang: %+v", actual)
	}
}
