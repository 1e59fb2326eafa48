package main

import (
	"testing"

	"handoff/analysis/probe/forge/forgetest"
	"handoff/cmd/handofftest"
)

func TestDoctorChecksForge(t *testing.T) {
	repo, sh := newFixture(t)
	sh.Run("doctor").ExpectStatus(0).ExpectStdout("on main at ", "git remote add", "none found").ExpectOmitted("fail")
	remote := sh.Forge.EnsureRepo("acme", "api")
	repo.RunGit("remote", "add", "origin", remote.RemoteURL())
	if sh.Run("doctor", "--offline").ExpectStatus(0).ExpectStdout("offline, so"); len(sh.Forge.Requests()) > 0 {
		t.Errorf("sent %v while offline", sh.Forge.Requests())
	}
	sh.Run("doctor").ExpectStatus(0).ExpectStdout("acme/api", "logged in as "+forgetest.User).ExpectOmitted(forgetest.Token)
	remote.SetAccess(forgetest.Hidden)
	sh.Run("doctor").ExpectStatus(1).ExpectStdout("fail  forge")
	sh.Forge.SetFailureHandler(forgetest.ServeUnauthorized)
	sh.Run("doctor").ExpectStatus(1).ExpectStdout("rejected the token")
}

func TestDoctorChecksGitAndSettings(t *testing.T) {
	repo, sh := newFixture(t)
	repo.Commit("Another")
	handofftest.New(t, repo.Clone("--depth=1").Dir).Run("doctor").ExpectStdout("git fetch --unshallow")
	repo.WriteFile(".handoff.toml", "\nhosts = ['example.com']")
	sh.Run("doctor").ExpectStatus(1).ExpectStdout("fail  settings    .handoff.toml", "line 2: hosts: ")
	sh.Dir = t.TempDir()
	sh.Run("doctor").ExpectStatus(1).ExpectStdout("fail  repository", "--repo")
	sh.Env = append(sh.Env, "PATH="+t.TempDir())
	sh.Run("doctor").ExpectStatus(1).ExpectStdout("fail  git", "install git 2.39", "handoff is not on PATH")
}

func TestDoctorChecksFile(t *testing.T) {
	repo, sh := newFixture(t)
	repo.WriteFile("HANDOFF.md", buildHandoff("Words."))
	repo.WriteFile("notes.md", "Words.\n")
	repo.WriteFile("old/HANDOFF.md", buildHandoff("Words."))
	repo.WriteFile("typo.md", "<!-- handoff: bullet -->\n")
	repo.WriteFile(".handoff.toml", "exclude = ['old']")
	sh.Run("doctor").ExpectStatus(0).ExpectStdout("HANDOFF.md", "typo.md").ExpectOmitted("notes.md")
	sh.Run("doctor", "HANDOFF.md").ExpectStatus(0).ExpectStdout("HANDOFF.md is a handoff (freeform): ")
	sh.Run("doctor", "notes.md").ExpectStatus(0).ExpectStdout("notes.md is not a handoff: ", "<!-- handoff: freeform -->")
	sh.Run("doctor", "old/HANDOFF.md").ExpectStatus(0).ExpectStdout("the settings exclude it")
	sh.Run("doctor", "typo.md").ExpectStatus(1).ExpectStdout(`did you mean "bullets"`)
	sh.Run("doctor", "absent.md").ExpectStatus(2).ExpectStderr("absent.md")
}
