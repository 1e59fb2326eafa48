package lsp

import (
	"maps"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"handoff/analysis/document"
	"handoff/analysis/fact"
)

// documentID preserves the client's spelling of a URI, which the client expects in responses.
type documentID struct {
	URI string `json:"uri"`
}

func normalizeURI(address string) uri.URI {
	if parsed, err := uri.Parse(address); err == nil {
		return parsed
	}
	return uri.URI(address)
}

// uriToPath returns "" unless address is a file URI.
func uriToPath(address string) string {
	if parsed, err := uri.ParseStrict(address); err == nil && parsed.IsFile() {
		return parsed.FsPath()
	}
	return ""
}

func (s *server) didOpen(params *documentParams) error {
	item := params.TextDocument
	if item.URI == "" {
		return newParamsError("textDocument.uri is missing")
	}
	s.closeBuffer(item.URI)
	if !strings.Contains(strings.ToLower(item.Language), "markdown") && !fact.IsMarkdown(item.URI) {
		return nil
	}
	b := s.newBuffer(item.URI, item.Version, item.Text)
	s.mu.Lock()
	s.buffers[normalizeURI(item.URI)] = b
	s.mu.Unlock()
	return nil
}

// contentChange replaces the protocol package's type, which decodes a malformed range as a full-text change.
type contentChange struct {
	Range *struct {
		Start *protocol.Position `json:"start"`
		End   *protocol.Position `json:"end"`
	} `json:"range"`
	Text *string `json:"text"`
}

func (s *server) didChange(params *documentParams) error {
	before := s.latestSnapshot(params.TextDocument.URI)
	if before == nil {
		return nil
	}
	text, isOutOfSync := before.text, before.isOutOfSync
	var changes []contentChange
	err := decodeParams(params.Changes, &changes)
	for _, change := range changes {
		switch textRange := change.Range; {
		case change.Text == nil, textRange != nil && (textRange.Start == nil || textRange.End == nil):
			err = newParamsError("a content change is missing text, range.start or range.end")
		case textRange == nil:
			text, isOutOfSync = *change.Text, false
		default:
			span := s.client.toSpan(document.NewLines(text), protocol.Range{Start: *textRange.Start, End: *textRange.End})
			text = text[:span.Start] + *change.Text + text[span.End:]
		}
	}
	before.buffer.setText(params.TextDocument.Version, text, isOutOfSync || err != nil)
	return err
}

func (s *server) didSave(params *documentParams) error {
	if snap := s.latestSnapshot(params.TextDocument.URI); snap != nil {
		snap.buffer.markSaved(snap)
	}
	return nil
}

func (s *server) didClose(params *documentParams) error {
	s.closeBuffer(params.TextDocument.URI)
	return nil
}

func (s *server) closeBuffer(address string) {
	s.mu.Lock()
	b := s.buffers[normalizeURI(address)]
	delete(s.buffers, normalizeURI(address))
	s.mu.Unlock()
	if b != nil {
		b.close()
		b.clearDiagnostics()
		s.publishProblems()
	}
}

// latestSnapshot returns nil if the document at address is not open.
func (s *server) latestSnapshot(address string) *snapshot {
	s.mu.Lock()
	b := s.buffers[normalizeURI(address)]
	s.mu.Unlock()
	if b == nil {
		return nil
	}
	return b.loadState().latest
}

func (s *server) listBuffers() []*buffer {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Collect(maps.Values(s.buffers))
}
