package lsp

import (
	"context"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"handoff/analysis"
	"handoff/analysis/document"
)

func (s *server) handleInlayHint(ctx context.Context, snap *snapshot, params *documentParams) ([]protocol.InlayHint, error) {
	// A client without refresh support will not repeat the request, so it waits for the facts of this version.
	h := snap.openHandoff(ctx, !s.client.supportsHintRefresh)
	if h == nil {
		return nil, nil
	}
	lines := snap.file().Doc.Lines
	visible := s.client.toSpan(lines, params.Range)
	var hints []protocol.InlayHint
	for _, hint := range h.Hints() {
		if !visible.Contains(document.EmptySpan(hint.Span.End)) {
			continue
		}
		position := s.client.toPosition(lines, hint.Span.End)
		inlay := protocol.InlayHint{Position: position, Label: protocol.String(hint.Label), PaddingLeft: new(true)}
		if hint.Tooltip != "" {
			inlay.Tooltip = protocol.String(hint.Tooltip)
		}
		hints = append(hints, inlay)
	}
	return hints, nil
}

func (s *server) handleCodeLens(ctx context.Context, snap *snapshot, _ *documentParams) ([]protocol.CodeLens, error) {
	h := snap.openHandoff(ctx, !s.client.supportsLensRefresh)
	if h == nil {
		return nil, nil
	}
	return []protocol.CodeLens{{Command: newCommand(h.Contract()+": "+h.Tally().String(), commandVerify, snap.buffer.uri)}}, nil
}

// sendRefreshes sends the refresh requests for inlay hints and code lenses, sequentially, after each signal on refreshNeeded.
func (s *server) sendRefreshes() {
	for {
		select {
		case <-s.ctx.Done():
			return
		case <-s.refreshNeeded:
		}
		for method, supported := range map[string]bool{
			protocol.MethodWorkspaceInlayHintRefresh: s.client.supportsHintRefresh,
			protocol.MethodWorkspaceCodeLensRefresh:  s.client.supportsLensRefresh,
		} {
			if supported {
				s.logError(method, s.callClient(s.ctx, method, nil, nil))
			}
		}
	}
}

const methodStatus = "handoff/status"

// status is the payload of methodStatus, for an editor's status bar.
type status struct {
	URI      uri.URI `json:"uri"`
	Handoff  bool    `json:"handoff"`
	Contract string  `json:"contract"`
	Holds    int     `json:"holds"`
	Exists   int     `json:"exists"`
	Differs  int     `json:"differs"`
	Unknown  int     `json:"unknown"`
	Summary  string  `json:"summary"`
}

// publishStatus requires the caller to hold b.published.mu.
func (b *buffer) publishStatus(h *analysis.Handoff, current bufferState) {
	if !b.server.client.supportsStatus {
		return
	}
	next := &status{URI: b.uri}
	if h != nil {
		// The counts would be too low until the facts of the latest snapshot are measured.
		if current.view != nil && current.view.Input.Doc != current.latest.file().Doc {
			return
		}
		tally := h.Tally()
		next = &status{b.uri, true, h.Contract(), tally.Holds, tally.Exists, tally.Differs, tally.Unknown, tally.String()}
	}
	if last := b.published.status; last == nil || *last != *next {
		b.published.status = next
		b.server.notifyClient(methodStatus, next)
	}
}
