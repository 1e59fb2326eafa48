package main

import (
	"strings"
	"testing"

	"handoff/analysis/probe/git/gittest"
	"handoff/analysis/rule"
	"handoff/cmd/handofftest"
)

func TestMain(m *testing.M) { handofftest.Main(m) }

// missingCommit is a commit id that no test repository contains.
const missingCommit = "9a7c3e1b5d"

// newFixture returns a repository with one commit, and a shell in it.
func newFixture(t *testing.T) (*gittest.Repo, *handofftest.Shell) {
	t.Parallel()
	repo := gittest.New(t)
	repo.WriteFile("upload.go", "package upload\n")
	repo.Commit("Add the uploader")
	return repo, handofftest.New(t, repo.Dir)
}

// buildHandoff returns a freeform handoff in which lines start at line 3.
func buildHandoff(lines ...string) string { return "# Handoff\n\n" + strings.Join(lines, "\n") + "\n" }

func TestVersionAndHelp(t *testing.T) {
	_, sh := newFixture(t)
	sh.Run("--version").ExpectStatus(0).ExpectStdout("handoff version " + handofftest.Version + "\n")
	for _, cmd := range newRootCommand().Commands() {
		sh.Run(cmd.Name(), "--help").ExpectStatus(0).ExpectStdout("Examples:", "handoff "+cmd.Name())
	}
}

func TestUsageErrorsExit2AndListValidValues(t *testing.T) {
	_, sh := newFixture(t)
	sh.Run("chek").ExpectStatus(2).ExpectStderr("check")
	sh.Run("check", "--nope").ExpectStatus(2).ExpectStderr("handoff check --help")
	sh.Run("check", "--format", "xml").ExpectStatus(2).ExpectStderr("github, json, sarif, text")
	sh.Run("check", "--fail-on", "fatal").ExpectStatus(2).ExpectStderr("hint, info, warning, error")
	sh.Run("check", "--contract", "bullet").ExpectStatus(2).ExpectStderr(`did you mean "bullets"`)
	sh.Run("check", "--repo", "nowhere").ExpectStatus(2).ExpectStderr("nowhere")
	sh.Run("check", "--fix", "-").ExpectStatus(2).ExpectStderr("standard input")
	sh.Run("explain", "head-move").ExpectStatus(2).ExpectStderr(`did you mean "head-moved"`)
	sh.Run("setup", "ed").ExpectStatus(2).ExpectStderr("neovim, helix")
}

func TestCompletions(t *testing.T) {
	_, sh := newFixture(t)
	for _, shell := range []string{"bash", "zsh", "fish", "powershell"} {
		sh.Run("completion", shell).ExpectStatus(0).ExpectStdout("__complete")
	}
	sh.Run("__complete", "explain", "").ExpectStdout("head-moved\n")
	sh.Run("__complete", "setup", "").ExpectStdout("helix\n")
	sh.Run("__complete", "check", "--format", "").ExpectStdout("sarif\n")
	sh.Run("__complete", "check", "--contract", "").ExpectStdout("lineage\n")
}

func TestExplain(t *testing.T) {
	_, sh := newFixture(t)
	list := sh.Run("explain").ExpectStatus(0)
	for _, r := range rule.All() {
		list.ExpectStdout(r.Name+" ", r.Doc.Summary)
	}
	sh.Run("explain", "[secret]").ExpectStatus(0).ExpectStdout(strings.TrimSpace(rule.Lookup("secret").RenderPage()))
}
