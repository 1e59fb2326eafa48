package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/forge/forgetest"
	"handoff/analysis/probe/git/gittest"
	"handoff/cmd/handofftest"
	"handoff/snippets"
)

// These values contain markdown and shell metacharacters. Git allows no space in a branch name.
const (
	specialBranch  = "fix/`id`$HOME|-->é"
	specialFile    = "src/a `b` $c | --> é.go"
	specialSubject = "Fix `x` for $HOME | a --> b, é <!-- 9a7c3e1b5d"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// createHandoff runs `handoff new` with args, and returns the path that it prints.
func createHandoff(sh *handofftest.Shell, args ...string) string {
	return strings.TrimSuffix(sh.Run(append([]string{"new"}, args...)...).ExpectStatus(0).Stdout, "\n")
}

// fillPlaceholders replaces each placeholder in the file at path with text that satisfies the contract.
func fillPlaceholders(t *testing.T, path string, repo *gittest.Repo, evidence string) {
	t.Helper()
	source := "`" + repo.Path("upload.go") + "`"
	replacements := [][2]string{
		{"measured, read or predicted", "read"}, {"version or date", "version 1.2"}, {"Claude Code, Codex", "Claude Code"},
		{"the command and its result", strings.TrimPrefix(evidence, "- ")},
		{"each check's command", strings.TrimPrefix(evidence, "- ") + "\n- Still to run: none"},
		{"absolute path", source + ", for the retry loop"}, {"with what to run or open", "Open " + source + " and add the backoff"},
		{"already decided", "Open " + source + " and add the backoff"}, {"exact message", "Open upload.go and add the backoff"},
		{"resumes the work", "Open upload.go and add the backoff"}, {"files that it touched", "Retries in " + source},
		{"yes or no", "yes, because it builds the code"}, {"its path", "`consensus.md`"}, {"its number", "UG-1"},
		{"status and its ids", "Backoff in PR `#7`, half written"}, {"stands in the way", "the staging quota"}, {"or none", "none"},
	}
	writeFile(t, path, regexp.MustCompile(`\[TODO: [^\]]*\]`).ReplaceAllStringFunc(readFile(t, path), func(hint string) string {
		for _, replacement := range replacements {
			if strings.Contains(hint, replacement[0]) {
				return replacement[1]
			}
		}
		return "the uploader retries on a timeout"
	}))
}

// startJob starts a process in repo that logs to an ignored file. stop kills it and waits for it to exit.
func startJob(t *testing.T, repo *gittest.Repo) (stop func()) {
	t.Helper()
	const script = `sleep 600 > "$0" & until [ "$(ps -o comm= -p $! || echo sleep)" = sleep ]; do :; done; echo; read _; kill $!; wait`
	shell := exec.Command("sh", "-c", script, "job $1 é.log")
	shell.Dir = repo.Dir
	stdin, _ := shell.StdinPipe()
	stdout, _ := shell.StdoutPipe()
	if err := shell.Start(); err != nil {
		t.Fatal(err)
	}
	_, _ = stdout.Read(make([]byte, 1))
	stop = func() { _, _ = stdin.Close(), shell.Wait() }
	t.Cleanup(stop)
	return stop
}

// waitForNextSecond makes the next change newer than a handoff, whose timestamps have one-second resolution.
func waitForNextSecond() {
	// File timestamps come from a coarser clock than time.Now.
	for next := time.Now().Truncate(time.Second).Add(time.Second + 20*time.Millisecond); time.Now().Before(next); {
		time.Sleep(time.Until(next))
	}
}

func stripMeasuredBlocks(text string) string {
	return regexp.MustCompile(`(?s)<!-- handoff-measured .*?<!-- /handoff-measured -->`).ReplaceAllString(text, "")
}

func TestEachContractFromNewToRefresh(t *testing.T) {
	handofftest.RequireTool(t, runtime.GOOS != "windows", "special characters in file names and the sleep program")
	t.Parallel()
	for name, drift := range map[string][]string{
		"compact": nil, "freeform": nil, "paired": nil, "bullets": {"process-gone", "ci-state"}, "lineage": {"process-gone"},
	} {
		t.Run(name, func(t *testing.T) {
			repo, sh := newFixture(t)
			remote := sh.Forge.EnsureRepo("acme", "api")
			repo.WriteFile(".gitignore", "*.log\n")
			repo.WriteFile("consensus.md", "# Consensus\n\n- UG-1: the uploader retries on a timeout\n")
			repo.WriteFile(specialFile, "package a\n")
			repo.RunGit("remote", "add", "origin", remote.RemoteURL())
			repo.RunGit("update-ref", "refs/remotes/origin/main", repo.Commit("Agree on the plan"))
			repo.RunGit("checkout", "-q", "-b", specialBranch)
			pushed := repo.Commit("Pushed: " + specialSubject)
			repo.RunGit("update-ref", "refs/remotes/origin/"+specialBranch, pushed)
			remote.SetBranch(specialBranch, pushed)
			remote.SetPull(fact.PullInfo{Number: 7, State: fact.Open, Title: specialSubject, HeadBranch: specialBranch, HeadSHA: pushed})
			remote.SetChecks(pushed, forgetest.Check{Name: "unit `|` é", Outcome: fact.Passing})
			written := repo.Commit("Local: " + specialSubject)
			repo.WriteFile(specialFile, "package a // edited\n")
			stopJob := startJob(t, repo)

			path := createHandoff(sh, name)
			sh.Run("check", path).ExpectStatus(1).ExpectStdout("placeholder-left")
			evidence := sh.Run("run", "--", "git", "diff", "--check").ExpectStatus(0).Stdout
			fillPlaceholders(t, path, repo, strings.TrimSpace(evidence))
			if name == "paired" {
				fillPlaceholders(t, repo.Path("skills/handoff/"+filepath.Base(repo.Dir)+"/SKILL.md"), repo, "")
			}
			writeFile(t, path, readFile(t, path)+"\nThe retry loop is in `"+repo.Path("upload.go")+"`.\n")
			sh.Run("check").ExpectStatus(0).ExpectStdout("0 differ, 0 unknown")
			sh.Run("pickup").ExpectStatus(0).ExpectStdout("Now on "+specialBranch, "#7 is open; checks passing").
				ExpectOmitted("Differs", "New commits", "Unknown", "outdated")

			waitForNextSecond()
			repo.WriteFile("upload.go", "package upload // with backoff\n")
			repo.WriteFile(specialFile, "package a // edited again\n")
			repo.RunGit("commit", "-q", "-m", "Later: "+specialSubject, "--", "upload.go", ":(literal)"+specialFile)
			stopJob()
			remote.SetChecks(pushed, forgetest.Check{Name: "unit `|` é", Outcome: fact.Failing})
			remote.AddComment(7, forgetest.ReviewComment, fact.Comment{Author: "reviewer", Text: "Rename `x` --> y", CreatedAt: time.Now()})
			sh.Run("check", path).ExpectStatus(1).ExpectStdout("head-moved")
			report := sh.Run("pickup").ExpectStatus(0).ExpectStdout("HEAD is listed as "+written[:7], "is listed as dirty but is clean",
				"Later: "+specialSubject,
				"Cited files that changed", "  upload.go\n", "checks failing: unit `|` é", "reviewer: “Rename `x` --> y”")
			if name == "compact" || name == "bullets" {
				report.ExpectStdout("  "+specialFile+"\n", "outdated: 2 files changed")
			}
			for _, rule := range drift {
				sh.Run("pickup", "--format", "json").ExpectStdout(fmt.Sprintf("%q: %q", "rule", rule))
			}

			before := readFile(t, path)
			sh.Run("refresh", path).ExpectStatus(0)
			if after := readFile(t, path); stripMeasuredBlocks(after) != stripMeasuredBlocks(before) ||
				!strings.Contains(after, "when HEAD was "+snippets.FormatCode(written[:10])) {
				t.Errorf("refreshed to:\n%s", after)
			}
			sh.Run("check").ExpectStatus(0).ExpectStdout("0 unknown")
			// refresh does not change the baseline of the text outside measured blocks.
			sh.Run("pickup").ExpectStatus(0).ExpectStdout("Later: " + specialSubject).ExpectOmitted("Differs")

			next := createHandoff(sh, "--next")
			fillPlaceholders(t, next, repo, strings.TrimSpace(sh.Run("run", "--", "git", "diff", "--check").Stdout))
			if sh.Run("check").ExpectStatus(0); name != "freeform" {
				expectFileText(t, next, "add the backoff", "(inherited from the previous handoff, unverified)")
			}
			if name == "lineage" {
				expectFileText(t, next, "unverified)\n   - Done when: ", "3. Not done: ")
			}
		})
	}
}
