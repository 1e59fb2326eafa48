package main

import (
	"os"
	"strings"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/forge/forgetest"
	"handoff/cmd/handofftest"
	"handoff/lsp/lsptest"
)

func TestCheckDiscoversHandoffs(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("README.md", "Fixed in commit `"+missingCommit+"`.\n")
	sh.Run("check").ExpectStatus(2).ExpectStderr("no handoff").ExpectOmitted("no findings")
	sh.Run("check", "--only-handoffs").ExpectSilence()

	repo.WriteFile("HANDOFF.md", buildHandoff("Fixed in commit `"+repo.RunGit("rev-parse", "HEAD")+"`."))
	sh.Run("check").ExpectStatus(0).ExpectStdout("Checked 1 handoff: no findings.\nClaims: 0 hold, 1 exists")

	repo.WriteFile(".gitignore", "private/\n")
	repo.WriteFile("private/handoff.md", buildHandoff("Fixed in commit `"+missingCommit+"`."))
	sh.Dir = repo.Path("private")
	sh.Run("check").ExpectStatus(1).ExpectStdout("handoff.md:3:18: warning: ", "[commit-missing]", "Checked 2 handoffs: 1 warning.").
		ExpectOmitted("README", "\x1b")
	sh.Run("check", ".", "handoff.md").ExpectStatus(1).ExpectStdout("Checked 1 handoff:")
	sh.Run("check", "../README.md").ExpectStatus(1).ExpectStdout("README.md:1:18:")
}

func TestFailOn(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("HANDOFF.md", buildHandoff("Fixed in commit `"+missingCommit+"`."))
	sh.Run("check", "--fail-on", "error").ExpectStatus(0).ExpectStdout("commit-missing")
	repo.WriteFile(".handoff.toml", "rules.commit-missing = 'info'")
	sh.Run("check").ExpectStatus(0).ExpectStdout(": info: ")
	sh.Run("check", "--fail-on", "info").ExpectStatus(1)
}

func TestCheckContinuesAfterInvalidFile(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("a/HANDOFF.md", "# Handoff\n\xff\xc3(")
	repo.WriteFile("b/HANDOFF.md", buildHandoff("Fixed in commit `"+missingCommit+"`."))
	repo.WriteFile(".handoff.toml", "\nexclud = []\n")
	result := sh.Run("check").ExpectStatus(2).ExpectStdout("commit-missing", "Failed on 1 path").ExpectStderr("UTF-8", ".handoff.toml:2: ")
	if strings.Count(result.Stderr, "exclud:") != 1 {
		t.Errorf("expected the bad setting once: %s", result)
	}
	sh.Run("check", "--only-handoffs", "absent.md").ExpectStatus(2).ExpectStderr("absent.md")
	repo.WriteFile("off.md", "<!-- handoff: off -->\n")
	sh.Run("check", "off.md").ExpectStatus(2).ExpectStderr("off.md is not checked: it opts out")
	sh.Run("check", "off.md", "b").ExpectStatus(1).ExpectStderr("off.md is not checked")
}

func TestContractAndRepoAndStandardInput(t *testing.T) {
	repo, sh := newFixture(t)
	text := "Fixed in commit `" + repo.RunGit("rev-parse", "HEAD") + "`.\n"
	sh.RunWithStdin(text, "check", "-").ExpectStatus(0).ExpectStdout("1 exists")
	sh.RunWithStdin("# Work\n\n## Goal\n\nShip.\n\n## Completed work\n\nAll.\n\n## Current state\n\nFine.\n", "check", "--contract",
		"compact", "-").ExpectStatus(1).ExpectStdout("<stdin>:", "section-missing")
	sh.RunWithStdin("\xff\xc3(", "check", "-").ExpectStatus(2).ExpectStderr("<stdin>: not UTF-8")

	sh.Dir = t.TempDir()
	sh.RunWithStdin(text, "check", "-").ExpectStatus(0).
		ExpectStdout("1 unknown", "  line 1: "+repo.RunGit("rev-parse", "HEAD")+" not verified: ")
	sh.RunWithStdin(text, "check", "--repo", repo.Dir, "-").ExpectStatus(0).ExpectStdout("1 exists")
	repo.WriteFile("HANDOFF.md", text)
	sh.Run("check", "--repo", repo.Dir).ExpectStatus(0).ExpectStdout("Checked 1 handoff", "1 exists")
}

func TestOfflineSendsNoRequests(t *testing.T) {
	repo, sh := newFixture(t)
	remote := sh.Forge.EnsureRepo("acme", "api")
	remote.SetPull(fact.PullInfo{Number: 12, State: fact.Merged})
	remote.SetPull(fact.PullInfo{Number: 13})
	repo.RunGit("remote", "add", "origin", remote.RemoteURL())
	repo.WriteFile("HANDOFF.md", buildHandoff("- PR #12 is open.", "- PR #13 is open."))
	expectOffline := func(result handofftest.Result) {
		t.Helper()
		if result.ExpectStatus(0).ExpectStdout("2 unknown", "2 not verified: "); len(sh.Forge.Requests()) > 0 {
			t.Errorf("sent %v: %s", sh.Forge.Requests(), result)
		}
	}
	expectOffline(sh.Run("check", "--offline"))
	sh.Configure("handoff/config.toml", "offline = true")
	expectOffline(sh.Run("check"))
	sh.Configure("handoff/config.toml", "")
	sh.Run("check").ExpectStatus(1).ExpectStdout("[pr-state]", "merged").ExpectOmitted("not verified", forgetest.Token)
	sh.Forge.SetFailureHandler(forgetest.ServeUnavailable)
	sh.Run("check").ExpectStatus(0).ExpectStdout("2 unknown", "2 not verified: ")
}

func TestSummaryListsUnverifiedClaims(t *testing.T) {
	repo, sh := newFixture(t)
	repo.RunGit("remote", "add", "origin", sh.Forge.EnsureRepo("acme", "api").RemoteURL())
	repo.WriteFile("HANDOFF.md", buildHandoff("PR #1 is open."))
	sh.Run("check", "--offline").ExpectStatus(0).ExpectStdout("1 unknown.\n  line 3: #1 not verified: ")

	repo.WriteFile("docs/HANDOFF.md", buildHandoff(strings.Repeat("- PR #2 is open.\n", 6)))
	sh.Run("check", "--offline").ExpectOmitted("docs/HANDOFF.md:7").
		ExpectStdout("  7 not verified: ", "\n    HANDOFF.md:3: #1\n    docs/HANDOFF.md:3: #2\n", "docs/HANDOFF.md:6: #2\n    and 2 more\n")
}

func TestSummaryOmitsSecretsAndTruncatesIDs(t *testing.T) {
	repo, sh := newFixture(t)
	sh.Configure("handoff/config.toml", `probes.job = {pattern = 'job-\S+', command = ["handoff-missing-probe"]}`)
	longID := "job-" + strings.Repeat("a", 80)
	repo.WriteFile("HANDOFF.md", buildHandoff("- `job-x/"+leakedToken+"` is running.", "- `"+longID+"` is running."))
	for _, format := range []string{"text", "github", "sarif"} {
		sh.Run("check", "--offline", "--format", format).ExpectStdout("line 4: " + longID[:60] + "…").ExpectOmitted(leakedToken[6:])
	}
}

func TestFixPreservesBytesAndIsIdempotent(t *testing.T) {
	repo, sh := newFixture(t)
	buildText := func(sections ...string) string {
		return "\uFEFF<!-- handoff: bullets -->\r\n# Upload\r\n\r\n## " + strings.Join(sections, "\r\n\r\nnone\r\n\r\n## ") + "\r\n\r\nnone\r\n"
	}
	repo.WriteFile("HANDOFF.md", buildText("Scope/status", "Branch/PR", "Working tree", "Live processes", "Tests/checks", "Next steps",
		"Risks/gotchas"))
	sh.Run("check").ExpectStdout("section-order")
	sh.Run("check", "--fix").ExpectStdout("Fixed HANDOFF.md.").ExpectOmitted("section-order")
	sh.Run("check", "--fix").ExpectOmitted("Fixed")
	after, err := os.ReadFile(repo.Path("HANDOFF.md"))
	if expected := buildText("Scope/status", "Working tree", "Branch/PR", "Live processes", "Tests/checks", "Next steps",
		"Risks/gotchas"); err != nil || string(after) != expected {
		t.Errorf("actual %q (%v), expected %q", after, err, expected)
	}
}

func TestCheckIncludesCompanionSkill(t *testing.T) {
	repo, sh := newFixture(t)
	const summary, skill = "docs/handoff_v1.md", "skills/work/retries/SKILL.md"
	repo.WriteFile(summary, "# Summary\n\n## Meta\n\n- Companion skill: `"+skill+"`\n")
	repo.WriteFile(skill, "# Retries\n\n## When to use\n\nOn timeouts.\n")
	repo.WriteFile("skills/work/other/SKILL.md", "# Other\n\n## When to use\n\nNever.\n")
	sh.Run("check").ExpectStatus(1).ExpectStdout(skill+":1:", `"Pitfalls"`).ExpectOmitted("other/SKILL.md")

	client := lsptest.NewProcessClient(t, sh.Command("lsp"))
	client.Initialize(lsptest.Params(t, "helix", repo.Dir))
	open := func(name string) *lsptest.Document {
		text, _ := os.ReadFile(repo.Path(name))
		return client.Open(lsptest.URI(repo.Path(name)), string(text))
	}
	open(summary).WaitForRule("companion-backlink", true)
	open(skill).WaitForRule("section-missing", true)
}
