package lsptest

import (
	"encoding/json"
	"slices"

	"go.lsp.dev/protocol"
)

// Diagnostic is one finding.
type Diagnostic struct {
	Range                 protocol.Range
	Severity              int
	Code, Source, Message string
	RelatedInformation    []protocol.DiagnosticRelatedInformation
}

// PublishedDiagnostics is the payload of textDocument/publishDiagnostics.
type PublishedDiagnostics struct {
	URI         string
	Version     int32
	Diagnostics []Diagnostic
}

// HasRule reports whether any diagnostic has the code rule.
func (p PublishedDiagnostics) HasRule(rule string) bool {
	return slices.ContainsFunc(p.Diagnostics, func(d Diagnostic) bool { return d.Code == rule })
}

func (m Message) decodeDiagnostics(uri string) (p PublishedDiagnostics, ok bool) {
	ok = m.Method == "textDocument/publishDiagnostics" && json.Unmarshal(m.Params, &p) == nil && p.URI == uri
	return p, ok
}

// History returns all diagnostics published for uri, in order.
func (c *Client) History(uri string) (history []PublishedDiagnostics) {
	for _, message := range c.Messages() {
		if p, ok := message.decodeDiagnostics(uri); ok {
			history = append(history, p)
		}
	}
	return history
}

// WaitForDiagnostics waits until the latest diagnostics for uri satisfy predicate.
func (c *Client) WaitForDiagnostics(uri string, predicate func(PublishedDiagnostics) bool) (latest PublishedDiagnostics) {
	c.t.Helper()
	c.WaitForMessage("diagnostics for "+uri, func(messages []Message) bool {
		for _, message := range slices.Backward(messages) {
			if p, ok := message.decodeDiagnostics(uri); ok {
				latest = p
				return predicate(p)
			}
		}
		return false
	})
	return latest
}

// Diagnostics waits for the diagnostics of the current version.
func (d *Document) Diagnostics() PublishedDiagnostics {
	d.client.t.Helper()
	return d.WaitUntil(func(PublishedDiagnostics) bool { return true })
}

// WaitUntil waits until the diagnostics of the current version satisfy predicate.
func (d *Document) WaitUntil(predicate func(PublishedDiagnostics) bool) PublishedDiagnostics {
	d.client.t.Helper()
	return d.client.WaitForDiagnostics(d.URI, func(p PublishedDiagnostics) bool { return p.Version == d.Version && predicate(p) })
}

// WaitForRule waits until HasRule(rule) equals present for the current version.
func (d *Document) WaitForRule(rule string, present bool) PublishedDiagnostics {
	d.client.t.Helper()
	return d.WaitUntil(func(p PublishedDiagnostics) bool { return p.HasRule(rule) == present })
}
