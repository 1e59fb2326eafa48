package note_test

// This file is the only one that constructs a note, so the tables do not depend on how that is done.

import (
	"path/filepath"
	"testing"

	"handoff/analysis"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/note"
	"handoff/analysis/repo"
	"handoff/analysis/workspace"
)

func parseInput(in analysis.Input) *note.Note {
	in.AssumeHandoff = true
	return note.Parse(note.Source{
		Doc: in.Doc, Outline: contract.NewOutline(in.Doc), Recognition: analysis.Detect(in), Path: in.Path, RepositoryRoot: in.RepositoryRoot,
	})
}

// parseNote returns the note for text at a slash-separated path in a nonexistent checkout. It has no facts.
func parseNote(t *testing.T, path, text string) *note.Note {
	t.Helper()
	doc, err := document.Parse(text, nil)
	if err != nil {
		t.Fatal(err)
	}
	root := filepath.FromSlash("/repo")
	return parseInput(analysis.Input{Doc: doc, RepositoryRoot: root, Path: filepath.Join(root, filepath.FromSlash(path))})
}

// checkoutResult is the checkout that a handoff is verified against, and why the worktree that it names was not used.
type checkoutResult struct{ root, unavailableReason string }

// resolveCheckout resolves the handoff at path. directories are the workspace directories.
func resolveCheckout(t *testing.T, path string, directories []string) checkoutResult {
	t.Helper()
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	w := workspace.New(workspace.Options{Offline: true, Directories: directories})
	defer w.Close()
	resolve := func(in analysis.Input) (checkoutResult, error) {
		r := parseInput(in).ResolveCheckout(repo.Environment{
			Facts: in.Facts, Now: in.Now, Home: in.Home, FallbackDirectory: in.FallbackDirectory, WorkspaceDirectories: in.WorkspaceDirectories,
		})
		return checkoutResult{r.Root(), r.UnavailableReason}, nil
	}
	result, err := workspace.Evaluate(t.Context(), w, workspace.Read(path), workspace.Policy{}, resolve)
	if err != nil {
		t.Fatal(err)
	}
	return result
}
