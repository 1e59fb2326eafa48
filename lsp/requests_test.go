package lsp

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/probe/forge/forgetest"
	"handoff/analysis/workspace"
	"handoff/lsp/lsptest"
)

func TestASkeletonIsOfferedWithHEADMeasured(t *testing.T) {
	forEachClient(t, func(t *testing.T, f *fixture) {
		items := f.openFile("HANDOFF.md", "").Complete(0)
		index := slices.IndexFunc(items, func(item lsptest.Completion) bool { return strings.Contains(item.Label, "compact") })
		if index < 0 {
			t.Fatalf("%+v", items)
		}
		skeleton, plain := items[index].TextEdit.NewText, strings.HasSuffix(t.Name(), "#00")
		if !strings.Contains(skeleton, f.head[:7]) || strings.Contains(skeleton, "${1:") == plain ||
			(items[index].InsertTextFormat == protocol.InsertTextFormatSnippet) == plain {
			t.Errorf("%+v", items[index])
		}
	})
}

func TestTypingATitleOffersSkeletonsOnlyInAHandoff(t *testing.T) {
	f := startServer(t, "vscode")
	for name, expected := range map[string]bool{"HANDOFF.md": true, "guide.md": false} {
		text := f.openFile(name, "#")
		params := text.ParamsAt(1)
		params["context"] = lsptest.Object{"triggerKind": 2, "triggerCharacter": "#"}
		var list struct{ Items []lsptest.Completion }
		f.Call("textDocument/completion", params, &list)
		if offered := len(list.Items) > 0; offered != expected || len(text.Complete(1)) == 0 {
			t.Errorf("in %s, the trigger character returns %d items, and explicit invocation %d", name, len(list.Items), len(text.Complete(1)))
		}
	}
}

func TestActionsUseFactsMeasuredAtExecution(t *testing.T) {
	forEachClient(t, func(t *testing.T, f *fixture) {
		text := f.openFile("HANDOFF.md", strings.ReplaceAll(incompleteHandoff, "\n", "\r\n"))
		found := text.WaitForRule("section-missing", true).Diagnostics
		finding := found[slices.IndexFunc(found, func(d lsptest.Diagnostic) bool { return d.Code == "section-missing" })]
		fixes := text.Actions(text.Find(text.Slice(finding.Range)), "quickfix")
		if len(fixes) == 0 || slices.ContainsFunc(fixes, func(fix object) bool { return fix["kind"] != nil && fix["kind"] != "quickfix" }) {
			t.Fatalf("%v", fixes)
		}
		if err := f.ExecuteCommand(fixes[0]); err != nil || text.Version == 1 {
			t.Fatalf("%v: %s", err, text.Text)
		}

		insert := text.Action(len(text.Text), "measured working tree")
		f.repo.WriteFile("late.go", "")
		err := f.ExecuteCommand(insert)
		if err != nil || !strings.Contains(text.Text, "late.go") || strings.Count(text.Text, "\n") != strings.Count(text.Text, "\r\n") {
			t.Errorf("%v: %q", err, text.Text)
		}
		assertErrorCode(t, f.ExecuteCommand(insert), protocol.LSPErrorCodesContentModified)

		if err := f.ExecuteCommand(text.Action(0, "Re-verify all ids")); err != nil {
			t.Error(err)
		}
		f.waitForMethod("window/showMessage")
	})
}

func TestAChangeCreatesAndRenamesButNeverOverwrites(t *testing.T) {
	for _, client := range append(lsptest.Editors(), "") {
		var s *server
		f := startServer(t, client, func(created *server) { s = created })
		f.repo.WriteFile("HANDOFF.md", freeformHeader)
		text := f.openFile("HANDOFF.md", freeformHeader)
		text.Diagnostics()
		path := f.repo.Path("HANDOFF.md")
		change := document.Change{{Path: path, Base: freeformHeader, RenameTo: f.repo.Path("old/one.md")}, document.NewFile(path, "new")}
		edit, err := s.buildWorkspaceEdit(t.Context(), s.latestSnapshot(text.URI), change)
		if (err != nil) != (client == "") {
			t.Fatalf("%q: %v", client, err)
		} else if err != nil {
			continue
		}
		if sent := string(mustEncode(edit)); !strings.Contains(sent, `"version":null`) {
			t.Error(sent)
		}
		if err := s.applyEdit(t.Context(), edit); err != nil {
			t.Fatal(err)
		}
		created, _ := os.ReadFile(path)
		if archived, _ := os.ReadFile(change[0].RenameTo); string(archived) != freeformHeader || string(created) != "new" {
			t.Errorf("%q and %q", archived, created)
		}
		text = f.openFile("HANDOFF.md", freeformHeader)
		text.Hover(0)
		for _, rejected := range []document.Change{change, change[1:]} {
			if _, err := s.buildWorkspaceEdit(t.Context(), s.latestSnapshot(text.URI), rejected); err == nil {
				t.Errorf("%+v would overwrite", rejected)
			}
		}
	}
}

func TestNavigation(t *testing.T) {
	forEachClient(t, func(t *testing.T, f *fixture) {
		text := f.openFile("HANDOFF.md", incompleteHandoff+"\nHEAD: "+f.head+"\n\nOpen `src/upload.go:3`.\n")
		target := lsptest.URI(f.repo.Path("src/upload.go"))
		for request, expected := range map[string]string{
			"documentLink": target + "#L3", "codeLens": commandVerify, "documentSymbol": "Goal", "inlayHint": `"label"`,
		} {
			var result json.RawMessage
			if f.Call("textDocument/"+request, text.Params(), &result); !strings.Contains(string(result), expected) {
				t.Errorf("%s: %s", request, result)
			}
		}
		var location protocol.Location
		f.Call("textDocument/definition", text.ParamsAt(text.Find("upload.go")), &location)
		if string(location.URI) != target || location.Range.Start.Line != 2 {
			t.Errorf("%+v", location)
		}
	})
}

func TestUnresponsiveForgeDoesNotBlockRequests(t *testing.T) {
	forge := forgetest.New(t)
	forge.Setenv(t)
	remote := forge.EnsureRepo("acme", "api")
	remote.SetPull(fact.PullInfo{Number: 42, State: fact.Open})
	f := startServer(t, "vscode", func(s *server) { s.workspace = workspace.New(workspace.Options{}) })
	f.repo.RunGit("remote", "add", "origin", remote.RemoteURL())
	text := f.openFile("HANDOFF.md", freeformHeader+"HEAD: "+f.head+"\n\nPR #42 is open.\n\n")
	f.waitForStatus(text, func(s status) bool { return s.Holds == 2 })

	remote.SetPull(fact.PullInfo{Number: 42, State: fact.Merged})
	f.Call("workspace/executeCommand", object{"command": commandVerify, "arguments": []string{text.URI}}, nil)
	text.WaitForRule("pr-state", true)

	forge.SetFailureHandler(forgetest.BlockUntilCancelled)
	requests := len(forge.Requests())
	if typeAtEnd(text, "PR #43 is open.\n\n"); len(forge.Requests()) != requests {
		t.Error("typing sent a request")
	}
	text.Save()
	if hover := text.Hover(text.Find("#43")); !strings.Contains(strings.ToLower(hover), "still checking") {
		t.Error(hover)
	}
	f.waitForMethod("$/progress")
	f.repo.WriteFile("src/one.go", "")
	f.repo.Commit("One more")
	text.WaitForRule("head-moved", true)
	if err := f.ExecuteCommand(text.Action(len(text.Text), "measured working tree")); err != nil || f.Shutdown() != 0 {
		t.Error(err)
	}
}
