package main

import (
	"strings"
	"testing"

	"handoff/analysis/fact"
)

func TestRefreshOverwritesNothingSilently(t *testing.T) {
	repo, sh := newFixture(t)
	path := createHandoff(sh, "freeform")
	original := readFile(t, path)
	head := repo.Commit("Move on")[:10]
	for name, c := range map[string]struct{ old, new, warning string }{
		"edited":  {"clean", "clean, I think", "its text was edited"},
		"later":   {"measured v1", "measured v2", "format version"},
		"unknown": {"v1 header", "v1 weather", "does not support its kind"},
		"stray":   {"<!-- /handoff-measured -->", "", "no matching opening or closing marker"},
	} {
		changed := strings.Replace(original, c.old, c.new, 1)
		writeFile(t, path, changed)
		if sh.Run("refresh").ExpectStatus(1).ExpectStderr("HANDOFF.md:5: ", c.warning); readFile(t, path) != changed {
			t.Errorf("%s: the file was changed", name)
		}
		if sh.Run("refresh", "--force"); strings.Contains(readFile(t, path), head) != (name == "edited" || name == "later") {
			t.Errorf("%s, forced: %s", name, readFile(t, path))
		}
	}
	repo.WriteFile("plain.md", buildHandoff("No blocks."))
	sh.Run("refresh", "plain.md").ExpectStatus(2).ExpectStderr("no measured block")
	repo.WriteFile("HANDOFF.archived.md", original)
	sh.Run("refresh", "HANDOFF.archived.md").ExpectStatus(2).ExpectStderr("archived")
}

func TestRefreshAcceptsReflowAndPreservesOtherBytes(t *testing.T) {
	repo, sh := newFixture(t)
	path := createHandoff(sh, "freeform")
	before := "\ufeff" + strings.NewReplacer("- **", "*   __", ":** ", ":__\r\n    ", "\n", "\r\n").Replace(readFile(t, path)) + "trailing  \t"
	writeFile(t, path, before)
	repo.WriteFile("upload.go", "changed")
	sh.Run("refresh", path).ExpectStatus(0).ExpectStdout("refreshed 1 block")
	if after := readFile(t, path); stripMeasuredBlocks(after) != stripMeasuredBlocks(before) ||
		!strings.Contains(after, "**Tree:** dirty\r\n") {
		t.Errorf("%q", after)
	}
}

func TestRefreshPreservesUnmeasurableBlocks(t *testing.T) {
	repo, sh := newFixture(t)
	remote := sh.Forge.EnsureRepo("acme", "api")
	remote.SetPull(fact.PullInfo{Number: 7, State: fact.Open, Title: "Retry", HeadBranch: "retry"})
	repo.RunGit("remote", "add", "origin", remote.RemoteURL())
	repo.RunGit("checkout", "-q", "-b", "retry")
	path := createHandoff(sh, "bullets")
	sh.Run("refresh", "--offline").ExpectStatus(1).ExpectStdout("refreshed 3 blocks").
		ExpectStderr("pull block not refreshed", "offline")
	expectFileText(t, path, "PR `#7` is open")
	sh.Run("refresh", "--offline", "--force").ExpectStatus(0)
	expectFileText(t, path, "!#7", "could not be verified: “handoff is offline")
	sh.Run("refresh", "--offline").ExpectStatus(0)
	sh.Run("refresh").ExpectStatus(0)
	expectFileText(t, path, "PR `#7` is open", "!could not")
}
