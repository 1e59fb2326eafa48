//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"handoff/analysis/probe/git/gittest"
	"handoff/cmd/handofftest"
)

func TestLaunchRejectsIncompleteHandoff(t *testing.T) {
	repo, sh := newFixture(t)
	sh.Run("launch", "HANDOFF.md").ExpectStatus(2).ExpectStderr("no such file")
	for text, warning := range map[string]string{
		"": "empty",
		buildHandoff("Harness: Codex", "[TODO: x]"):                                         "placeholder-left",
		"<!-- handoff: compact -->\n" + buildHandoff("Harness: Codex", "## Goal", "Retry."): "section-missing",
		buildHandoff("Harness: `touch x`"):                                                  "--harness",
		buildHandoff("Harness: Codex", "Harness: Claude"):                                   "--harness",
	} {
		repo.WriteFile("HANDOFF.md", text)
		if result := sh.Run("launch", "HANDOFF.md").ExpectStatus(2).ExpectStderr(warning); result.Stdout != "" {
			t.Error(result)
		}
	}
	repo.WriteFile("HANDOFF.md", buildHandoff("Open `upload.go`."))
	sh.Run("launch", "--harness", "touch").ExpectStatus(2).ExpectStderr("claude, codex, opencode")
	sh.Run("launch", "--harness", "codex").ExpectStatus(0).ExpectStdout("&& codex 'You are ")
	repo.WriteFile(".handoff.toml", `launch.opencode = ["touch"]`)
	repo.WriteFile("HANDOFF.md", buildHandoff("| Harness | OpenCode |", "|---|---|"))
	sh.Run("launch").ExpectStatus(0).ExpectStdout("&& opencode --prompt 'You are ")
}

// newLaunchFixture creates a handoff in a worktree with shell metacharacters in its path.
// The configured harness writes its working directory and arguments to recordPath.
func newLaunchFixture(t *testing.T) (sh *handofftest.Shell, recordPath, expected string) {
	t.Parallel()
	repo := gittest.New(t)
	repo.Commit("First")
	dir := repo.Path("it's `a` $b #(c) é;")
	repo.RunGit("worktree", "add", "-q", "-b", "side", dir)
	sh, recordPath = handofftest.New(t, dir), repo.Path("record")
	path := filepath.Join(dir, "api-handoff-01.md")
	writeFile(t, path, buildHandoff("Branch: `side`", "Harness: Claude Code"))
	sh.Configure("handoff/config.toml", fmt.Sprintf(`launch.claude = ["sh", "-c", %q, %q]`,
		`printf '%s\n' "$PWD" "$@" > "$0.new"; mv "$0.new" "$0"`, recordPath))
	return sh, recordPath, dir + "\n--name\napi-handoff-01\nYou are api-handoff-01. Read the handoff " + path + " in full"
}

func TestLaunchQuotesAndRunsCommand(t *testing.T) {
	sh, recordPath, expected := newLaunchFixture(t)
	sh.RunCommand(sh.ToolCommand("sh", "-c", "cd /; "+sh.Run("launch").ExpectStatus(0).Stdout)).ExpectStatus(0)
	expectFileText(t, recordPath, expected)
	writeFile(t, recordPath, "")
	sh.Run("launch", "--run").ExpectStatus(0)
	expectFileText(t, recordPath, expected)
}

func TestLaunchOpensAWindowInsideTmux(t *testing.T) {
	sh, recordPath, expected := newLaunchFixture(t)
	socket := filepath.Join(t.TempDir(), "s")
	pid := sh.RunCommand(sh.ToolCommand("tmux", "-S", socket, "-f", os.DevNull, "new-session", "-d", "-P", "-F", "#{pid}", "sleep", "600")).
		ExpectStatus(0).Stdout
	server, err := strconv.Atoi(strings.TrimSpace(pid))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = syscall.Kill(server, syscall.SIGTERM) }()
	sh.Env = append(sh.Env, "TMUX="+socket+","+strings.TrimSpace(pid)+",0")
	sh.Run("launch", "--run").ExpectStatus(0)
	for deadline := time.Now().Add(20 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if _, err := os.Stat(recordPath); err == nil {
			break
		}
	}
	expectFileText(t, recordPath, expected)
}
