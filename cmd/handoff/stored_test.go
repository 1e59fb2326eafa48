package main

import (
	"fmt"
	"hash/crc32"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/forge/forgetest"
	"handoff/analysis/probe/git/gittest"
	"handoff/cmd/handofftest"
)

// storedHead is the HEAD of createStoredRepository, which the fixtures cite.
const storedHead = "4a30ce3a5c"

// createStoredRepository builds the repository, with the same commit ids, in which the fixtures were written.
func createStoredRepository(t *testing.T) (*gittest.Repo, *handofftest.Shell) {
	t.Parallel()
	repo := gittest.New(t, "--object-format=sha1")
	sh := handofftest.New(t, repo.Dir)
	remote := sh.Forge.EnsureRepo("acme", "uploader")
	repo.Date = time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC)
	repo.RunGit("remote", "add", "origin", remote.RemoteURL())
	repo.WriteFile("upload.go", "package upload\n")
	repo.WriteFile("old name.go", "package upload // renamed\n")
	repo.RunGit("update-ref", "refs/remotes/origin/main", repo.Commit("Add the uploader"))
	repo.RunGit("checkout", "-q", "-b", "fix/retry_2")
	repo.WriteFile("retry.go", "package upload // retry\n")
	pushed := repo.Commit("Retry `Send` on *timeouts* [1/2] ✅")
	repo.RunGit("update-ref", "refs/remotes/origin/fix/retry_2", pushed)
	remote.SetBranch("fix/retry_2", pushed)
	remote.SetPull(fact.PullInfo{Number: 7, Title: "Retry <uploads> & log_errors", HeadBranch: "fix/retry_2", HeadSHA: pushed})
	remote.SetChecks(pushed, forgetest.Check{Name: "lint (1.26)", Outcome: fact.Failing})
	if head := repo.Commit("Wait ~2 s | then \"retry\""); !strings.HasPrefix(head, storedHead) {
		t.Fatalf("HEAD is %s, expected %s", head, storedHead)
	}
	return repo, sh
}

func readStoredFixture(t *testing.T, name string) string {
	return strings.ReplaceAll(readFile(t, filepath.Join("../../testdata/stored-v1", name)), "\r\n", "\n")
}

// relocateFixture replaces the worktree path in text, and recomputes each sum as the format documents it.
func relocateFixture(text, directory string) string {
	blockPattern := regexp.MustCompile(`(?s)sum=\w+( -->)(.*?)<!-- /handoff-measured`)
	return blockPattern.ReplaceAllStringFunc(strings.ReplaceAll(text, "/tmp/uploader", directory), func(block string) string {
		words := regexp.MustCompile(`[^\pL\p{Nd}]`).ReplaceAllString(blockPattern.FindStringSubmatch(block)[2], "")
		return fmt.Sprintf("sum=%08x", crc32.ChecksumIEEE([]byte(words))) + block[len("sum=00000000"):]
	})
}

// listVerdicts returns the contract of the handoff at path, and "text verdict" for each of its claims of kind.
func listVerdicts(t *testing.T, sh *handofftest.Shell, path, kind string) (contract string, verdicts []string) {
	var report struct {
		Files []struct {
			Contract string
			Claims   []struct{ Kind, Text, Verdict string }
		}
	}
	if sh.Run("check", "--format", "json", path).Decode(&report); len(report.Files) == 0 {
		t.Fatalf("%s was not checked", path)
	}
	for _, claim := range report.Files[0].Claims {
		if claim.Kind == kind {
			verdicts = append(verdicts, claim.Text+" "+claim.Verdict)
		}
	}
	return report.Files[0].Contract, verdicts
}

func TestStoredBlocksOpenCheckAndRefresh(t *testing.T) {
	for name, fixture := range map[string]struct{ contract, kinds string }{
		"compact":  {"compact", "header tree"},
		"bullets":  {"bullets", "header tree pull processes"},
		"offline":  {"bullets", "header tree pull processes"},
		"lineage":  {"lineage", "header commits processes"},
		"paired":   {"paired", "header commits"},
		"freeform": {"freeform", "header"},
	} {
		t.Run(name, func(t *testing.T) {
			repo, sh := createStoredRepository(t)
			path, stored := repo.Path("HANDOFF.md"), readStoredFixture(t, name+".txt")
			writeFile(t, path, stored)
			sh.Run("refresh", path).ExpectStdout("refreshed").ExpectOmitted("was edited", "format version", "does not support")

			stored = relocateFixture(stored, repo.Dir)
			writeFile(t, path, stored)
			contract, verdicts := listVerdicts(t, sh, path, "commit")
			if contract != fixture.contract || !slices.Contains(verdicts, storedHead+" holds") {
				t.Errorf("contract %s, commit verdicts %q", contract, verdicts)
			}

			marked := strings.Replace(stored, "**Tree:** dirty", "**Tree:** ~~dirty~~", 1)
			writeFile(t, path, marked)
			sh.Run("refresh", path).ExpectStatus(1).ExpectStderr("header block not refreshed")
			expectFileText(t, path, "~~dirty~~")

			writeFile(t, path, stored)
			head := repo.Commit("Add jitter")[:10]
			sh.Run("refresh", path).ExpectStatus(0)
			refreshed := readFile(t, path)
			if stripMeasuredBlocks(refreshed) != stripMeasuredBlocks(stored) {
				t.Errorf("text outside the blocks changed:\n%s", refreshed)
			}
			written := regexp.MustCompile(`written=\S+ head=` + storedHead).FindString(stored)
			for kind := range strings.FieldsSeq(fixture.kinds) {
				if !regexp.MustCompile(`v1 ` + kind + ` at=\S+ ` + written + ` sum=\w+ marks=`).MatchString(refreshed) {
					t.Errorf("the %s block was not refreshed with %q:\n%s", kind, written, refreshed)
				}
			}
			expectFileText(t, path, "**HEAD:** `"+head+"`")
		})
	}
}

func TestStoredEvidenceIsRead(t *testing.T) {
	repo, sh := createStoredRepository(t)
	repo.WriteFile(".git/info/exclude", "HANDOFF.md\n")
	repo.WriteFile("HANDOFF.md", buildHandoff("## Tests", "", readStoredFixture(t, "evidence.txt")))
	_, verdicts := listVerdicts(t, sh, "HANDOFF.md", "evidence")
	if expected := []string{"passed differs", "passed holds", "failed holds"}; len(verdicts) != 4 || !slices.Equal(verdicts[:3], expected) {
		t.Errorf("expected %q and a dirty line, actual %q", expected, verdicts)
	}
}

func TestStoredSettingsApply(t *testing.T) {
	repo, sh := createStoredRepository(t)
	sh.Configure("handoff/config.toml", readStoredFixture(t, "user.toml"))
	repo.WriteFile(".handoff.toml", readStoredFixture(t, "repository.toml"))
	repo.WriteFile("docs/TEMPLATE.md", "# Notes\n\n## Weather\n\n## Next steps\n")
	text := buildHandoff("Fixed in commit `"+missingCommit+"`, for APP-1, OPS-2 and `job-1`. PR #7 is open.", "", "## Objectif", "",
		"Uploads retry.", "",
		"## Prochaines étapes", "", "1. Run `make`.")
	for _, path := range []string{"HANDOFF.md", "notes/a.md", "journal/a.md", "vendor/HANDOFF.md", "drafts/HANDOFF.md"} {
		repo.WriteFile(path, text)
	}
	result := sh.Run("check").ExpectStatus(1).ExpectStdout("Checked 3 handoffs", "error: commit", "hint: ", "offline").
		ExpectOmitted("vendor", "drafts")
	if result.Stderr != "" {
		t.Errorf("the settings have problems: %s", result)
	}
	for path, expected := range map[string]string{"HANDOFF.md": "template", "notes/a.md": "bullets", "journal/a.md": "compact"} {
		if actual, verdicts := listVerdicts(t, sh, path, "custom"); actual != expected || len(verdicts) != 3 {
			t.Errorf("%s has contract %s and verdicts %q; expected %s, two tracker ids and a probe id", path, actual, verdicts, expected)
		}
	}
	sh.Run("check", "journal/a.md").ExpectStdout("section-missing").ExpectOmitted(`"Goal"`)
	sh.Run("check", "notes/a.md").ExpectStdout("section-missing").ExpectOmitted(`"Next steps"`)
	repo.WriteFile("ready.md", "<!-- handoff: freeform -->\n"+buildHandoff("Uploads retry."))
	sh.Run("launch", "--harness", "claude", "ready.md").ExpectStatus(0).ExpectStdout("claude --verbose")
}
