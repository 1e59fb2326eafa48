package rule

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/snippets"
)

var _ = register(Rule{Name: "next-action-not-literal", Level: Error, Check: checkNextActionNotLiteral}, Doc{
	Summary:   "The next action, or the resumption command, is not in a code block.",
	Rationale: "The successor should be able to copy it unchanged.",
	Contract:  "compact",
	Bad:       "## Resumption command\n\n`make test`",
	Good:      "## Resumption command\n\n```sh\nmake test\n```",
	Fix: "Puts it in a code block (safe), if it is the only block, or the only one that is entirely code or a quotation. Text with " +
		"a comment, checkbox, strike-through, emphasis, link or emoji gets no fix.",
})

func checkNextActionNotLiteral(p *Pass) {
	for _, part := range p.Parts {
		if part.Section == nil || !part.Section.RequiresCodeBlock || p.findFilledPart(part.Role) == nil ||
			slices.ContainsFunc(part.Body, isCode) {
			continue
		}
		blocks := listNonEmptyBlocks(part, -1)
		if len(blocks) > 1 {
			blocks = slices.DeleteFunc(blocks, func(block *document.Block) bool {
				_, isCodeSpan := findWholeCodeSpan(part, block)
				return !isCodeSpan && !block.IsQuoted
			})
		}
		const message = "The text to send or run under %q is not in a code block; put it in one so that it can be copied"
		if len(blocks) != 1 || blocks[0].Kind == document.Row || !p.isAuthored(blocks[0]) ||
			blocks[0].Parent != nil && blocks[0].Parent != part.StartBlock {
			p.Report(part.Name, message, part.Section.Name)
			continue
		}
		finding := p.Report(p.findItemSpan(&item{Block: blocks[0], part: part}), message, part.Section.Name)
		if edit, ok := p.fenceBlock(part, blocks[0]); ok {
			finding.AddFixes(p.newSafeFix("Put it in a code block", blocks[0], func() []document.Edit { return []document.Edit{edit} }))
		}
	}
}

// findWholeCodeSpan returns the code span that contains all content tokens of block, if there is one.
func findWholeCodeSpan(part *contract.Part, block *document.Block) (document.CodeSpan, bool) {
	text := block.Tokenized()
	span, ok := text.CodeSpanAt(findFirstToken(part, block))
	return span, ok && span.Last == len(text.Tokens)-1
}

// inlineMarkup matches what would turn into literal text in a code block, and symbols such as ❌ that may cancel the text.
var inlineMarkup = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[*\[\\\p{So}]|~.*~|<[!/\pL]|\b_|_\b|&#?\w+;|\B:\w+:\B`)
})

// extractLiteralLines returns the text of block from offset start as the lines of a code block,
// or nil if that would drop a mark or change its effect.
func (p *Pass) extractLiteralLines(part *contract.Part, block *document.Block, start int) []string {
	text := p.Doc.Text[start:block.End]
	code, isCodeSpan := findWholeCodeSpan(part, block)
	if isCodeSpan {
		if code.OuterSpan.Shift(block.Start) != (document.Span{Start: start, End: block.End}) {
			return nil
		}
		text = p.Doc.Slice(code.Shift(block.Start))
	}
	lines := strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
	for i, line := range lines {
		if block.IsQuoted && i > 0 {
			line = strings.TrimLeft(line, "> \t")
		}
		if lines[i] = strings.TrimSpace(line); snippets.EscapeLine(lines[i]) != lines[i] {
			return nil
		}
	}
	if isCodeSpan {
		return []string{strings.Join(lines, " ")}
	}
	masked := []byte(text)
	for _, span := range block.Tokenized().CodeSpans {
		if offset := block.Start + span.OuterSpan.Start - start; offset >= 0 {
			clear(masked[offset : offset+span.OuterSpan.End-span.OuterSpan.Start])
		}
	}
	if inlineMarkup().Match(masked) {
		return nil
	}
	return lines
}

// fenceBlock returns the edit that turns block into a code block, or false if more than its bullet would be lost.
func (p *Pass) fenceBlock(part *contract.Part, block *document.Block) (document.Edit, bool) {
	start, replaced := block.Start, document.Span{Start: p.findLine(block.Start).Start, End: block.End}
	separator := ""
	if block == part.StartBlock {
		start, separator = part.Value.Start, "\n"
		replaced.Start = len(strings.TrimRight(p.Doc.Text[:start], " \t\r\n"))
	}
	lines := p.extractLiteralLines(part, block, start)
	hasOtherPrefix := strings.Trim(p.Doc.Text[replaced.Start:start], " \t\r\n>-*+•") != ""
	isCancelled := block.IsChecked || strings.Contains(p.Doc.Text[block.Start:start], "~")
	if lines == nil || hasOtherPrefix || isCancelled || block.OuterSpan.End > block.End || block == part.StartBlock && block.IsQuoted {
		return document.Edit{}, false
	}
	indent := computeChildIndent(part.StartBlock) + strings.Repeat("> ", strings.Count(p.Doc.Text[replaced.Start:start], ">"))
	return replaceSpan(replaced, separator+indentLines(snippets.FormatFence("text", lines...), indent)), true
}
