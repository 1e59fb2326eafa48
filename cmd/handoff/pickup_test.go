package main

import (
	"strings"
	"testing"

	"handoff/analysis/pickup"
)

func TestPickupChoosesTheCurrentHandoff(t *testing.T) {
	repo, sh := newFixture(t)
	sh.Run("pickup").ExpectStatus(2).ExpectStderr("handoff new")
	for _, testCase := range []struct{ name, text, expected string }{
		{"a", "Branch: `other`", "a"},
		{"b", "Branch: `another`", ""},
		{"c", "Date: 2026-05-01", "c"},
		{"d", "Date: 2026-04-01\nWorktree: `" + repo.Dir + "`", "d"},
		{"e", "Date: 2026-02-01 10:00\nBranch: `main`", "e"},
		{"f", "Date: 2026-02-01 09:00\nBranch: `main`", "e"},
		{"g.archived", "Date: 2026-09-01\nBranch: `main`", "e"},
		{"handoff-history", "Date: 2026-09-01\nBranch: `main`", "e"},
		{"h", "Date: 2026-01-01\nBranch: `main`\n\nPrevious handoff: `e.md`", "f"},
	} {
		repo.WriteFile("handoffs/"+testCase.name+".md", "<!-- handoff: freeform -->\n"+buildHandoff(testCase.text))
		if testCase.expected == "" {
			sh.Run("pickup").ExpectStatus(2).ExpectStderr("a.md (other)", "b.md (another)")
		} else {
			sh.Run("pickup").ExpectStatus(0).ExpectStdout(testCase.expected + ".md (freeform)")
		}
	}
	sh.Run("pickup", "handoffs/g.archived.md").ExpectStatus(0).ExpectStdout("not the current handoff: it is archived")
}

func TestPickupReportsInOrder(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("HANDOFF.md", buildHandoff("Date: 2026-01-01 10:00", "HEAD: `"+repo.RunGit("rev-parse", "HEAD")+"`", "",
		"See `upload.go`. PR #4 is open.",
		"## Live state", "- PERISHABLE: the deploy is waiting for approval", "- PERISHABLE: a quiet cache", "## Tests", "- `go test` passed",
		"## Next steps", "1. [x] Done", "2. Run `curl -u me:hunter2hunter2 x` \x1b[2J", "3. Later", "## Notes",
		"Never touch the schema. It is shared."))
	repo.WriteFile("upload.go", "changed")
	repo.RunGit("commit", "-qam", "Add backoff")
	rest := sh.Run("pickup").ExpectStatus(0).ExpectOmitted("hunter2", "\x1b", "quiet cache", "Later").Stdout
	for _, part := range []string{"days ago", "Now on main", "Differs", "moved forward", "Waiting", "the deploy", "New commits",
		"Add backoff", "upload.go",
		"Test results", "outdated", "Unknown", "#4 (line ", "do-nots", "Never touch", "First action (line 14)", "> Run `curl"} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order:\n%s", part, sh.Run("pickup").Stdout)
		}
	}
	repo.WriteFile("HANDOFF.md", buildHandoff("## Next steps", "- Fix `a`", "- Fix `b`"))
	sh.Run("pickup").ExpectStdout("several candidates", "Fix `a` (line 4)", "Fix `b` (line 5)")
	var report pickup.Report
	if sh.Run("pickup", "--format", "json").ExpectStdout(`"version": 1`).ExpectOmitted("null").Decode(&report); len(report.FirstAction) != 2 {
		t.Errorf("%+v", report)
	}
}

func TestPickupReportsMergedBranch(t *testing.T) {
	repo, sh := newFixture(t)
	repo.RunGit("checkout", "-q", "-b", "retry")
	repo.WriteFile("retry.go", "package upload\n")
	repo.Commit("Add retries")
	createHandoff(sh, "lineage")
	repo.RunGit("checkout", "-q", "main")
	repo.RunGit("merge", "--squash", "retry")
	repo.Commit("Add retries (#42)")
	repo.RunGit("branch", "-D", "retry")
	sh.Run("pickup").ExpectStatus(0).ExpectStdout("Landed in #42").ExpectOmitted("Differs")
}

func TestPickupAllListsEachWorktree(t *testing.T) {
	repo, sh := newFixture(t)
	sh.Run("pickup", "--all").ExpectStatus(2)
	side := repo.AddWorktree("side")
	repo.AddWorktree("idle")
	repo.WriteFile("HANDOFF.md", buildHandoff("Branch: `main`", "## Next steps", "1. Run the main thing"))
	repo.WriteFile(".session/handoffs/side-handoff-01.md",
		buildHandoff("Branch: `side`", "Worktree: `"+side.Dir+"`", "## Your first task", "Run the side thing"))
	sh.Run("pickup", "--all").ExpectStatus(0).ExpectStdout("Run the main thing", "Run the side thing", "no handoff")
	var all struct {
		Worktrees []struct{ Handoff *pickup.Report }
	}
	if sh.Run("pickup", "--all", "--format", "json").Decode(&all); len(all.Worktrees) != 3 ||
		all.Worktrees[0].Handoff.Path != repo.Path("HANDOFF.md") {
		t.Errorf("%+v", all)
	}
	sh.Run("pickup", side.Dir).ExpectStatus(0).ExpectStdout("side-handoff-01.md", "Now on side")
}
