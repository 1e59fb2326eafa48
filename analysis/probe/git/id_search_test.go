package git

import (
	"testing"

	"handoff/analysis/fact"
	"handoff/analysis/probe/git/gittest"
)

func TestFilesWithIDIgnoresGrepConfiguration(t *testing.T) {
	t.Parallel()
	repo := gittest.New(t)
	commitFile(repo, "deps.lock", "grammar 5d0f866a19c4\n", "Add the lock file")
	commitFile(repo, "notes.md", "5d0f866a19c4 9a7c3e1\n", "Add notes")
	for _, key := range []string{"grep.lineNumber", "grep.column", "submodule.recurse"} {
		repo.RunGit("config", key, "true")
	}
	repo.RunGit("config", "color.grep", "always")
	expectValue(t, fact.FilesWithID{Root: repo.Dir, ID: "5d0f866"}, []string{"deps.lock"})
	expectValue(t, fact.FilesWithID{Root: repo.Dir, ID: "9a7c3e1"}, nil)
}
