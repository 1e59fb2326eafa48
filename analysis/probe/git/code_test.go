package git

import (
	"strings"
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

func TestCodeDiffParsesPathsAndHeaderLikeLines(t *testing.T) {
	t.Parallel()
	repo, term := gittest.New(t), fact.NewCodeTerm("count")
	repo.WriteFile("notes.md", "count\n")
	repo.WriteFile("bundle.js", strings.Repeat("count;", 1<<18)+"\n")
	older := commitFile(repo, "é dir/a.c", "int a;\n-- a;\nreturn count;\n", "Start")
	repo.RunGit("rm", "notes.md", "bundle.js")
	repo.WriteFile("é dir/a.c", "\nint a;\n++ count;\n")
	removed, added := measureValue(t, fact.CodeDiff{Root: repo.Dir, From: older}).FindLines(term)
	expectEqual(t, removed, []fact.CodeLine{{Path: "é dir/a.c", Number: 3, Text: "return count;"}})
	expectEqual(t, added, []fact.CodeLine{{Path: "é dir/a.c", Number: 3, Text: "++ count;"}})
}

func TestCodeSearchCoversTrackedAndUntrackedFiles(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	query := fact.CodeSearch{Root: repo.Dir, Term: fact.NewCodeTerm("flush")}
	commitFile(repo, "tracked.py", "flush()\ndef flush():\n", "Start")
	repo.WriteFile(".gitignore", "tracked.py\nignored.py\n")
	for _, name := range []string{"ignored.py", "untracked.py", "README.MD"} {
		repo.WriteFile(name, "flush()\n")
	}
	expectValue(t, query, []fact.CodeLine{
		{Path: "tracked.py", Number: 2, Text: "def flush():"}, {Path: "untracked.py", Number: 1, Text: "flush()"},
	})
	repo.RunGit("sparse-checkout", "set", "other")
	expectUnknown(t, fact.CodeSearch{Root: repo.Dir, Term: fact.NewCodeTerm("absent")}, "sparse")
}
