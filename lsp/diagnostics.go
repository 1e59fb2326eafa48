package lsp

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"go.lsp.dev/protocol"

	"handoff/analysis"
	"handoff/analysis/claim/verify"
	"handoff/analysis/document"
	"handoff/analysis/rule"
	"handoff/analysis/workspace"
)

// publishedState is the last data sent to the client for a buffer.
type publishedState struct {
	// mu is held while sending, so that no notification follows clearDiagnostics.
	mu sync.Mutex
	// snapshot is nil unless diagnostics, possibly an empty list, are published.
	snapshot *snapshot
	findings []rule.Finding
	status   *status
	view     *workspace.View
}

// publishDiagnostics checks current.latest against current.view. It measures no facts.
func (b *buffer) publishDiagnostics(current bufferState) (err error) {
	defer workspace.Recover(&err)
	snap, file := current.latest, current.latest.file()
	if current.view != b.cachedView {
		b.verdictCache, b.cachedView = verify.VerdictCache{}, current.view
	}
	h, findings, failure := snap.computeFindings(current.view, &b.verdictCache)

	last := &b.published
	last.mu.Lock()
	defer last.mu.Unlock()
	if b.ctx.Err() != nil {
		return nil
	}
	// Publishing nothing, or the findings of an older version, would look like a successful check.
	if failure != nil && (h != nil || last.snapshot != nil || b.server.workspace.NeedsCheck(workspace.File{Path: b.path, Err: file.Err})) {
		h, findings = nil, []rule.Finding{{Level: rule.Warning, Message: "This handoff is not checked: " + sanitizeMessage(failure.Error())}}
	}
	isTyping := current.debounced != snap
	if isTyping && last.snapshot != nil && h != nil {
		findings = suppressWhileTyping(findings, file.Doc, last.findings, last.snapshot.text)
	}
	b.sendIfChanged(snap, findings, h != nil)
	if current.view != last.view && h != nil {
		sendSignal(b.server.refreshNeeded)
	}
	last.view = current.view
	if !isTyping {
		b.publishStatus(h, current)
	}
	return failure
}

// sendIfChanged sends findings unless the client already has them. The caller must hold b.published.mu.
func (b *buffer) sendIfChanged(snap *snapshot, findings []rule.Finding, isHandoff bool) {
	switch last := &b.published; {
	case !isHandoff && findings == nil:
		if last.snapshot != nil {
			b.sendDiagnostics(snap, nil)
		}
		last.snapshot, last.findings = nil, nil
	case last.snapshot != snap || !slices.EqualFunc(findings, last.findings, isSameDiagnostic):
		b.sendDiagnostics(snap, findings)
		last.snapshot, last.findings = snap, findings
	}
}

func isSameDiagnostic(a, b rule.Finding) bool {
	return a.Rule == b.Rule && a.Level == b.Level && a.Span == b.Span && a.Message == b.Message && slices.Equal(a.Related, b.Related)
}

func (snap *snapshot) computeFindings(view *workspace.View, cache *verify.VerdictCache) (h *analysis.Handoff, _ []rule.Finding, err error) {
	defer workspace.Recover(&err)
	if err := snap.file().Err; err != nil {
		return nil, nil, err
	}
	in := snap.buildInput(view)
	in.VerdictCache = cache
	if h = analysis.Open(in); h == nil {
		return nil, analysis.CheckSecrets(in), nil
	}
	return h, h.Findings(), nil
}

func (b *buffer) sendDiagnostics(snap *snapshot, findings []rule.Finding) {
	// A document that exceeds a parser limit has one finding, at offset 0.
	lines := document.NewLines("")
	if doc := snap.file().Doc; doc != nil {
		lines = doc.Lines
	}
	diagnostics := make([]protocol.Diagnostic, len(findings))
	for i := range findings {
		diagnostics[i] = b.toDiagnostic(lines, &findings[i])
	}
	version := protocol.NewOptional(snap.version)
	b.server.sendDiagnostics(protocol.PublishDiagnosticsParams{URI: b.uri, Version: version, Diagnostics: diagnostics})
}

func (s *server) sendDiagnostics(params protocol.PublishDiagnosticsParams) {
	s.notifyClient(protocol.MethodTextDocumentPublishDiagnostics, &params)
}

func (b *buffer) clearDiagnostics() {
	b.published.mu.Lock()
	defer b.published.mu.Unlock()
	if b.published.snapshot != nil {
		b.server.sendDiagnostics(protocol.PublishDiagnosticsParams{URI: b.uri, Diagnostics: []protocol.Diagnostic{}})
	}
}

func (b *buffer) toDiagnostic(lines *document.Lines, finding *rule.Finding) protocol.Diagnostic {
	c := &b.server.client
	diagnostic := protocol.Diagnostic{
		Range: c.toRange(lines, finding.Span), Severity: cmp.Or(severities[finding.Level], protocol.DiagnosticSeverityHint),
		Source: protocol.NewOptional(serverName), Message: protocol.String(finding.Message),
	}
	if finding.Rule != "" {
		diagnostic.Code = protocol.String(finding.Rule)
	}
	if !c.supportsRelatedInformation {
		return diagnostic
	}
	for _, span := range finding.Related {
		diagnostic.RelatedInformation = append(diagnostic.RelatedInformation, protocol.DiagnosticRelatedInformation{
			Location: protocol.Location{URI: b.uri, Range: c.toRange(lines, span)}, Message: "Also here",
		})
	}
	return diagnostic
}

var severities = map[rule.Level]protocol.DiagnosticSeverity{
	rule.Error: protocol.DiagnosticSeverityError, rule.Warning: protocol.DiagnosticSeverityWarning,
	rule.Info: protocol.DiagnosticSeverityInformation,
}

// suppressWhileTyping omits the findings on the edited item that are not in published, the findings of previousText.
func suppressWhileTyping(findings []rule.Finding, doc *document.Document, published []rule.Finding, previousText string) []rule.Finding {
	changed := document.FindChangedSpan(previousText, doc.Text)
	// A multi-line change is a paste or an insertion, not incomplete typing.
	if strings.Count(doc.Slice(changed), "\n") > 1 {
		return findings
	}
	item := expandToItem(doc, changed)
	lengthDelta := len(doc.Text) - len(previousText)
	wasPublished := func(finding rule.Finding) bool {
		return slices.ContainsFunc(published, func(old rule.Finding) bool {
			return old.Rule == finding.Rule && (old.Span.Start == finding.Span.Start || old.Span.End+lengthDelta == finding.Span.End ||
				old.Message == finding.Message && old.Span.Touches(document.Span{Start: item.Start, End: item.End - lengthDelta}))
		})
	}
	return slices.DeleteFunc(slices.Clone(findings), func(finding rule.Finding) bool {
		return finding.Span.Touches(item) && !wasPublished(finding)
	})
}

// expandToItem expands span to whole lines, and then to the outermost list item or block that contains them.
func expandToItem(doc *document.Document, span document.Span) document.Span {
	item := document.Span{Start: doc.Line(doc.LineIndex(span.Start)).Start, End: doc.Line(doc.LineIndex(span.End)).End}
	if block := doc.BlockAt(item.Start + len(strings.TrimRight(doc.Slice(item), " \t|"))); block != nil {
		outer := block.RootItem().OuterSpan
		item.Start = min(item.Start, outer.Start)
		item.End = max(item.End, outer.Start+len(strings.TrimRight(doc.Slice(outer), "\r\n")))
	}
	return item
}
