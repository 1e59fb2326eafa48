package lsp

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"handoff/lsp/lsptest"
)

func (f *fixture) executeCommand(result any, command string, arguments ...any) error {
	return f.TryCall(protocol.MethodWorkspaceExecuteCommand, object{"command": command, "arguments": arguments}, result)
}

// readShownFiles returns the content of each file in a window/showDocument request.
func (f *fixture) readShownFiles() (texts []string) {
	for _, message := range f.Messages() {
		var params struct{ URI string }
		if message.Method == protocol.MethodWindowShowDocument && json.Unmarshal(message.Params, &params) == nil {
			text, _ := os.ReadFile(normalizeURI(params.URI).FsPath())
			texts = append(texts, string(text))
		}
	}
	return texts
}

func TestNewAndPickupUseShowDocumentIfSupported(t *testing.T) {
	for client, expectedCount := range map[string]int{"neovim": 2, "vscode": 2, "helix": 0} {
		t.Run(client, func(t *testing.T) {
			t.Setenv("XDG_CACHE_HOME", t.TempDir())
			f := startServer(t, client)
			var result struct{ URI, Markdown string }
			directory := lsptest.URI(f.repo.Path("src"))
			err := f.executeCommand(&result, commandNew, directory, "")
			if err != nil || result.URI != lsptest.URI(f.repo.Path(".aiskills/HANDOFF.md")) {
				t.Fatal(result, err)
			}
			f.repo.RunGit("commit", "--allow-empty", "-m", "Add <b>[x](y)")
			err = f.executeCommand(&result, commandPickup, lsptest.URI(f.repo.Path("src/upload.go")))
			if err != nil || !strings.Contains(result.Markdown, `Add \<b\>\[x\](y)`) {
				t.Error(result, err)
			}
			if err := f.executeCommand(nil, commandNew, directory, ""); err == nil || !strings.Contains(err.Error(), "exists") {
				t.Error(err)
			}
			hideResult := object{"show": false}
			if f.executeCommand(nil, commandNew, directory, "lineage", hideResult) != nil ||
				f.executeCommand(nil, commandPickup, directory, hideResult) != nil || len(f.readShownFiles()) != expectedCount {
				t.Errorf("shown: %q", f.readShownFiles())
			}
			if f.executeCommand(nil, commandNew) == nil || f.executeCommand(nil, commandPickup, "untitled:1") == nil {
				t.Error("expected an error without a file URI")
			}
		})
	}
}

func TestEachCommandIsAnAction(t *testing.T) {
	forEachClient(t, func(t *testing.T, f *fixture) {
		t.Setenv("XDG_CACHE_HOME", t.TempDir())
		f.repo.WriteFile("HANDOFF.md", freeformHeader)
		text := f.openFile("HANDOFF.md", freeformHeader+"## Next steps\n\n1. Run the unsaved step\n")
		run := func(substring string) {
			t.Helper()
			if err := f.ExecuteCommand(text.Action(0, substring)); err != nil {
				t.Fatal(err)
			}
		}
		run("Insert measured header")
		moved := f.repo.Commit("Move on")[:10]
		if run("Refresh all"); !strings.Contains(text.Text, "**HEAD:** `"+moved) {
			t.Error(text.Text)
		}
		if run("pickup"); len(f.readShownFiles()) != 1 || !strings.Contains(f.readShownFiles()[0], "Run the unsaved step") {
			t.Errorf("shown: %q", f.readShownFiles())
		}
		before := text.Text
		run("Start the next")
		archives, _ := filepath.Glob(f.repo.Path("HANDOFF.archived-*"))
		archived, _ := os.ReadFile(strings.Join(archives, ""))
		if string(archived) != before || !strings.Contains(text.Text, "Run the unsaved step (inherited") {
			t.Errorf("%q holds:\n%s\nand the buffer:\n%s", archives, archived, text.Text)
		}
	})
}
