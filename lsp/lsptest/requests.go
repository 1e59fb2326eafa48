package lsptest

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"handoff/analysis/document"
)

// Editors returns the editors whose recorded initialize requests are in testdata/clients.
func Editors() []string { return []string{"neovim", "helix", "vscode"} }

// Params returns the initialize parameters of editor, with directories as its workspace folders.
// If editor is "", the client has no optional capabilities.
func Params(t T, editor string, directories ...string) Object {
	t.Helper()
	params := Object{"capabilities": Object{}}
	if editor != "" {
		_, source, _, _ := runtime.Caller(0)
		data, err := os.ReadFile(filepath.Join(filepath.Dir(source), "..", "..", "testdata", "clients", editor+".json"))
		if err := cmp.Or(err, json.Unmarshal(data, &params)); err != nil {
			t.Fatalf("%v", err)
		}
	}
	params["processId"], params["rootPath"], params["rootUri"], params["workspaceFolders"] = os.Getpid(), nil, nil, nil
	var workspaceFolders []Object
	for _, directory := range directories {
		workspaceFolders = append(workspaceFolders, Object{"uri": URI(directory), "name": filepath.Base(directory)})
		params["rootUri"], params["workspaceFolders"] = workspaceFolders[0]["uri"], workspaceFolders
	}
	return params
}

// URI returns the file URI of path.
func URI(path string) string { return string(uri.File(path)) }

// Initialize performs the handshake, and returns the server's capabilities.
func (c *Client) Initialize(params Object) Object {
	c.t.Helper()
	var result struct{ Capabilities Object }
	c.Call("initialize", params, &result)
	name, _ := result.Capabilities["positionEncoding"].(string)
	c.Encoding = map[string]document.Encoding{"utf-8": document.UTF8, "utf-32": document.UTF32}[name]
	sync, _ := result.Capabilities["textDocumentSync"].(Object)
	c.isIncremental = sync["change"] == float64(protocol.TextDocumentSyncKindIncremental)
	c.Notify("initialized", Object{})
	return result.Capabilities
}

// Hover returns the hover text at offset, or "".
func (d *Document) Hover(offset int) string {
	d.client.t.Helper()
	var hover struct{ Contents struct{ Value string } }
	d.client.Call("textDocument/hover", d.ParamsAt(offset), &hover)
	return hover.Contents.Value
}

// Completion is a completion item.
type Completion struct {
	Label, Detail, FilterText string
	InsertTextFormat          protocol.InsertTextFormat
	TextEdit                  protocol.TextEdit
}

// Complete returns the completion items at offset.
func (d *Document) Complete(offset int) []Completion {
	d.client.t.Helper()
	var list struct{ Items []Completion }
	d.client.Call("textDocument/completion", d.ParamsAt(offset), &list)
	return list.Items
}

// Actions returns the untyped code actions at offset, filtered by the kinds in only.
func (d *Document) Actions(offset int, only ...string) (actions []Object) {
	d.client.t.Helper()
	params := d.ParamsAt(offset)
	if len(only) > 0 {
		params["context"] = Object{"diagnostics": []any{}, "only": only}
	}
	d.client.Call("textDocument/codeAction", params, &actions)
	return actions
}

// Action returns the first code action at offset whose title contains substring.
func (d *Document) Action(offset int, substring string) Object {
	d.client.t.Helper()
	actions := d.Actions(offset)
	index := slices.IndexFunc(actions, func(action Object) bool {
		title, _ := action["title"].(string)
		return strings.Contains(title, substring)
	})
	if index < 0 {
		d.client.t.Fatalf("no action has %q: %v", substring, actions)
	}
	return actions[index]
}

// ExecuteCommand runs the command of action or, if it has none, resolves action and applies its edit.
func (c *Client) ExecuteCommand(action Object) error {
	switch command := action["command"].(type) {
	case string:
		return c.TryCall("workspace/executeCommand", action, nil)
	case Object:
		return c.ExecuteCommand(command)
	}
	var resolved struct{ Edit WorkspaceEdit }
	if err := c.TryCall("codeAction/resolve", action, &resolved); err != nil {
		return err
	}
	return c.ApplyEdit(resolved.Edit)
}
