package lsp

import (
	"context"
	"sync"
	"time"

	"go.lsp.dev/protocol"

	"handoff/analysis"
	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/workspace"
)

func (s *server) handleHover(ctx context.Context, snap *snapshot, params *documentParams) (*protocol.Hover, error) {
	lines := snap.file().Doc.Lines
	offset := s.client.toOffset(lines, params.Position)
	// Neovim and Helix show no hover until every server has responded.
	deadline := time.Now().Add(750 * time.Millisecond)
	policy := workspace.Policy{MaxLocalAge: 2 * time.Second, MaxRemoteAge: 10 * time.Second, Timeout: time.Until(deadline), AllowPending: true}
	// Only the verdict needs fresh facts. Cached or watched facts suffice for the description.
	cachedPolicy := policy
	cachedPolicy.MaxLocalAge = workspace.UseCacheTTL
	buildHover := s.client.newHoverFeature(lines, offset)
	// Both sets of facts are measured concurrently, and the hover is then built from the cache.
	var group sync.WaitGroup
	group.Go(func() { _, _ = workspace.Evaluate(ctx, s.workspace, snap.file(), cachedPolicy, buildHover) })
	verdict, err := workspace.Evaluate(ctx, s.workspace, snap.file(), policy, func(in analysis.Input) (claim.Result, error) {
		if h := analysis.Open(in); h != nil {
			return h.VerifyClaimAt(offset), nil
		}
		return claim.NotAClaim, nil
	})
	group.Wait()
	if err != nil || verdict == claim.NotAClaim {
		return nil, err
	}
	cachedPolicy.Timeout = max(time.Until(deadline), time.Millisecond)
	return workspace.Evaluate(ctx, s.workspace, snap.file(), cachedPolicy, buildHover)
}

func (c *client) newHoverFeature(lines *document.Lines, offset int) workspace.Feature[*protocol.Hover] {
	return func(in analysis.Input) (*protocol.Hover, error) {
		h := analysis.Open(in)
		if h == nil {
			return nil, nil
		}
		hover, ok := h.Hover(offset)
		if !ok {
			return nil, nil
		}
		content := &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: hover.Plain}
		if c.supportsMarkdown {
			content = &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: hover.Markdown}
		}
		return &protocol.Hover{Contents: content, Range: new(c.toRange(lines, hover.Span))}, nil
	}
}
