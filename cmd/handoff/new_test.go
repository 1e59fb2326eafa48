package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"handoff/cmd/handofftest"
)

func expectFileText(t *testing.T, path string, parts ...string) {
	t.Helper()
	text := readFile(t, path)
	for _, part := range parts {
		if substring, negated := strings.CutPrefix(part, "!"); strings.Contains(text, substring) == negated {
			t.Errorf("expected %q in:\n%s", part, text)
		}
	}
}

func TestNewDefaultContractPrecedence(t *testing.T) {
	repo, sh := newFixture(t)
	first := createHandoff(sh)
	expectFileText(t, first, "handoff: compact")
	if err := os.Remove(first); first != repo.Path(".aiskills/HANDOFF.md") || err != nil {
		t.Fatal(first, err)
	}
	expectFileText(t, createHandoff(sh, "bullets", "Retry `x` [TODO: y]"), "# Handoff: Retry \\`x\\` \\[TODO: y\\]\n")
	expectFileText(t, createHandoff(sh, "--next"), "handoff: bullets")
	repo.WriteFile(".handoff.toml", `template = "team.md"`)
	repo.WriteFile("team.md", "# Notes\n\n## Weather\n\n## Next steps\n")
	expectFileText(t, createHandoff(sh, "--next"), "handoff: template", "## Weather")
	sh.Run("new", "bullet").ExpectStatus(2).ExpectStderr("bullets, compact")
	sh.Run("new", "paired-skill").ExpectStatus(2).ExpectStderr("paired")
}

func TestNewNeverOverwritesAndNextInheritsOpenItems(t *testing.T) {
	repo, sh := newFixture(t)
	old := buildHandoff("Date: 2026-03-04 05:06 UTC", "Branch: `main`", "HEAD: `"+repo.RunGit("rev-parse", "HEAD")+"`",
		"## Next steps", "1. [x] Finished step", "2. Run `make`, with {{tree}}\n   wrapped", "   - nested", "3. ~~Dropped step~~",
		"4. Log in with password=hunter2hunter2",
		"## Risks", "- Blockers: the quota", "- Do not force-push.", "- Blockers: none", "- A flaky test", "## History", "- Blocked: long ago")
	repo.WriteFile("HANDOFF.md", old)
	sh.Run("new", "bullets").ExpectStatus(2).ExpectStderr("--next")
	path := createHandoff(sh, "--next", "bullets")
	if actual := readFile(t, repo.Path("HANDOFF.archived-20260304-0506.md")); actual != old {
		t.Errorf("the archive contains %q", actual)
	}
	const inheritedSuffix = " (inherited from the previous handoff, unverified)"
	carried := []string{"2. Run `make`, with {{tree}} wrapped" + inheritedSuffix + "\n   - nested\n3. Log in",
		"- Blockers: the quota" + inheritedSuffix + "\n- Do not force-push." + inheritedSuffix + "\n",
		"!Finished step", "!Dropped", "!hunter2", "!flaky test (", "!long ago", "!Blockers: none"}
	expectFileText(t, path, append(carried, "Previous handoff: `HANDOFF.archived-20260304-0506.md`", "Tree: clean")...)
	sh.Run("pickup").ExpectStatus(0).ExpectStdout("HANDOFF.md (bullets)", "0 differ")
	// Two archives in one minute get distinct names, and inheritedSuffix is not duplicated.
	createHandoff(sh, "--next")
	expectFileText(t, createHandoff(sh, "--next"), append(carried, "!"+inheritedSuffix+inheritedSuffix)...)
	if archives, _ := filepath.Glob(repo.Path("HANDOFF.archived-*")); len(archives) != 3 {
		t.Error(archives)
	}
}

func TestConcurrentNewAssignsUniqueLineageNumbers(t *testing.T) {
	repo, sh := newFixture(t)
	names := make([]string, 4)
	var group sync.WaitGroup
	for i := range names {
		group.Go(func() { names[i] = filepath.Base(strings.TrimSpace(sh.Run("new", "lineage", "api").Stdout)) })
	}
	group.Wait()
	slices.SortFunc(names, func(a, b string) int { return len(a) - len(b) })
	if expected := "api-handoff-01-handoff-02-handoff-03-handoff-04.md"; names[0] != "api-handoff-01.md" || names[3] != expected ||
		len(slices.Compact(names)) != 4 {
		t.Error(names)
	}
	if status := repo.RunGit("status", "--short"); status != "" {
		t.Error(status)
	}
	if next := createHandoff(sh); !strings.HasSuffix(next, "-04-handoff-05.md") {
		t.Error(next)
	}
	if other := createHandoff(sh, "lineage", "../web app"); other != repo.Path(".session/handoffs/web-app-handoff-01.md") {
		t.Error(other)
	}
}

func TestNewPairedLinksAndPreservesSkill(t *testing.T) {
	repo, sh := newFixture(t)
	skill := repo.Path("skills/handoff/review/SKILL.md")
	expectFileText(t, createHandoff(sh, "paired", "review"), "`skills/handoff/review/SKILL.md`", "**Tree:** clean")
	before := readFile(t, skill) + "\nOur own words.\n"
	writeFile(t, skill, before)
	sh.Run("new").ExpectStatus(2)
	expectFileText(t, createHandoff(sh, "--next"), "`skills/handoff/review/SKILL.md`", "File: `docs/session_summary_v2.md`")
	if after := readFile(t, skill); after == before || after != strings.ReplaceAll(before, "summary_v1", "summary_v2") {
		t.Error(after)
	}
	sh.Run("pickup").ExpectStatus(0).ExpectStdout("session_summary_v2.md is a one-time summary")
}

func TestNewOutsideRepositoryReportsUnverifiedValues(t *testing.T) {
	t.Parallel()
	sh := handofftest.New(t, t.TempDir())
	expectFileText(t, createHandoff(sh, "paired"), "**HEAD:** could not be verified: “", "!clean")
	sh.Run("pickup").ExpectStatus(0).ExpectStdout("Unknown")
}

func TestNewRejectsSymlinkOutsideCheckout(t *testing.T) {
	repo, sh := newFixture(t)
	outside := t.TempDir()
	handofftest.RequireTool(t, os.Symlink(outside, repo.Path(".session")) == nil, "symbolic links")
	sh.Run("new", "lineage").ExpectStatus(2).ExpectStderr("outside")
	if entries, _ := os.ReadDir(outside); len(entries) > 0 {
		t.Error(entries)
	}
}

func TestNewNextRefusesUndecodablePredecessor(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("HANDOFF.md", "<!-- handoff: bullets -->\n# Handoff: caf\xe9\n")
	sh.Run("new", "--next").ExpectStatus(2).ExpectStderr("HANDOFF.md", "not UTF-8")
}
