package git

import (
	"crypto/sha256"
	"fmt"
	"os"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

func TestStatusAndStashes(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	for _, name := range []string{"edited", "old", "removed"} {
		repo.WriteFile(name, name)
	}
	repo.Commit("Start")
	expectEqual(t, len(measureValue(t, fact.Stashes{Root: repo.Dir})), 0)
	for _, message := range []string{"first", "second"} {
		repo.WriteFile("edited", message)
		repo.RunGit("stash", "push", "-m", message)
	}
	subjects := mapSlice(measureValue(t, fact.Stashes{Root: repo.Dir}), func(c fact.Commit) string { return c.Subject })
	expectEqual(t, subjects, []string{"On main: second", "On main: first"})

	repo.WriteFile("added", "new")
	repo.RunGit("add", "added")
	repo.RunGit("mv", "old", "renamed")
	repo.RunGit("rm", "removed")
	repo.WriteFile("edited", "again")
	repo.WriteFile("dir/untracked", "x")
	untracked := fact.NewFileSet([]string{"dir/untracked"}, nil)
	expectValue(t, fact.Status{Root: repo.Dir}, fact.StatusInfo{Untracked: untracked, Changes: []fact.Change{
		{Kind: fact.Added, Path: "added"}, {Kind: fact.Untracked, Path: "dir/untracked"}, {Kind: fact.Modified, Path: "edited"},
		{Kind: fact.Deleted, Path: "removed"}, {Kind: fact.Renamed, Path: "renamed", OldPath: "old"},
	}})
}

func TestOperationInProgress(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	commitFile(repo, "a", "0", "Start")
	linked := repo.AddWorktree("topic")
	commitFile(repo, "a", "1", "Main")
	commitFile(linked, "a", "2", "Topic")
	for _, operation := range []string{"merge", "rebase", "cherry-pick", "revert"} {
		if linked.Command(operation, "main").Run() == nil {
			t.Fatalf("%s did not conflict", operation)
		}
		expectValue(t, fact.Status{Root: linked.Dir},
			fact.StatusInfo{Operation: operation, Changes: []fact.Change{{Kind: fact.Conflicted, Path: "a"}}})
		expectEqual(t, measureValue(t, fact.TrackedFiles{Root: linked.Dir}).Files, []string{"a"})
		linked.RunGit(operation, "--abort")
	}
	linked.RunGit("bisect", "start")
	expectValue(t, fact.Status{Root: linked.Dir}, fact.StatusInfo{Operation: "bisect"})
	expectValue(t, fact.Status{Root: repo.Dir}, fact.StatusInfo{})
}

func TestFilteredFiles(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 5\n", sha256.Sum256([]byte("large")))
	repo.RunGit("config", "filter.lfs.clean", "cat >/dev/null; printf '"+pointer+"'")
	repo.RunGit("config", "filter.lfs.required", "true")
	repo.RunGit("config", "filter.upper.clean", "tr a-z A-Z")
	repo.WriteFile(".gitattributes", "*.bin filter=lfs\n*.up filter=upper\n")
	repo.WriteFile("a.bin", "large")
	repo.WriteFile("b.up", "lower")
	requireNoError(t, os.Chtimes(repo.Path("b.up"), baseTime, baseTime))
	repo.Commit("Start")
	status := fact.Status{Root: repo.Dir}

	requireNoError(t, os.Chtimes(repo.Path("a.bin"), baseTime, baseTime))
	expectEqual(t, len(measureValue(t, status).Changes), 0)
	repo.WriteFile("a.bin", "LARGE")
	repo.WriteFile("b.up", "longer text")
	expectValue(t, status, fact.StatusInfo{Changes: []fact.Change{{Kind: fact.Modified, Path: "a.bin"}, {Kind: fact.Modified, Path: "b.up"}}})
	repo.WriteFile("b.up", "lower")
	expectUnknown(t, status, "git status")
}
