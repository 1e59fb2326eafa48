//go:build unix

package git

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

// spyProgram is an executable that creates a marker file when it runs.
type spyProgram struct{ path string }

func newSpyProgram(t *testing.T) spyProgram {
	spy := spyProgram{filepath.Join(t.TempDir(), "spy")}
	requireNoError(t, os.WriteFile(spy.path, []byte("#!/bin/sh\necho \"$@\" >>"+spy.path+".ran\nexit 1\n"), 0o700))
	return spy
}

func (s spyProgram) consumeMarker() bool { return os.Remove(s.path+".ran") == nil }

func snapshotDirectory(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	requireNoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		files[path] = fmt.Sprint(info.Size(), info.ModTime())
		return err
	}))
	return files
}

func TestRepositoryConfigExecutesNoProgram(t *testing.T) {
	library, repo := gittest.New(t), gittest.New(t)
	spy := newSpyProgram(t)
	filters := []string{"plain", "a=b", "Dotted.Name", "é\"", ""}
	attributes := "* diff=custom\n"
	for i, name := range filters {
		attributes += fmt.Sprintf("f%d filter=%s\n", i, name)
		repo.WriteFile(fmt.Sprint("f", i), "text")
	}
	library.WriteFile(".gitattributes", "* filter=inner\n")
	commitFile(library, "a", "text", "Start")
	repo.RunGit("submodule", "add", library.Dir, "lib")
	repo.WriteFile("gone.txt", "x")
	older := commitFile(repo, ".gitattributes", attributes, "Add files")
	repo.RunGit("checkout", "-b", "topic")
	repo.RunGit("mv", "gone.txt", "moved.txt")
	newer := commitFile(repo, "f0", "edit", "Edit")
	repo.RunGit("checkout", "main")
	repo.RunGit("merge", "--squash", "topic")
	repo.Commit("Squash")
	repo.WriteFile(".git/signed", strings.Replace(repo.RunGit("cat-file", "commit", "HEAD"), "\n\n",
		"\ngpgsig -----BEGIN PGP SIGNATURE-----\n \n -----END PGP SIGNATURE-----\n\n", 1))
	repo.RunGit("reset", "--soft", repo.RunGit("hash-object", "-w", "-t", "commit", ".git/signed"))

	repo.WriteFile(".git/objects/info/alternates", library.Path(".git/objects"))
	repo.RunGit("config", "include.path", "included")
	repo.RunGit("config", "log.showSignature", "true")
	repo.RunGit("config", "status.submoduleSummary", "true")
	repo.RunGit("config", "diff.submodule", "diff")
	repo.RunGit("config", "submodule.lib.ignore", "none")
	keys := []string{
		"core.fsmonitor", "core.pager", "pager.log", "pager.status", "core.alternateRefsCommand", "core.sshCommand", "core.askPass",
		"diff.external", "diff.custom.command", "diff.custom.textconv", "gpg.program", "filter.plain.process", "filter.plain.smudge",
	}
	for _, name := range filters {
		keys = append(keys, "filter."+name+".clean")
	}
	for _, key := range keys {
		repo.RunGit("config", "--file", ".git/included", key, spy.path)
	}
	for _, name := range []string{"status", "log", "remote", "patch-id"} {
		repo.RunGit("config", "alias."+name, "!"+spy.path)
	}
	for _, key := range []string{"core.fsmonitor", "filter.inner.clean"} {
		repo.RunGit("config", "--file", ".git/modules/lib/config", key, spy.path)
	}
	requireNoError(t, os.MkdirAll(repo.Path(".git/hooks"), 0o700))
	for _, hook := range []string{"post-index-change", "reference-transaction"} {
		requireNoError(t, os.Symlink(spy.path, repo.Path(".git/hooks/"+hook)))
	}
	for _, name := range []string{"f0", "f1", "f2", "f3", "f4", "lib/a"} {
		requireNoError(t, os.Chtimes(repo.Path(name), baseTime, baseTime))
	}

	before := snapshotDirectory(t, repo.Dir)
	for q, result := range measureQueries(t, listAllQueries(repo.Dir, older, newer, "f0")...) {
		if !result.OK() {
			t.Errorf("%T: %s", q, result.Reason)
		}
	}
	expectEqual(t, spy.consumeMarker(), false)
	expectEqual(t, snapshotDirectory(t, repo.Dir), before)

	_ = repo.Command("status").Run() // Positive control: plain git status must run the spy, whatever its exit status.
	expectEqual(t, spy.consumeMarker(), true)
}

func TestRepositoryConfigCannotRedirectWorktree(t *testing.T) {
	t.Parallel()
	repo, otherRepo := gittest.New(t), gittest.New(t)
	otherRepo.WriteFile("private", "x")
	repo.RunGit("init", "--bare", "--template=", "embedded")
	repo.RunGit("config", "--file", "embedded/config", "core.bare", "false")
	repo.RunGit("config", "--file", "embedded/config", "core.worktree", otherRepo.Dir)
	repo.Commit("Start")
	expectEqual(t, measureValue(t, fact.Checkout{Dir: repo.Path("embedded")}).Root, repo.Dir)
	expectUnknown(t, fact.Status{Root: repo.Path("embedded")}, "not in a git repository")

	repo.RunGit("config", "core.worktree", otherRepo.Dir)
	expectEqual(t, measureValue(t, fact.Checkout{Dir: repo.Dir}).Root, repo.Dir)
	expectValue(t, fact.Status{Root: repo.Dir}, fact.StatusInfo{})
}

func TestPartialCloneNeverFetches(t *testing.T) {
	origin := gittest.New(t)
	origin.RunGit("config", "uploadpack.allowFilter", "true")
	older := commitFile(origin, "gone.txt", strings.Repeat("line\n", 20), "Add")
	origin.RunGit("rm", "gone.txt")
	newer := commitFile(origin, "moved.txt", strings.Repeat("line\n", 21), "Move")
	repo := origin.Clone("--filter=blob:none")
	spy := newSpyProgram(t)
	repo.RunGit("config", "remote.origin.uploadpack", spy.path)
	before := snapshotDirectory(t, repo.Dir)

	expectNoFetch := func() {
		expectEqual(t, measureValue(t, fact.Checkout{Dir: repo.Dir}).IsPartial, true)
		expectValue(t, fact.Object{Root: repo.Dir, ID: strings.Repeat("1", 40)}, fact.ObjectInfo{})
		expectEqual(t, measureValue(t, fact.LastCommit{Root: repo.Dir, Path: "moved.txt"}).SHA, newer)
		expectEqual(t, measureValue(t, fact.Blob{Root: repo.Dir, SHA: newer, Path: "moved.txt"}).Exists, true)
		expectUnknown(t, fact.Diff{Root: repo.Dir, From: older, To: newer}, "partial clone")
		expectUnknown(t, fact.Blob{Root: repo.Dir, SHA: older, Path: "gone.txt"}, "partial clone")
		measureQueries(t, listAllQueries(repo.Dir, older, newer, "gone.txt")...)
		expectEqual(t, spy.consumeMarker(), false)
		expectEqual(t, snapshotDirectory(t, repo.Dir), before)
	}
	expectNoFetch()
	// Simulate a git version without GIT_NO_LAZY_FETCH support.
	wrapGit(t, `unset GIT_NO_LAZY_FETCH`)
	expectNoFetch()
}

func TestResultsIgnoreInheritedEnvironmentAndConfig(t *testing.T) {
	repo, other := gittest.New(t), gittest.New(t)
	repo.WriteFile("gone.txt", "x")
	older := commitFile(repo, "é", "1\n", "Add é")
	repo.RunGit("mv", "gone.txt", "moved.txt")
	newer := commitFile(repo, "é", "2\n", "Edit é")
	repo.RunGit("notes", "add", "-m", "Note")
	repo.WriteFile("é", "stashed\n")
	repo.RunGit("stash")
	repo.RunGit("mv", "é", "renamed")
	repo.WriteFile("dir/untracked", "x")
	queries := listAllQueries(repo.Dir, older, newer, "é")
	expected := measureQueries(t, queries...)

	other.WriteFile("order", "moved.txt\n")
	other.WriteFile("config", `
[color]
	ui = always
	diff = always
	status = always
[log]
	showRoot = false
	follow = true
	decorate = full
	abbrevCommit = true
	diffMerges = off
	date = relative
[format]
	pretty = oneline
[diff]
	renames = copies
	renameLimit = 1
	noPrefix = true
	orderFile = `+other.Path("order")+`
[status]
	branch = true
	showStash = true
	renames = false
	showUntrackedFiles = no
[i18n]
	logOutputEncoding = UTF-16
[core]
	abbrev = 5
	quotePath = true
	disambiguate = blob
`)
	t.Setenv("GIT_CONFIG_GLOBAL", other.Path("config"))
	t.Setenv("GIT_DIR", other.Path(".git"))
	t.Setenv("GIT_INDEX_FILE", other.Path(".git/index"))
	t.Setenv("GIT_GLOB_PATHSPECS", "1")
	t.Setenv("LANGUAGE", "de")
	for q, result := range measureQueries(t, queries...) {
		expectEqual(t, result, expected[q])
	}
}

func TestInvalidQueriesStartNoProcess(t *testing.T) {
	repo := gittest.New(t)
	root, sha := repo.Dir, repo.Commit("Start")
	countProcesses := gittest.NewProcessCounter(t)
	for _, invalid := range []string{"--output=x", "refs/heads/b@{upstream}", "refs/heads/a..b", "abc", sha + "\n" + sha, "HEAD^", ""} {
		for _, q := range []fact.Query{
			fact.Object{Root: root, ID: invalid}, fact.Reachable{Root: root, SHA: invalid}, fact.Range{Root: root, To: invalid},
			fact.Unpushed{Root: root, Rev: invalid},
			fact.Diff{Root: root, From: invalid, To: sha},
			fact.CommitSize{Root: root, SHA: invalid}, fact.Successor{Root: root, SHA: invalid},
		} {
			expectUnknown(t, q, "not a valid")
		}
	}
	for _, invalid := range []string{"../a", "/a", "./a", "a\x00b", ".", ""} {
		for _, q := range []fact.Query{
			fact.Ignored{Root: root, Path: invalid}, fact.LastCommit{Root: root, Path: invalid},
			fact.Removal{Root: root, Since: strings.Repeat("a", 40), Path: invalid}, fact.DeletedFiles{Root: root, Since: invalid},
			fact.Blob{Root: root, SHA: sha, Path: invalid},
		} {
			expectUnknown(t, q, "not a valid")
		}
	}
	expectUnknown(t, fact.Stat{Path: root}, "no git checkout")
	expectEqual(t, countProcesses(), 0)
}
