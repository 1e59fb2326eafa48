package main

import (
	"strings"
	"testing"

	"handoff/analysis/claim/extract"
	"handoff/analysis/document"
	"handoff/lsp/lsptest"
)

func TestLimitsAreReportedByCheckAndServer(t *testing.T) {
	repo, sh := newFixture(t)
	client := lsptest.NewProcessClient(t, sh.Command("lsp", "--offline"))
	client.Initialize(lsptest.Params(t, "neovim", repo.Dir))
	repo.WriteFile("good/HANDOFF.md", buildHandoff("Commit `"+missingCommit+"`"))
	for message, body := range map[string]string{
		"larger than 4 MiB":         strings.Repeat("a", document.MaxBytes),
		"nested more than 100 deep": strings.Repeat("> ", document.MaxNesting+1) + "a",
		"more than 200000 cells":    "|a|b|\n|-|-|\n" + strings.Repeat("a\n", document.MaxTableCells),
		"more than 20000 ids":       strings.Repeat("`upload.go` ", extract.MaxClaims+1),
	} {
		repo.WriteFile("HANDOFF.md", buildHandoff(body))
		result := sh.Run("check", "--offline").ExpectStdout("commit-missing")
		if !strings.Contains(result.Stdout+result.Stderr, message) {
			t.Errorf("expected %q: %v", message, result)
		}
		text := client.Open(lsptest.URI(repo.Path("HANDOFF.md")), buildHandoff(body))
		text.WaitUntil(func(published lsptest.PublishedDiagnostics) bool {
			return len(published.Diagnostics) == 1 && strings.Contains(published.Diagnostics[0].Message, message)
		})
		text.Close()
	}
}
