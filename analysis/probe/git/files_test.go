package git

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

func TestSpecialCharactersInPaths(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows forbids these names")
	}
	t.Parallel()
	repo := gittest.New(t)
	root := repo.Dir
	names := []string{"--all", ":(top)x", "*", "a b", "line\nbreak", "`é한`", `"quoted"`, strings.Repeat("a", 40)}
	slices.Sort(names)
	shas := mapSlice(names, func(name string) string { return commitFile(repo, name, name, "Add") })
	expectEqual(t, measureValue(t, fact.TrackedFiles{Root: root}).Files, names)
	for i, name := range names {
		expectEqual(t, measureValue(t, fact.LastCommit{Root: root, Path: name}).SHA, shas[i])
		expectValue(t, fact.Ignored{Root: root, Path: name}, false)
		absent, present := fact.Blob{Root: root, SHA: shas[i], Path: name + "\nx"}, fact.Blob{Root: root, SHA: shas[i], Path: name}
		results := measureQueries(t, absent, present)
		expectEqual(t, requireKnown(t, results, absent), fact.File{})
		expectEqual(t, requireKnown(t, results, present), fact.File{Exists: true, Bytes: name})
		requireNoError(t, os.Remove(repo.Path(name)))
	}
	deletions := mapSlice(names, func(name string) fact.Change { return fact.Change{Kind: fact.Deleted, Path: name} })
	expectValue(t, fact.Status{Root: root}, fact.StatusInfo{Changes: deletions})
	removed := repo.Commit("Remove")
	for _, name := range names {
		expectEqual(t, measureValue(t, fact.Removal{Root: root, Since: shas[0], Path: name}).Commit.SHA, removed)
	}
}

func TestIgnored(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	commitFile(repo, "tracked.log", "x", "Start")
	repo.WriteFile(".gitignore", "*.log\n!keep.log\nbuild/\n")
	requireNoError(t, os.Symlink(t.TempDir(), repo.Path("link")))
	expected := map[string]bool{
		"tracked.log": true, "a/b.log": true, "keep.log": false, "build": true, "build/": true, "build/x": true, "src": false,
	}
	symlinkQuery := fact.Ignored{Root: repo.Dir, Path: "link/a"}
	queries := []fact.Query{symlinkQuery}
	for path := range expected {
		queries = append(queries, fact.Ignored{Root: repo.Dir, Path: path})
	}
	results := measureQueries(t, queries...)
	expectEqual(t, results[symlinkQuery].State, fact.Unknown)
	for _, q := range filterByType[fact.Ignored](queries[1:]) {
		expectEqual(t, requireKnown(t, results, q), expected[q.Path])
	}
}

func TestMarkdown(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.WriteFile(".gitignore", ".notes/\n")
	for _, path := range []string{
		"A.MD", ".notes/b.md", "docs/c.markdown", "d.txt", "node_modules/p/e.md", "env/pyvenv.cfg", "env/f.md", "other/.git", "other/g.md",
	} {
		repo.WriteFile(path, "x")
	}
	requireNoError(t, os.Symlink(repo.Dir, repo.Path("loop")))
	expectValue(t, fact.MarkdownFiles{Root: repo.Dir}, []string{".notes/b.md", "A.MD", "docs/c.markdown"})
}

func TestBlobLimits(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	repo.WriteFile("large", strings.Repeat("x", fact.MaxContentBytes+1))
	sha := commitFile(repo, "dir/small", "text\n\n", "Start")
	large, small := fact.Blob{Root: repo.Dir, SHA: sha, Path: "large"}, fact.Blob{Root: repo.Dir, SHA: sha[:8], Path: "dir/small"}
	results := measureQueries(t, large, small)
	expectEqual(t, results[large].Reason, "the file is larger than 4 MiB")
	expectEqual(t, requireKnown(t, results, small).Bytes, "text\n\n")
	expectUnknown(t, fact.Blob{Root: repo.Dir, SHA: sha, Path: "dir"}, "not a file")
	expectUnknown(t, fact.Blob{Root: repo.Dir, SHA: strings.Repeat("1", 40), Path: "large"}, "no such commit")
}

func TestLastCommitAcrossMerges(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	expected := map[string]string{"never": ""}
	for i := range 50 {
		repo.WriteFile(fmt.Sprint("many/", i), "x")
	}
	start := commitFile(repo, "both", "0\n", "Start")
	for i := range 50 {
		expected[fmt.Sprint("many/", i)] = start
	}
	repo.RunGit("checkout", "-b", "topic")
	commitFile(repo, "both", "1\n", "Topic")
	expected["side"] = commitFile(repo, "side", "1\n", "Side")
	repo.RunGit("checkout", "main")
	commitFile(repo, "both", "2\n", "Main")
	repo.RunGit("merge", "--no-commit", "-X", "ours", "topic")
	expected["both"] = commitFile(repo, "both", "3\n", "Merge")

	var queries []fact.Query
	for path := range expected {
		queries = append(queries, fact.LastCommit{Root: repo.Dir, Path: path})
	}
	results := measureQueries(t, queries...)
	for _, q := range filterByType[fact.LastCommit](queries) {
		expectEqual(t, requireKnown(t, results, q).SHA, expected[q.Path])
	}
	expectEqual(t, measureValue(t, fact.LastCommit{Root: repo.Dir, Path: "side"}).SHA, expected["side"])
}

func TestLastCommitSkipsVersionDiscardedByMerge(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	commitFile(repo, "note", "0\n", "Start")
	repo.RunGit("checkout", "-b", "topic")
	kept := commitFile(repo, "note", "1\n", "Topic")
	repo.RunGit("checkout", "main")
	repo.Date = time.Now().Add(time.Hour)
	commitFile(repo, "note", "2\n", "Main")
	repo.RunGit("merge", "--no-edit", "-X", "theirs", "topic")
	expectEqual(t, measureValue(t, fact.LastCommit{Root: repo.Dir, Path: "note"}).SHA, kept)
}

func TestRemoval(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	runAndCommit := func(args ...string) string {
		repo.RunGit(args...)
		return repo.Commit("Step")
	}
	for _, name := range []string{"first", "temporary", "dir/a", "dir/b", "kept"} {
		repo.WriteFile(name, strings.Repeat(name+"\n", 9))
	}
	start := repo.Commit("Start")
	moved := runAndCommit("mv", "first", "second")
	runAndCommit("mv", "second", "third")
	movedThenDeleted := runAndCommit("mv", "temporary", "renamed")
	runAndCommit("rm", "renamed", "dir/a")
	emptied := runAndCommit("rm", "dir/b")
	for path, expected := range map[string][2]string{
		"first": {moved, "third"}, "temporary": {movedThenDeleted, ""}, "dir": {emptied, ""}, "never": {},
	} {
		actual := measureValue(t, fact.Removal{Root: repo.Dir, Since: start, Path: path})
		expectEqual(t, [2]string{actual.Commit.SHA, actual.RenamedTo}, expected)
	}
	expectValue(t, fact.Removal{Root: repo.Dir, Since: movedThenDeleted, Path: "first"}, fact.RemovalInfo{})
	early, late := fact.DeletedFiles{Root: repo.Dir, Since: start}, fact.DeletedFiles{Root: repo.Dir, Since: movedThenDeleted}
	results := measureQueries(t, early, late)
	expectEqual(t, requireKnown(t, results, early).Files, []string{"dir/a", "dir/b", "first", "temporary"})
	expectEqual(t, requireKnown(t, results, late).Files, []string{"dir/a", "dir/b", "renamed"})
	expectUnknown(t, fact.Removal{Root: repo.Dir, Since: start, Path: "kept"}, "not committed")

	repo.RunGit("checkout", "-b", "topic")
	commitFile(repo, "dropped", "x", "Add")
	repo.RunGit("checkout", "main")
	repo.RunGit("merge", "--strategy=ours", "topic")
	expectUnknown(t, fact.Removal{Root: repo.Dir, Since: start, Path: "dropped"}, "the path was dropped by a merge commit")
}
