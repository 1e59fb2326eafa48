package lsptest

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"go.lsp.dev/protocol"

	"handoff/analysis/document"
)

// Document is an open document. Each edit updates Text and Version.
type Document struct {
	URI, Text string
	Version   int32

	client *Client
}

// Open sends didOpen for a markdown document.
func (c *Client) Open(uri, text string) *Document {
	c.t.Helper()
	opened := &Document{uri, text, 1, c}
	c.mu.Lock()
	c.documents[uri] = opened
	c.mu.Unlock()
	c.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": uri, "languageId": "markdown", "version": 1, "text": text}})
	return opened
}

// Edit replaces the bytes from start to end with text, as an incremental change if the server supports that.
func (d *Document) Edit(start, end int, text string) {
	d.client.t.Helper()
	if !d.client.isIncremental {
		d.SetText(d.Text[:start] + text + d.Text[end:])
		return
	}
	textRange := protocol.Range{Start: d.Position(start), End: d.Position(end)}
	d.sendChange(d.Text[:start]+text+d.Text[end:], Object{"range": textRange, "text": text})
}

// SetText replaces the whole text.
func (d *Document) SetText(text string) {
	d.client.t.Helper()
	d.sendChange(text, Object{"text": text})
}

func (d *Document) sendChange(result string, change Object) {
	d.Text = result
	d.Version++
	id := Object{"uri": d.URI, "version": d.Version}
	d.client.Notify("textDocument/didChange", Object{"textDocument": id, "contentChanges": []Object{change}})
}

// Save sends didSave without writing the file.
func (d *Document) Save() { d.client.Notify("textDocument/didSave", d.Params()) }

// Close sends didClose.
func (d *Document) Close() {
	d.client.mu.Lock()
	delete(d.client.documents, d.URI)
	d.client.mu.Unlock()
	d.client.Notify("textDocument/didClose", d.Params())
}

// Find returns the offset of substring, and fails the test if it is absent.
func (d *Document) Find(substring string) int {
	d.client.t.Helper()
	offset := strings.Index(d.Text, substring)
	if offset < 0 {
		d.client.t.Fatalf("%q is not in:\n%s", substring, d.Text)
	}
	return offset
}

// Position converts offset without document.Lines, so that it cannot share a bug with the server.
func (d *Document) Position(offset int) protocol.Position {
	before := d.Text[:offset]
	line := strings.Count(before, "\n") + strings.Count(before, "\r") - strings.Count(before, "\r\n")
	last := before[strings.LastIndexAny(before, "\r\n")+1:]
	column := len(last)
	switch d.client.Encoding {
	case document.UTF16:
		column = len(utf16.Encode([]rune(last)))
	case document.UTF32:
		column = utf8.RuneCountInString(last)
	}
	return protocol.Position{Line: uint32(line), Character: uint32(column)}
}

// Slice returns the text in textRange.
func (d *Document) Slice(textRange protocol.Range) string {
	span := d.client.toSpan(d.Text, textRange)
	return d.Text[span.Start:span.End]
}

func (c *Client) toSpan(text string, textRange protocol.Range) document.Span {
	lines := document.NewLines(text)
	offset := func(p protocol.Position) int {
		return lines.Offset(document.Position{Line: int(p.Line), Column: int(p.Character)}, c.Encoding)
	}
	return document.Span{Start: offset(textRange.Start), End: offset(textRange.End)}
}

// Params returns the request parameters for the whole document.
func (d *Document) Params() Object {
	return Object{"textDocument": Object{"uri": d.URI}, "range": protocol.Range{End: d.Position(len(d.Text))}}
}

// ParamsAt returns the request parameters for a cursor at offset.
func (d *Document) ParamsAt(offset int) Object {
	position := d.Position(offset)
	return Object{
		"textDocument": Object{"uri": d.URI}, "position": position,
		"range": protocol.Range{Start: position, End: position}, "context": Object{"diagnostics": []any{}, "triggerKind": 1},
	}
}
