package lsp

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"go.lsp.dev/protocol"

	"handoff/analysis"
	"handoff/analysis/workspace"
)

// triggerCharacters start a heading, an item, a row, a reference or a path. Without them VS Code never suggests in markdown.
const triggerCharacters = "#-|`/"

var completionKinds = map[analysis.CompletionKind]protocol.CompletionItemKind{
	analysis.Snippet: protocol.CompletionItemKindSnippet, analysis.Reference: protocol.CompletionItemKindReference,
	analysis.File: protocol.CompletionItemKindFile,
}

func (s *server) handleCompletion(ctx context.Context, snap *snapshot, params *documentParams) (*protocol.CompletionList, error) {
	// Most markdown files start with "#", so a trigger character opens the list only in a handoff.
	if params.Context.TriggerCharacter != "" && !s.workspace.IsHandoff(snap.file()) {
		return nil, nil
	}
	lines := snap.file().Doc.Lines
	offset := s.client.toOffset(lines, params.Position)
	policy := workspace.Policy{
		MaxLocalAge: workspace.UseCacheTTL, MaxRemoteAge: workspace.UseCacheTTL, Timeout: 3 * time.Second, RemoteTimeout: 500 * time.Millisecond,
	}
	complete := func(in analysis.Input) ([]analysis.Completion, error) { return analysis.Complete(in, offset), nil }
	completions, err := workspace.EvaluateAndWatch(ctx, snap.buffer.subscription, snap.file(), policy, complete)
	if err != nil || len(completions) == 0 {
		return nil, err
	}
	list := &protocol.CompletionList{Items: make([]protocol.CompletionItem, len(completions))}
	for i, completion := range completions {
		edit := &protocol.TextEdit{Range: s.client.toRange(lines, completion.Replace), NewText: completion.Text.Plain}
		item := protocol.CompletionItem{
			Label: completion.Label, Kind: cmp.Or(completionKinds[completion.Kind], protocol.CompletionItemKindValue), TextEdit: edit,
			Detail: toOptional(completion.Detail), FilterText: toOptional(completion.Filter), SortText: toOptional(fmt.Sprintf("%05d", i)),
			InsertTextFormat: protocol.InsertTextFormatPlainText, InsertTextMode: protocol.InsertTextModeAsIs,
		}
		if s.client.supportsSnippets && completion.Text.Snippet != "" {
			edit.NewText, item.InsertTextFormat = completion.Text.Snippet, protocol.InsertTextFormatSnippet
		}
		edit.NewText = strings.ReplaceAll(edit.NewText, "\n", lines.Newline())
		// Path and id completions depend on the typed prefix.
		list.IsIncomplete = list.IsIncomplete || completion.Kind != analysis.Snippet
		list.Items[i] = item
	}
	return list, nil
}

func toOptional(text string) (value protocol.Optional[string]) {
	if text != "" {
		value.Set(text)
	}
	return value
}
