package lsp

import (
	"testing"

	"handoff/lsp/lsptest"
)

func TestFileNamedAsHandoffGetsOnlySecretDiagnostics(t *testing.T) {
	const template = "# Template\n\nFixed in commit `1b2c3d4`.\n\n"
	text := startServer(t, "vscode").openFile("handoff-template.md", template+"Use glpat"+"-Zx8Qk3LmN7pR2sT9vW4y.\n")
	if published := text.WaitForRule("secret", true); len(published.Diagnostics) != 1 {
		t.Errorf("expected one diagnostic, got %+v", published.Diagnostics)
	}
	text.SetText(template)
	text.WaitUntil(func(published lsptest.PublishedDiagnostics) bool { return len(published.Diagnostics) == 0 })
}
