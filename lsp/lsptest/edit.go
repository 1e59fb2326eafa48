package lsptest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"handoff/analysis/document"
)

// WorkspaceEdit is an edit in either of the protocol's forms.
type WorkspaceEdit struct {
	Changes         map[string][]protocol.TextEdit
	DocumentChanges []DocumentChange
}

// DocumentChange is a text edit or, if Kind is set, a create or rename operation.
type DocumentChange struct {
	Kind, URI, OldURI, NewURI string
	TextDocument              struct {
		URI     string
		Version *int32
	}
	Edits []protocol.TextEdit
}

// ApplyEdit applies edit to the open documents, and to other files on disk. It rejects an edit for an outdated version.
func (c *Client) ApplyEdit(edit WorkspaceEdit) error {
	for address, edits := range edit.Changes {
		if err := c.applyEdits(address, nil, edits); err != nil {
			return err
		}
	}
	for _, change := range edit.DocumentChanges {
		var err error
		switch change.Kind {
		case "create":
			err = cmp.Or(createParent(change.URI), os.WriteFile(uri.URI(change.URI).FsPath(), nil, 0o644))
		case "rename":
			err = cmp.Or(createParent(change.NewURI), os.Rename(uri.URI(change.OldURI).FsPath(), uri.URI(change.NewURI).FsPath()))
			if open := c.findDocument(change.OldURI); err == nil && open != nil {
				open.Close()
				c.Open(change.NewURI, open.Text)
			}
		default:
			err = c.applyEdits(change.TextDocument.URI, change.TextDocument.Version, change.Edits)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func createParent(address string) error {
	return os.MkdirAll(filepath.Dir(uri.URI(address).FsPath()), 0o755)
}

func (c *Client) findDocument(address string) *Document {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.documents[address]
}

func (c *Client) applyEdits(address string, version *int32, edits []protocol.TextEdit) error {
	applyTo := func(base string) string {
		change := document.FileChange{Base: base}
		for _, edit := range edits {
			change.Edits = append(change.Edits, document.Edit{Span: c.toSpan(base, edit.Range), Text: edit.NewText})
		}
		return change.Apply()
	}
	if open := c.findDocument(address); open != nil {
		if version != nil && *version != open.Version {
			return fmt.Errorf("the edit is for version %d, not %d", *version, open.Version)
		}
		open.SetText(applyTo(open.Text))
		return nil
	}
	path := uri.URI(address).FsPath()
	base, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(applyTo(string(base))), 0o644)
}
