package rule

import (
	"iter"
	"slices"
	"strings"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/snippets"
)

var _ = register(Rule{Name: "placeholder-left", Level: Warning, Scope: AllHandoffs, Check: checkPlaceholderLeft}, Doc{
	Summary:    "A skeleton hint, a `[TODO: …]`, or a placeholder from the contract's original template was not filled in.",
	Rationale:  "It looks like content, but has no information for the successor.",
	Bad:        "- Blockers: [TODO: what stands in the way, or none]",
	Good:       "- Blockers: the script still prints `[TODO: name]` in its banner",
	Fix:        "Clears the hint or deletes its item.",
	Exceptions: "In code or quotes, only the contract's own hints count. The other wording rules skip a block until it is filled in.",
})

func checkPlaceholderLeft(p *Pass) {
	for _, block := range p.Doc.Blocks {
		if p.blockStates[block.Index] != stateUnfilled {
			continue
		}
		for _, hint := range p.findHints(block) {
			span := hint.Shift(block.Start)
			finding := p.Report(span, "%s was not filled in; replace the placeholder, or remove it", p.quoteSpan(span))
			if code, ok := block.Tokenized().CodeSpanAt(block.Tokenized().TokenAfter(hint.Start)); ok && code.Span == hint {
				span = code.OuterSpan.Shift(block.Start)
			}
			finding.AddFixes(p.NewFix("Clear the hint", replaceSpan(span, "")))
			isLeaf := block.Kind == document.Item && block.OuterSpan.End == block.End || block.HeaderRow != nil
			if isLeaf && p.Doc.LineIndex(block.OuterSpan.Start) == p.Doc.LineIndex(block.End) {
				finding.AddFixes(p.NewFix("Delete the line", replaceSpan(p.Doc.WholeLines(block.OuterSpan), "")))
			}
		}
	}
}

type hintKey struct {
	definition  *contract.Contract
	isCodeBlock bool
}

func (p *Pass) findHints(block *document.Block) []document.Span {
	return hintsMemo.Get(block, hintKey{p.Recognition.Contract, block.Kind == document.Code})
}

var hintsMemo = document.NewMemo(func(text *document.TokenizedText, key hintKey) (hints []document.Span) {
	for span := range findOccurrences(text.Text, snippets.HintPrefix) {
		if len(hints) > 0 && span.Start < hints[len(hints)-1].End {
			continue
		}
		const maxHintLength = 1000
		length := strings.IndexByte(text.Text[span.End:min(span.End+maxHintLength, len(text.Text))], ']')
		span.End += length + 1
		if length >= 0 && !isLinkOrComment(text, span) &&
			(!key.isCodeBlock && !isQuotedSpan(text, span) || hasHint(key.definition, text.Text[span.Start:span.End])) {
			hints = append(hints, span)
		}
	}
	for _, hint := range key.definition.Hints {
		for span := range findOccurrences(text.Text, hint) {
			if !isLinkOrComment(text, span) {
				hints = append(hints, span)
			}
		}
	}
	slices.SortFunc(hints, func(a, b document.Span) int { return a.Start - b.Start })
	return slices.CompactFunc(hints, func(a, b document.Span) bool { return a.Start < b.End && b.Start < a.End })
})

func findOccurrences(text, substring string) iter.Seq[document.Span] {
	return func(yield func(document.Span) bool) {
		for offset := 0; substring != ""; {
			index := strings.Index(text[offset:], substring)
			offset += index + len(substring)
			if index < 0 || !yield(document.Span{Start: offset - len(substring), End: offset}) {
				return
			}
		}
	}
}

func isLinkOrComment(text *document.TokenizedText, span document.Span) bool {
	index, _ := slices.BinarySearchFunc(text.Comments, span.Start, func(comment document.Span, offset int) int { return comment.End - offset })
	return strings.HasPrefix(text.Text[span.End-1:], "](") || index < len(text.Comments) && text.Comments[index].Contains(span)
}

// isQuotedSpan reports whether span starts in code, in quotes or in struck-through text.
func isQuotedSpan(text *document.TokenizedText, span document.Span) bool {
	index := text.TokenAfter(span.Start)
	return index < len(text.Tokens) && !isPlainToken(&text.Tokens[index])
}

func isPlainToken(token *document.Token) bool {
	return token.CodeSpanID == 0 && !token.IsQuoted && !token.IsStruck
}

func hasHint(definition *contract.Contract, hint string) bool {
	return strings.Contains(definition.Title+definition.Preamble, hint) ||
		slices.ContainsFunc(definition.Sections, func(section contract.Section) bool { return strings.Contains(section.Body, hint) }) ||
		slices.ContainsFunc(definition.ItemTemplates, func(item contract.ItemTemplate) bool { return strings.Contains(item.Body, hint) })
}
