package main

import (
	"os"
	"testing"

	"handoff/analysis/probe/git/gittest"
)

func TestNewerHandoffSuppressesOnlyUnnamedFiles(t *testing.T) {
	repo, sh := newFixture(t)
	older := buildHandoff("Date: 2026-01-07 10:00", "", "HEAD: `"+missingCommit+"`")
	repo.WriteFile("handoffs/billing.md", older)
	repo.WriteFile("handoffs/search.md", buildHandoff("Date: 2026-01-07 11:00", "", "## Next steps", "", "1. Read `upload.go`."))
	sh.Run("check", "handoffs").ExpectStatus(0).ExpectOmitted("commit-missing", "handoff-superseded")
	sh.Run("check", "handoffs", "handoffs/billing.md").ExpectStatus(1).ExpectStdout("commit-missing", "search.md is a newer handoff")
	sh.Run("check", "--only-handoffs", "handoffs/billing.md").ExpectStatus(1).ExpectStdout("commit-missing")

	older += "\nWorking tree: clean\n"
	repo.WriteFile("handoffs/billing.md", older)
	repo.Commit("Add the handoffs")
	repo.WriteFile("upload.go", "package edited\n")
	sh.Run("check", "handoffs/billing.md").ExpectStdout("tree-differs")
	sh.Run("check", "--only-handoffs", "handoffs/billing.md").ExpectStatus(0).ExpectOmitted("tree-differs")
	repo.WriteFile("handoffs/billing.md", older+"\nFixed in commit `8b6d2f0e11`.\n")
	sh.Run("check", "--only-handoffs", "handoffs/billing.md").ExpectStdout("commit-missing").ExpectOmitted("tree-differs")

	repo.WriteFile("handoffs/billing.md", "Status: superseded\n\n"+older)
	sh.Run("check", "handoffs/billing.md").ExpectStatus(0).ExpectOmitted("tree-differs", "handoff-superseded")
}

func TestWorkingTreeIsUnknownUnderPreCommit(t *testing.T) {
	repo, sh := newFixture(t)
	head := repo.RunGit("rev-parse", "--short=10", "HEAD")
	sh.Env = append(sh.Env, "PRE_COMMIT=1")
	for _, line := range []string{"Working tree: clean", "Working tree: dirty", "Tests: `go test ./...` passed at `" + head + "` (clean)"} {
		repo.WriteFile("HANDOFF.md", buildHandoff(line))
		sh.Run("check", "HANDOFF.md").ExpectStatus(0).ExpectStdout("0 hold,", "0 differ,", "pre-commit stashes")
	}
}

func TestSymlinkedNoteIsVerifiedAgainstItsProject(t *testing.T) {
	repo, sh := newFixture(t)
	notes := gittest.New(t)
	head := repo.RunGit("rev-parse", "--short=10", "HEAD")
	notes.WriteFile("app/HANDOFF.md", buildHandoff("HEAD: `"+head+"`"))
	notes.Commit("Add a note")
	for link, target := range map[string]string{"shared": notes.Path("app"), "all": notes.Dir, "NOTE.md": notes.Path("app/HANDOFF.md")} {
		if err := os.Symlink(target, repo.Path(link)); err != nil {
			t.Skip(err)
		}
	}
	for _, path := range []string{"shared/HANDOFF.md", "shared", "all/app/HANDOFF.md", "NOTE.md"} {
		sh.Run("check", path).ExpectStatus(0).ExpectStdout("1 holds")
		sh.Run("pickup", path).ExpectStdout("1 holds", "Now on main at "+head[:7])
	}
	sh.Run("check", notes.Path("app/HANDOFF.md")).ExpectStdout("0 hold,")
}

func TestOuterCheckoutDoesNotAnswerInOrphanedWorktree(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile(".git/info/exclude", "copies\n")
	repo.RunGit("worktree", "add", "-b", "retry", "copies/retry")
	repo.WriteFile("HANDOFF.md", buildHandoff("Branch: `main`"))
	repo.WriteFile("copies/retry/HANDOFF.md", buildHandoff("Working tree: clean"))
	if err := os.Remove(repo.Path("copies/retry/.git")); err != nil {
		t.Fatal(err)
	}
	sh.Dir = repo.Path("copies/retry")
	sh.Run("pickup").ExpectStdout("has lost its .git entry").ExpectOmitted("Now on main")
	sh.Run("run", "--", "git", "version").ExpectStdout("has lost its .git entry").ExpectOmitted("(clean)")
}
