package lsp

import (
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"handoff/analysis/document"
)

// client holds the editor's capabilities.
type client struct {
	encoding     document.Encoding
	encodingName string

	supportsSnippets, supportsMarkdown, supportsRelatedInformation, supportsSymbolTree bool
	supportsActionLiterals, supportsEditResolve                                        bool
	supportsDocumentChanges, supportsCreate, supportsRename                            bool
	supportsShowDocument                                                               bool
	supportsHintRefresh, supportsLensRefresh                                           bool
	supportsProgress, supportsConfiguration, supportsStatus                            bool
}

// newClient reads capabilities as untyped JSON, so that a malformed one counts as absent and does not affect the others.
func newClient(capabilities map[string]any) client {
	lookup := func(path string) (value any) {
		value = capabilities
		for key := range strings.SplitSeq(path, ".") {
			object, _ := value.(map[string]any)
			value = object[key]
		}
		return value
	}
	isTrue := func(path string) bool { return lookup(path) == true }
	contains := func(path, item string) bool {
		list, _ := lookup(path).([]any)
		return slices.Contains(list, any(item))
	}
	c := client{
		encodingName:               string(protocol.PositionEncodingKindUTF16),
		supportsSnippets:           isTrue("textDocument.completion.completionItem.snippetSupport"),
		supportsMarkdown:           contains("textDocument.hover.contentFormat", "markdown"),
		supportsRelatedInformation: isTrue("textDocument.publishDiagnostics.relatedInformation"),
		supportsSymbolTree:         isTrue("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport"),
		supportsActionLiterals:     lookup("textDocument.codeAction.codeActionLiteralSupport") != nil,
		supportsEditResolve: isTrue("textDocument.codeAction.dataSupport") &&
			contains("textDocument.codeAction.resolveSupport.properties", "edit"),
		supportsCreate:        contains("workspace.workspaceEdit.resourceOperations", "create"),
		supportsRename:        contains("workspace.workspaceEdit.resourceOperations", "rename"),
		supportsHintRefresh:   isTrue("workspace.inlayHint.refreshSupport"),
		supportsLensRefresh:   isTrue("workspace.codeLens.refreshSupport"),
		supportsShowDocument:  isTrue("window.showDocument.support"),
		supportsProgress:      isTrue("window.workDoneProgress"),
		supportsConfiguration: isTrue("workspace.configuration"),
	}
	// Neovim supports documentChanges without advertising it, and the resource operations that it advertises require them.
	c.supportsDocumentChanges = isTrue("workspace.workspaceEdit.documentChanges") || c.supportsCreate
	encodingNames, _ := lookup("general.positionEncodings").([]any)
	encodings := map[string]document.Encoding{"utf-8": document.UTF8, "utf-16": document.UTF16, "utf-32": document.UTF32}
	for _, item := range slices.Backward(encodingNames) {
		name, _ := item.(string)
		if encoding, ok := encodings[name]; ok {
			c.encoding, c.encodingName = encoding, name
		}
	}
	return c
}

func (c *client) toPosition(lines *document.Lines, offset int) protocol.Position {
	position := lines.Position(offset, c.encoding)
	return protocol.Position{Line: uint32(position.Line), Character: uint32(position.Column)}
}

func (c *client) toRange(lines *document.Lines, span document.Span) protocol.Range {
	return protocol.Range{Start: c.toPosition(lines, span.Start), End: c.toPosition(lines, span.End)}
}

func (c *client) toOffset(lines *document.Lines, position protocol.Position) int {
	return lines.Offset(document.Position{Line: int(position.Line), Column: int(position.Character)}, c.encoding)
}

func (c *client) toSpan(lines *document.Lines, textRange protocol.Range) document.Span {
	start, end := c.toOffset(lines, textRange.Start), c.toOffset(lines, textRange.End)
	return document.Span{Start: min(start, end), End: max(start, end)}
}
