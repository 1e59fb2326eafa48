package lsp

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"handoff/lsp/lsptest"
)

func formatFrame(body string) string {
	return fmt.Sprintf("Content-Length: %d\r\n\r\n%s", len(body), body)
}

func TestLifecycle(t *testing.T) {
	f := connectServer(t)
	assertErrorCode(t, f.TryCall("shutdown", nil, nil), jsonrpc2.ServerNotInitialized)
	f.Initialize(lsptest.Params(t, ""))
	assertErrorCode(t, f.TryCall("initialize", object{}, nil), jsonrpc2.InvalidRequest)
	assertErrorCode(t, f.TryCall("textDocument/rename", object{}, nil), jsonrpc2.MethodNotFound)
	f.Call("shutdown", nil, nil)
	assertErrorCode(t, f.TryCall("textDocument/hover", object{}, nil), jsonrpc2.InvalidRequest)
	f.Notify("exit", nil)
	if status := f.Wait(); status != 0 {
		t.Errorf("status %d", status)
	}
}

func TestExitWithoutShutdownReturnsStatusOne(t *testing.T) {
	for name, end := range map[string]func(*fixture){
		"exit":         func(f *fixture) { f.Notify("exit", nil) },
		"end of input": func(f *fixture) { f.Input.Close() },
	} {
		f := startServer(t, "")
		if end(f); f.Wait() != 1 {
			t.Errorf("%s: status %d", name, f.Wait())
		}
	}
}

func TestServerExitsWithParentProcess(t *testing.T) {
	// This process blocks on standard input, and simulates the editor.
	parent := exec.Command("git", "hash-object", "--stdin")
	input, err := parent.StdinPipe()
	if err != nil || parent.Start() != nil {
		t.Fatal("git does not start")
	}
	f := connectServer(t)
	params := lsptest.Params(t, "")
	params["processId"] = parent.Process.Pid
	f.Initialize(params)
	f.openFile("HANDOFF.md", freeformHeader).Diagnostics()
	input.Close()
	if err := parent.Wait(); err != nil || f.Wait() != 1 {
		t.Errorf("%v; status %d", err, f.Wait())
	}
}

func formatChangeFrame(text *lsptest.Document, change string) string {
	return formatFrame(`{"jsonrpc":"2.0","method":"textDocument/didChange","params":{"textDocument":{"uri":"` + text.URI +
		`","version":` + fmt.Sprint(text.Version) + `},"contentChanges":[` + change + `]}}`)
}

func TestInvalidEditSuspendsChecksUntilFullSync(t *testing.T) {
	f := startServer(t, "vscode")
	text := f.openFile("notes.md", incompleteHandoff)
	for _, malformed := range []string{
		`{"range":"here","text":""}`, `{"range":{},"text":""}`, `{}`,
		`{"range":{"start":{"line":-1,"character":0},"end":{"line":0,"character":0}},"text":""}`,
	} {
		text.WaitForRule("section-missing", true)
		if _, err := io.WriteString(f.Input, formatChangeFrame(text, malformed)); err != nil {
			t.Fatal(err)
		}
		text.Edit(0, 0, " ")
		text.WaitUntil(func(published lsptest.PublishedDiagnostics) bool {
			return len(published.Diagnostics) == 1 && strings.Contains(published.Diagnostics[0].Message, "open it again")
		})
		if actions := text.Actions(0); len(actions) > 0 {
			t.Errorf("after %s an edit is offered: %v", malformed, actions)
		}
		text.SetText(incompleteHandoff)
		text.Save()
	}
}

func TestMalformedMessageKeepsConnectionOpen(t *testing.T) {
	f := startServer(t, "vscode")
	text := f.openFile("HANDOFF.md", freeformHeader+"HEAD: "+f.head+"\n")
	for _, malformed := range []string{
		formatFrame("{"), formatFrame("[]"), formatFrame("42"), formatFrame(`{"jsonrpc":"2.0"}`),
		formatFrame(`{"jsonrpc":"2.0","id":999,"result":1}`),
		formatFrame(`{"jsonrpc":"2.0","method":"no/such"}`), formatFrame(`{"jsonrpc":"2.0","method":"textDocument/didOpen","params":7}`),
		formatFrame(`{"jsonrpc":"2.0","method":"$/cancelRequest","params":{"id":[]}}`),
		formatFrame(`{"jsonrpc":"2.0","method":"textDocument/hover"}`),
		formatChangeFrame(text, `{"range":{"start":{"line":99,"character":0},"end":{"line":98,"character":7}},"text":"\ud83d"}`),
		"nonsense\r\n\r\n", "Content-Length: x\r\n\r\n", "Content-Length: 99999999999\r\n\r\n", "Content-Length: 2\r\n\r\n{\"cut\":1}",
	} {
		if _, err := io.WriteString(f.Input, malformed); err != nil {
			t.Fatal(err)
		}
		if hover := text.Hover(text.Find(f.head)); !strings.Contains(hover, "Add the uploader") {
			t.Fatalf("after %q the hover is %q", malformed, hover)
		}
	}
	assertErrorCode(t, f.TryCall("textDocument/hover", object{"position": "here"}, nil), jsonrpc2.InvalidParams)
	assertErrorCode(t, f.TryCall("workspace/executeCommand", object{"command": "none"}, nil), jsonrpc2.InvalidParams)
	assertErrorCode(t, f.TryCall("workspace/executeCommand", object{"command": commandApply}, nil), jsonrpc2.InvalidParams)
}

func TestInvalidJSONReturnsParseError(t *testing.T) {
	var out strings.Builder
	_, err := Serve(t.Context(), strings.NewReader(formatFrame("{")), &out, Options{Offline: true})
	if err != nil || !strings.Contains(out.String(), "-32700") {
		t.Errorf("%v: %s", err, &out)
	}
}

func TestAPanicFailsOneRequestAndIsLoggedWithoutItsSecret(t *testing.T) {
	const password = "s3cr3tPassw0rd"
	fail := func(context.Context) (any, error) { panic("postgres://app:" + password + "@db.example.com/app") }
	f := connectServer(t, func(s *server) {
		s.handlers["now"] = func([]byte) (any, error) { return fail(t.Context()) }
		s.handlers["later"] = func([]byte) (any, error) { return asyncHandler(fail), nil }
	})
	f.Initialize(lsptest.Params(t, ""))
	for _, method := range []string{"now", "later"} {
		f.Notify(method, nil)
		assertErrorCode(t, f.TryCall(method, nil, nil), jsonrpc2.InternalError)
	}
	waitUntil(t, "four log entries", func() bool { return f.logs.FilterFieldKey("stack").Len() == 4 })
	if logged := fmt.Sprint(f.logs.All()); strings.Contains(logged, password) || f.Shutdown() != 0 {
		t.Error(logged)
	}
}

func TestAsyncRequestIsNonBlockingAndCancellable(t *testing.T) {
	f := startServer(t, "neovim", func(s *server) {
		s.handlers["wait"] = func([]byte) (any, error) {
			return asyncHandler(func(ctx context.Context) (any, error) {
				s.notifyClient("waiting", nil)
				return <-ctx.Done(), nil
			}), nil
		}
	})
	result := make(chan error)
	go func() { result <- f.TryCall("wait", nil, nil) }()
	f.waitForMethod("waiting")
	typeAtEnd(f.openFile("HANDOFF.md", freeformHeader), "text")
	// The first request was initialize.
	f.Notify("$/cancelRequest", object{"id": 2})
	assertErrorCode(t, <-result, protocol.LSPErrorCodesRequestCancelled)
}

func TestEncodingIsTheClientsFirstChoice(t *testing.T) {
	for client, expected := range map[string]string{"neovim": "utf-8", "helix": "utf-8", "vscode": "utf-16", "": "utf-16"} {
		if actual := connectServer(t).Initialize(lsptest.Params(t, client))["positionEncoding"]; actual != expected {
			t.Errorf("%s: %v", client, actual)
		}
	}
}

func TestClientURISpellingIsPreserved(t *testing.T) {
	f := startServer(t, "neovim")
	f.Open(lsptest.URI(f.repo.Dir)+"/a+b@c/%c3%a9.md", incompleteHandoff).WaitForRule("section-missing", true)
}
