package lsp

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"handoff/analysis/document"
	"handoff/analysis/probe/git/gittest"
	"handoff/lsp/lsptest"
)

func TestDiagnosticsUpdateOnEditAndClearOnClose(t *testing.T) {
	forEachClient(t, func(t *testing.T, f *fixture) {
		text := f.openFile("notes.md", incompleteHandoff)
		first := text.WaitForRule("section-missing", true).Diagnostics[0]
		if first.Source != "handoff" || first.Severity == 0 || first.Message == "" {
			t.Errorf("%+v", first)
		}
		empty := func(p lsptest.PublishedDiagnostics) bool { return len(p.Diagnostics) == 0 }
		text.SetText("# Recipes\n")
		text.WaitUntil(empty)
		text.SetText(incompleteHandoff)
		text.WaitForRule("section-missing", true)
		text.Close()
		f.WaitForDiagnostics(text.URI, empty)
	})
}

func TestTypingStartsNoProcessAndNewIDsWaitForASave(t *testing.T) {
	f := startServer(t, "vscode")
	countProcesses := gittest.NewProcessCounter(t)
	text := f.openFile("HANDOFF.md", freeformHeader+"Fixed in 1b2c3d4.\n\n")
	text.WaitForRule("commit-missing", true)
	text.Complete(len(text.Text))
	from := len(f.History(text.URI))
	// The watcher measures a recently modified repository once more, independently of the edits.
	waitUntil(t, "a sentence with a new id to start no process", func() bool {
		before := countProcesses()
		for _, substring := range []string{"More prose. ", fmt.Sprintf("Fixed in 9a%05x", text.Version), ".\n"} {
			typeAtEnd(text, substring)
			text.Actions(len(text.Text))
			f.Call("textDocument/inlayHint", text.Params(), nil)
			f.Call("textDocument/codeLens", text.Params(), nil)
		}
		return before > 0 && countProcesses() == before
	})
	reportsNewID := func(p lsptest.PublishedDiagnostics) bool {
		return slices.ContainsFunc(p.Diagnostics, func(d lsptest.Diagnostic) bool {
			return d.Range.Start.Line > 3 || len(d.RelatedInformation) > 0
		})
	}
	for _, published := range f.History(text.URI)[from:] {
		if !published.HasRule("commit-missing") || reportsNewID(published) {
			t.Fatalf("while typing: %+v", published)
		}
	}
	text.Save()
	text.WaitUntil(reportsNewID)
}

func TestFindingOnEditedItemIsDebounced(t *testing.T) {
	f := startServer(t, "helix")
	text := f.openFile("HANDOFF.md", incompleteHandoff+"\n- ")
	text.Diagnostics()
	typeAtEnd(text, "[TODO: more] and on")
	if slices.ContainsFunc(f.History(text.URI), func(p lsptest.PublishedDiagnostics) bool { return p.HasRule("placeholder-left") }) {
		t.Error("the finding was published before the debounce")
	}
	text.Save()
	text.WaitForRule("placeholder-left", true)
	if typeAtEnd(text, " again"); !text.Diagnostics().HasRule("placeholder-left") {
		t.Error("a published finding was suppressed")
	}

	f = startServer(t, "helix", func(s *server) { s.debounceDelay = time.Millisecond })
	text = f.openFile("HANDOFF.md", freeformHeader)
	typeAtEnd(text, "Fixed in "+missingSHA)
	text.WaitForRule("commit-missing", true)
}

func TestACommitRepublishesWithoutFlickerEvenWhileTyping(t *testing.T) {
	f := startServer(t, "neovim")
	text := f.openFile("HANDOFF.md", freeformHeader+"HEAD: "+f.head+"\n\n")
	f.waitForStatus(text, func(s status) bool { return s.Handoff && s.Holds == 1 && s.Contract == "freeform" })
	f.repo.WriteFile("src/one.go", "")
	f.repo.Commit("One more")
	moved := text.WaitForRule("head-moved", true)
	f.waitForStatus(text, func(s status) bool { return s.Differs == 1 })
	f.waitForMethod("workspace/inlayHint/refresh")
	f.waitForMethod("workspace/codeLens/refresh")
	f.ClearMessages()
	f.repo.WriteFile("src/two.go", "")
	f.repo.Commit("Two more")
	waitUntil(t, "the second commit to be reported", func() bool {
		typeAtEnd(text, "a")
		return !slices.EqualFunc(text.Diagnostics().Diagnostics, moved.Diagnostics,
			func(a, b lsptest.Diagnostic) bool { return a.Message == b.Message })
	})
	for _, published := range f.History(text.URI) {
		if !published.HasRule("head-moved") {
			t.Fatalf("version %d lost the finding", published.Version)
		}
	}
}

func TestNonHandoffGetsEmptyResultsAndStartsNoProcess(t *testing.T) {
	f := startServer(t, "vscode")
	countProcesses := gittest.NewProcessCounter(t)
	text := f.openFile("README.md", "# Uploader\n\nFixed in "+missingSHA+". See `src/upload.go`.\n")
	f.waitForStatus(text, func(s status) bool { return !s.Handoff })
	for _, request := range []string{
		"hover", "completion", "codeAction", "inlayHint", "codeLens", "documentLink", "definition", "documentSymbol",
	} {
		var result any
		f.Call("textDocument/"+request, text.ParamsAt(text.Find(missingSHA)), &result)
		if list, _ := result.([]any); result != nil && (list == nil || len(list) > 0) {
			t.Errorf("%s: %v", request, result)
		}
	}
	text.Close()
	if f.Shutdown(); len(f.History(text.URI)) > 0 || countProcesses() > 0 {
		t.Errorf("%v; %d processes", f.History(text.URI), countProcesses())
	}
}

func TestOversizedDocumentIsReportedOnlyIfNamedAsHandoff(t *testing.T) {
	f := startServer(t, "vscode")
	oversized := strings.Repeat("x", document.MaxBytes+1)
	other, text := f.openFile("data.md", oversized), f.openFile("HANDOFF.md", oversized)
	if actual := text.Diagnostics().Diagnostics; len(actual) != 1 || !strings.Contains(actual[0].Message, "4 MiB") || text.Hover(0) != "" {
		t.Errorf("%+v", actual)
	}
	if f.waitForStatus(other, func(s status) bool { return !s.Handoff }); len(f.History(other.URI)) > 0 {
		t.Error(f.History(other.URI))
	}
	text.SetText(incompleteHandoff)
	text.WaitForRule("section-missing", true)
}

func TestUntitledDocumentIsVerifiedAgainstWorkspaceDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	f := connectServer(t)
	f.Initialize(lsptest.Params(t, "vscode"))
	text := f.Open("untitled:Untitled-1", freeformHeader+"Fixed in "+missingSHA+".\n")
	hover := text.Hover(text.Find(missingSHA))
	if !strings.Contains(strings.ToLower(hover), "unknown") || text.Diagnostics().HasRule("commit-missing") {
		t.Error(hover)
	}
	f.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{"added": []object{{"uri": lsptest.URI(f.repo.Dir)}}}})
	text.WaitForRule("commit-missing", true)
	if slices.ContainsFunc(f.Messages(), func(m lsptest.Message) bool { return m.Method == methodStatus }) {
		t.Error("a status was sent without the status option")
	}
}

func TestSettingsApplyWithoutARestart(t *testing.T) {
	f := startServer(t, "vscode")
	text := f.openFile("HANDOFF.md", incompleteHandoff)
	text.WaitForRule("section-missing", true)
	settingsFile := lsptest.URI(f.repo.Path(".handoff.toml"))
	f.repo.WriteFile(".handoff.toml", "[rules]\nsection-missing = \"off\"\nno-such-rule = \"off\"\n")
	text.WaitForRule("section-missing", false)
	f.WaitForDiagnostics(settingsFile, func(p lsptest.PublishedDiagnostics) bool {
		return len(p.Diagnostics) == 1 && p.Diagnostics[0].Range.Start.Line == 2
	})
	f.repo.WriteFile(".handoff.toml", "")
	f.WaitForDiagnostics(settingsFile, func(p lsptest.PublishedDiagnostics) bool { return len(p.Diagnostics) == 0 })
	text.WaitForRule("section-missing", true)

	f.Notify("workspace/didChangeConfiguration", object{"settings": object{"handoff": object{"rules": object{"section-missing": "off"}}}})
	text.WaitForRule("section-missing", false)
	f.SetSettings(object{"no-such-setting": 1})
	f.Notify("workspace/didChangeConfiguration", object{"settings": nil})
	text.WaitForRule("section-missing", true)
	f.waitForMethod("window/showMessage")
}
