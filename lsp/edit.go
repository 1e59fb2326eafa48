package lsp

import (
	"context"
	"errors"
	"fmt"
	"os"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"handoff/analysis/document"
	"handoff/analysis/workspace"
)

// workspaceEdit replaces protocol.WorkspaceEdit, because Neovim fails on a text edit whose version is absent rather than null.
type workspaceEdit struct {
	Changes         map[uri.URI][]protocol.TextEdit `json:"changes,omitzero"`
	DocumentChanges []any                           `json:"documentChanges,omitzero"`
}

type object = map[string]any

// buildWorkspaceEdit validates change, which was computed for snap, and converts it to the form that the client supports.
func (s *server) buildWorkspaceEdit(ctx context.Context, snap *snapshot, change document.Change) (*workspaceEdit, error) {
	change, err := s.workspace.ValidateChangePaths(ctx, snap.file(), change)
	if err != nil {
		return nil, err
	}
	// A save replaces the snapshot, but not its version or its text.
	if latest := snap.buffer.loadState().latest; latest.version != snap.version || latest.text != snap.text || latest.isOutOfSync {
		return nil, errStale
	}
	edit := &workspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{}}
	if s.client.supportsDocumentChanges {
		edit = &workspaceEdit{DocumentChanges: []any{}}
	}
	isRenamed := map[string]bool{}
	for _, step := range change {
		// Neovim's create operation truncates an existing file.
		if step.Create && !isRenamed[step.Path] {
			err = requireAbsent(step.Path)
		}
		if step.RenameTo != "" {
			err, isRenamed[step.Path] = errors.Join(err, requireAbsent(step.RenameTo)), true
		}
		if err := errors.Join(err, s.addStep(edit, snap.buffer, step)); err != nil {
			return nil, err
		}
	}
	return edit, nil
}

func requireAbsent(path string) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("cannot create %s: %w", path, os.ErrExist)
	}
	return nil
}

func (s *server) addStep(edit *workspaceEdit, origin *buffer, step document.FileChange) error {
	if step.Create && !s.client.supportsCreate || step.RenameTo != "" && !s.client.supportsRename {
		return errors.New("this editor does not support creating or renaming files over LSP; use the handoff command line")
	}
	b, address := origin, origin.uri
	if step.Path != origin.path {
		b, address = s.findBuffer(step.Path), s.pathToURI(step.Path)
	}
	var version *int32
	if step.Create {
		edit.DocumentChanges = append(edit.DocumentChanges, object{"kind": "create", "uri": address})
	} else if b != nil {
		latest := b.loadState().latest
		if latest.text != step.Base {
			return errStale
		}
		version = &latest.version
	} else if _, err := workspace.ReadUnchanged(step); err != nil {
		// A closed file has no version by which the client could reject a stale edit.
		return err
	}
	lines := document.NewLines(step.Base)
	var edits []protocol.TextEdit
	for _, textEdit := range step.Edits {
		edits = append(edits, protocol.TextEdit{Range: s.client.toRange(lines, textEdit.Span), NewText: textEdit.Text})
	}
	switch {
	case len(edits) == 0:
	case s.client.supportsDocumentChanges:
		edit.DocumentChanges = append(edit.DocumentChanges, object{"textDocument": object{"uri": address, "version": version}, "edits": edits})
	default:
		edit.Changes[address] = edits
	}
	if step.RenameTo != "" {
		edit.DocumentChanges = append(edit.DocumentChanges, object{"kind": "rename", "oldUri": address, "newUri": uri.File(step.RenameTo)})
	}
	return nil
}

func (s *server) applyEdit(ctx context.Context, edit *workspaceEdit) error {
	var result struct {
		Applied bool   `json:"applied"`
		Reason  string `json:"failureReason"`
	}
	if err := s.callClient(ctx, protocol.MethodWorkspaceApplyEdit, object{"edit": edit}, &result); err != nil || result.Applied {
		return err
	}
	return errors.New("the editor rejected the edit. " + result.Reason)
}

// findBuffer returns the open buffer with the resolved path, or nil.
func (s *server) findBuffer(path string) *buffer {
	for _, b := range s.listBuffers() {
		if b.path == path {
			return b
		}
	}
	return nil
}

// pathToURI returns the client's spelling of the URI if path is open.
func (s *server) pathToURI(path string) uri.URI {
	if b := s.findBuffer(path); b != nil {
		return b.uri
	}
	return uri.File(path)
}
