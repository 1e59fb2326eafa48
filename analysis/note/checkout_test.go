package note_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"handoff/analysis/probe/git/gittest"
)

func TestCheckoutResolution(t *testing.T) {
	repo := gittest.New(t)
	repo.Commit("Start")
	linked, other, outside := repo.AddWorktree("fix/a"), repo.Clone(), t.TempDir()
	linked.WriteFile("src/a.go", "")
	for _, test := range []struct {
		// directory contains the handoff, and worktree is the path that it states.
		name, directory, worktree string
		openDirectories           []string
		root, reason              string
	}{
		{name: "containing checkout", directory: repo.Dir, root: repo.Dir},
		{name: "containing linked worktree", directory: linked.Path("src"), root: linked.Dir},
		{name: "own worktree stated", directory: repo.Dir, worktree: repo.Dir, root: repo.Dir},
		{name: "linked worktree stated", directory: repo.Dir, worktree: linked.Dir, root: linked.Dir},
		{name: "subdirectory of linked worktree stated", directory: repo.Dir, worktree: linked.Path("src"), root: linked.Dir},
		{name: "missing worktree stated", directory: repo.Dir, worktree: repo.Path("gone"), root: repo.Dir, reason: "not on this machine"},
		{name: "other repository stated", directory: repo.Dir, worktree: other.Dir, root: repo.Dir, reason: "not a worktree of this"},
		{name: "open repository stated", directory: repo.Dir, worktree: other.Dir, openDirectories: []string{other.Dir}, root: other.Dir},
		{name: "outside, with an open repository", directory: outside, openDirectories: []string{repo.Dir}, root: repo.Dir},
		{name: "outside, with no repository", directory: outside, openDirectories: []string{outside}},
	} {
		t.Run(test.name, func(t *testing.T) {
			path, text := filepath.Join(test.directory, "HANDOFF.md"), "# Handoff\n\n"
			if test.worktree != "" {
				text += "Worktree: `" + test.worktree + "`\n"
			}
			if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
			actual := resolveCheckout(t, path, test.openDirectories)
			if actual.root != test.root || !matchesReason(actual.unavailableReason, test.reason) {
				t.Errorf("got %+v, expected root %q and reason %q", actual, test.root, test.reason)
			}
		})
	}
}

// matchesReason reports whether actual contains expected, or both are empty.
func matchesReason(actual, expected string) bool {
	return strings.Contains(actual, expected) && (actual == "") == (expected == "")
}
