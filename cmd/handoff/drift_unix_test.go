//go:build unix

package main

import (
	"fmt"
	"os/exec"
	"slices"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/forge/forgetest"
	"handoff/lsp/lsptest"
)

// Each step changes the state that an accurate handoff describes. With no edit to the handoff,
// check and the language server must both report exactly that step's rule.
func TestEachStateChangeProducesOneFinding(t *testing.T) {
	repo, sh := newFixture(t)
	remote, forge := repo.AddRemote("origin"), sh.Forge.EnsureRepo("acme", "app")
	repo.RunGit("push", "-q", "-u", "origin", "main")
	repo.RunGit("remote", "set-url", "origin", forge.RemoteURL())
	repo.RunGit("remote", "set-url", "--push", "origin", remote.Dir)
	repo.WriteFile(".git/info/exclude", "HANDOFF.md\n")
	repo.RunGit("checkout", "-q", "-b", "fix/retry")
	repo.WriteFile("retry.go", "package upload\n")
	fix := repo.Commit("Retry uploads")
	pull := forge.SetPull(fact.PullInfo{Number: 42, State: fact.Open, HeadBranch: "fix/retry"})
	forge.SetChecks(pull.HeadSHA, forgetest.Check{Name: "unit", Outcome: fact.Passing})
	job := exec.CommandContext(t.Context(), "sleep", "600")
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}

	pushed, ci, file, process := "not pushed", "passing", "retry.go", fmt.Sprintf("The watcher is PID %d.", job.Process.Pid)
	buildAccurateHandoff := func() string {
		return buildHandoff("- Branch: `fix/retry` ("+pushed+")", "- HEAD: `"+repo.RunGit("rev-parse", "HEAD")+"`", "- PR #42 is open, CI "+ci,
			"",
			"## Notes", "", "Fixed in commit `"+fix+"`, in `"+file+"`.", "", process)
	}
	client := lsptest.NewProcessClient(t, sh.Command("lsp"))
	client.Initialize(lsptest.Params(t, "neovim", repo.Dir))
	text := client.Open(lsptest.URI(repo.Path("HANDOFF.md")), "")
	// Forge results are cached for a minute; handoff.verify bypasses the cache.
	forceVerification := func() {
		client.Call("workspace/executeCommand", lsptest.Object{"command": "handoff.verify", "arguments": []string{text.URI}}, nil)
	}
	expectRules := func(runStep string, expected ...string) {
		t.Helper()
		var report struct {
			Files []struct{ Findings []struct{ Rule string } }
		}
		result := sh.Run("check", "--format", "json")
		result.Decode(&report)
		var rules []string
		for _, finding := range report.Files[0].Findings {
			rules = append(rules, finding.Rule)
		}
		if !slices.Equal(rules, expected) {
			t.Fatalf("after %s, expected %q: %v", runStep, expected, result)
		}
		text.WaitUntil(func(published lsptest.PublishedDiagnostics) bool {
			return slices.EqualFunc(published.Diagnostics, expected, func(d lsptest.Diagnostic, rule string) bool { return d.Code == rule })
		})
	}
	runStep := func(name string, mutate func(), expected ...string) {
		t.Helper()
		repo.WriteFile("HANDOFF.md", buildAccurateHandoff())
		text.SetText(buildAccurateHandoff())
		text.Save()
		expectRules("writing an accurate handoff before " + name)
		mutate()
		expectRules(name, expected...)
	}

	runStep("a commit", func() { repo.WriteFile("retry.go", "package upload // again\n"); repo.Commit("Back off") }, "head-moved")
	runStep("an amend", func() { repo.RunGit("commit", "-q", "--amend", "-m", "Back off between attempts") }, "head-moved")
	runStep("a rebase", func() {
		repo.RunGit("update-ref", "refs/heads/main", repo.RunGit("commit-tree", "-p", "main", "-m", "Other work", "main^{tree}"))
		repo.RunGit("rebase", "-q", "main")
		fix = repo.RunGit("rev-parse", "HEAD^")
	}, "head-moved")
	runStep("a push", func() { repo.RunGit("push", "-q", "-u", "origin", "fix/retry"); pushed = "pushed" }, "push-state")
	runStep("a failed check", func() {
		forge.SetChecks(pull.HeadSHA, forgetest.Check{Name: "unit", Outcome: fact.Failing})
		ci = "failing"
		forceVerification()
	}, "ci-state")
	runStep("a rename", func() { repo.RunGit("mv", "retry.go", "backoff.go"); file = "backoff.go" }, "path-missing")
	runStep("a process ends", func() { _ = job.Process.Kill(); _ = job.Wait(); process = "" }, "process-gone")
	repo.Commit("Rename the file")
	repo.RunGit("push", "-q")
	runStep("a squash merge", func() {
		repo.RunGit("checkout", "-q", "main")
		repo.RunGit("merge", "-q", "--squash", "fix/retry")
		repo.Commit("Retry uploads (#42)")
		pull.State = fact.Merged
		forge.SetPull(pull)
		forceVerification()
	}, "work-landed")
	repo.RunGit("branch", "-q", "-D", "fix/retry")
	repo.RunGit("push", "-q", "origin", ":fix/retry")
	forceVerification()
	expectRules("deleting the branch", "work-landed")
}
