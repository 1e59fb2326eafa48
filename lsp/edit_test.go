package lsp

import (
	"errors"
	"os"
	"testing"

	"handoff/analysis/document"
	"handoff/analysis/workspace/atomicfile"
)

func TestEditOfClosedFileIsRejectedIfFileChanged(t *testing.T) {
	const base = "# Notes\n"
	for _, client := range []string{"vscode", ""} {
		var s *server
		f := startServer(t, client, func(created *server) { s = created })
		handoff := f.openFile("HANDOFF.md", freeformHeader)
		handoff.Diagnostics()
		path := f.repo.Path("closed.md")
		change := document.Change{document.NewLines(base).NewChange(path, document.Edit{Text: "new\n"})}
		applyChange := func() error {
			edit, err := s.buildWorkspaceEdit(t.Context(), s.latestSnapshot(handoff.URI), change)
			if err != nil {
				return err
			}
			return s.applyEdit(t.Context(), edit)
		}
		for _, testCase := range []struct {
			onDisk, expected string
			expectedErr      error
		}{
			{base, "new\n" + base, nil},
			{base + "appended\n", base + "appended\n", atomicfile.ErrChanged},
			{"# Nodes\n", "# Nodes\n", atomicfile.ErrChanged},
		} {
			f.repo.WriteFile("closed.md", testCase.onDisk)
			err := applyChange()
			if actual, _ := os.ReadFile(path); !errors.Is(err, testCase.expectedErr) || string(actual) != testCase.expected {
				t.Errorf("client %q: got %q and error %v, expected %+v", client, actual, err, testCase)
			}
		}
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
		if _, err := s.buildWorkspaceEdit(t.Context(), s.latestSnapshot(handoff.URI), change); err == nil {
			t.Errorf("client %q: expected an error for a deleted file", client)
		}
	}
}
