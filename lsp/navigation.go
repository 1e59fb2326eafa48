package lsp

import (
	"context"
	"strconv"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/workspace"
)

func (s *server) handleDefinition(ctx context.Context, snap *snapshot, params *documentParams) (*protocol.Location, error) {
	offset := s.client.toOffset(snap.file().Doc.Lines, params.Position)
	policy := workspace.Policy{MaxLocalAge: workspace.UseCacheTTL, Timeout: 3 * time.Second}
	link, err := workspace.Evaluate(ctx, s.workspace, snap.file(), policy, func(in analysis.Input) (link analysis.Link, _ error) {
		workspace.RunWithoutNetwork(in, func() {
			if h := analysis.Open(in); h != nil {
				link, _ = h.Definition(offset)
			}
		})
		return link, nil
	})
	if err != nil || link.Path == "" {
		return nil, err
	}
	start := protocol.Position{Line: uint32(max(link.Line-1, 0))}
	return &protocol.Location{URI: s.pathToURI(link.Path), Range: protocol.Range{Start: start, End: start}}, nil
}

func (s *server) handleDocumentLink(ctx context.Context, snap *snapshot, _ *documentParams) ([]protocol.DocumentLink, error) {
	// LSP has no refresh request for document links.
	h := snap.openHandoff(ctx, true)
	if h == nil {
		return nil, nil
	}
	var links []protocol.DocumentLink
	for _, link := range h.Links() {
		target := uri.URI(link.URL)
		if link.Path != "" {
			target = uri.File(link.Path)
			if link.Line > 0 {
				target += uri.URI("#L" + strconv.Itoa(link.Line))
			}
		}
		links = append(links, protocol.DocumentLink{Range: s.client.toRange(snap.file().Doc.Lines, link.Span), Target: &target})
	}
	return links, nil
}

func (s *server) handleDocumentSymbol(_ context.Context, snap *snapshot, _ *documentParams) (any, error) {
	h := analysis.Open(snap.buildInput(snap.buffer.loadState().view))
	if h == nil {
		return nil, nil
	}
	tree := s.buildSymbolTree(snap.file().Doc.Lines, h.Symbols())
	if s.client.supportsSymbolTree {
		return tree, nil
	}
	return snap.buffer.flattenSymbols(nil, tree), nil
}

func (s *server) buildSymbolTree(lines *document.Lines, symbols []analysis.Symbol) (tree []protocol.DocumentSymbol) {
	for _, symbol := range symbols {
		// VS Code rejects the whole response if one name is empty.
		if symbol.Name != "" {
			tree = append(tree, protocol.DocumentSymbol{
				Name: symbol.Name, Kind: protocol.SymbolKindString, Children: s.buildSymbolTree(lines, symbol.Children),
				Range: s.client.toRange(lines, symbol.Span), SelectionRange: s.client.toRange(lines, symbol.NameSpan),
			})
		}
	}
	return tree
}

func (b *buffer) flattenSymbols(flat []protocol.SymbolInformation, tree []protocol.DocumentSymbol) []protocol.SymbolInformation {
	for _, symbol := range tree {
		flat = b.flattenSymbols(append(flat, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{Name: symbol.Name, Kind: symbol.Kind},
			Location:              protocol.Location{URI: b.uri, Range: symbol.Range},
		}), symbol.Children)
	}
	return flat
}
