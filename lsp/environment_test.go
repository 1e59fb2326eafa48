package lsp

import (
	"os"
	"testing"

	"handoff/analysis/probe/git/gittest"
)

func TestUnsavedLinesAreNewUntilSaved(t *testing.T) {
	var s *server
	f := startServer(t, "vscode", func(created *server) { s = created })
	text := f.openFile("HANDOFF.md", freeformHeader+"First line.\n")
	text.Diagnostics()
	text.Edit(len(text.Text), len(text.Text), "Second line.\n")
	text.Diagnostics()
	if in := s.latestSnapshot(text.URI).buildInput(nil); len(in.NewSpans) != 1 || in.Doc.Slice(in.NewSpans[0]) != "Second line." {
		t.Errorf("NewSpans = %v, expected the second line", in.NewSpans)
	}
	text.Save()
	waitUntil(t, "the save to clear NewSpans", func() bool { return s.latestSnapshot(text.URI).buildInput(nil).NewSpans == nil })
}

func TestOpenSymlinkedHandoffUsesItsProjectDespiteNewerSibling(t *testing.T) {
	f, notes := startServer(t, "vscode"), gittest.New(t)
	content := freeformHeader + "Date: 2026-01-07 10:00\n\nHEAD: `" + f.head + "`\n"
	notes.WriteFile("app/billing.md", content)
	notes.WriteFile("app/search.md", freeformHeader+"Date: 2026-01-07 11:00\n")
	notes.Commit("Add the notes")
	if err := os.Symlink(notes.Path("app"), f.repo.Path("notes")); err != nil {
		t.Skip(err)
	}
	text := f.openFile("notes/billing.md", content)
	text.WaitForRule("handoff-superseded", true)
	f.repo.WriteFile("src/upload.go", "package edited\n")
	f.repo.Commit("Edit the uploader")
	text.WaitForRule("head-moved", true)
}

func TestEditInSubmoduleIsWatched(t *testing.T) {
	f, library := startServer(t, "vscode"), gittest.New(t)
	library.WriteFile("a.go", "package a\n")
	library.Commit("Start")
	f.repo.RunGit("-c", "protocol.file.allow=always", "submodule", "add", library.Dir, "lib")
	f.repo.Commit("Add the library")
	f.repo.WriteFile("lib/a.go", "package edited\n")
	text := f.openFile("HANDOFF.md", freeformHeader+"Working tree: clean\n")
	text.WaitForRule("tree-differs", true)
	f.repo.WriteFile("lib/a.go", "package a\n")
	text.WaitForRule("tree-differs", false)
	f.repo.WriteFile("lib/new.go", "package a\n")
	text.WaitForRule("tree-differs", true)
}
