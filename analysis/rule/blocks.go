package rule

import (
	"slices"
	"strings"

	"handoff/analysis/contract"
	"handoff/analysis/document"
)

// blockState is the set of reasons why the wording rules skip a block. It is zero for current text that the author wrote.
type blockState uint8

const (
	stateUnfilled blockState = 1 << iota
	stateMeasured
	statePast
	// stateMarkup marks an HTML comment or tag.
	stateMarkup
)

func (p *Pass) classifyBlocks() {
	p.blockStates, p.authoredBlocks = make([]blockState, len(p.Doc.Blocks)), make([]*document.Block, 0, len(p.Doc.Blocks))
	for i, block := range p.Doc.Blocks {
		state := &p.blockStates[i]
		switch {
		case block.Kind == document.Comment || block.Kind == document.Tag:
			*state = stateMarkup
		case p.MeasuredBlockAt(block.Start) != nil:
			*state = stateMeasured
		case len(p.findHints(block)) > 0:
			*state = stateUnfilled
		}
		if p.IsPast(block.Start) {
			*state |= statePast
		}
		if *state == 0 {
			p.authoredBlocks = append(p.authoredBlocks, block)
		}
	}
}

func (p *Pass) hasState(block *document.Block, state blockState) bool {
	return p.blockStates[block.Index]&state != 0
}

func (p *Pass) isAuthored(block *document.Block) bool { return p.blockStates[block.Index] == 0 }

func (p *Pass) isUnfilled(block *document.Block) bool { return p.hasState(block, stateUnfilled) }

// findTitleSpan returns the span for a finding about the whole handoff: the title, or else the first visible line.
func (p *Pass) findTitleSpan() document.Span {
	if title := p.Doc.Title(); title != nil && title.End > title.Start {
		return title.Span
	}
	if index := slices.IndexFunc(p.Doc.Blocks, isVisible); index >= 0 {
		return p.findFirstLine(p.Doc.Blocks[index])
	}
	return p.Doc.Line(0)
}

func (p *Pass) findLine(offset int) document.Span { return p.Doc.Line(p.Doc.LineIndex(offset)) }

func (p *Pass) findFirstLine(block *document.Block) document.Span {
	return document.Span{Start: block.Start, End: min(block.End, p.findLine(block.Start).End)}
}

// quoteSpan formats the text at span for a message: redacted, truncated and in quotes.
func (p *Pass) quoteSpan(span document.Span) string {
	const maxLength = 80
	text := p.Excerpt(span)
	if strings.ContainsAny(text, "\r\n") {
		text = strings.Join(strings.Fields(text), " ")
	}
	if len(text) > maxLength {
		// Redact before truncating, because a truncated secret would not be detected.
		runes := []rune(SanitizeLine(text))
		if text = string(runes); len(runes) > maxLength {
			text = string(runes[:maxLength]) + "…"
		}
	}
	return `"` + text + `"`
}

// insertAtTop returns the edit that inserts line above the title of doc, after any front matter.
func insertAtTop(doc *document.Document, line string) document.Edit {
	offset := len(doc.Text) - len(strings.TrimPrefix(doc.Text, "\ufeff"))
	for _, block := range doc.Blocks {
		if block.Kind != document.FrontMatter {
			break
		}
		offset = doc.Line(doc.LineIndex(block.Start) + 2).Start
	}
	if offset == len(doc.Text) && offset > 0 && !strings.HasSuffix(doc.Text, "\n") {
		line = "\n" + line
	}
	return insertText(offset, line+"\n\n")
}

// findFirstToken returns the index of the first content token of block, skipping the section label if block starts part.
func findFirstToken(part *contract.Part, block *document.Block) int {
	if block != part.StartBlock {
		return 0
	}
	return block.Tokenized().TokenAfter(part.Value.Start - block.Start)
}

// hasContent reports whether block, which is in part, has text and is not a heading, comment, tag or table header.
func hasContent(part *contract.Part, block *document.Block) bool {
	isStructural := block.Kind == document.Heading || block.Kind == document.Comment || block.Kind == document.Tag || isHeaderRow(block)
	return !isStructural && findFirstToken(part, block) < len(block.Tokenized().Tokens)
}

func isHeaderRow(block *document.Block) bool {
	return block.Kind == document.Row && block.HeaderRow == nil
}

// listNonEmptyBlocks returns the first maxCount blocks of part that have content, or all of them if maxCount is negative.
func listNonEmptyBlocks(part *contract.Part, maxCount int) []*document.Block {
	var blocks []*document.Block
	for _, block := range part.Content() {
		if len(blocks) == maxCount {
			break
		}
		if hasContent(part, block) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

// isBlank reports whether the file has only comments, front matter and a title.
func (p *Pass) isBlank() bool {
	return !slices.ContainsFunc(p.Doc.Blocks, func(block *document.Block) bool { return isVisible(block) && block != p.Doc.Title() })
}

func isVisible(block *document.Block) bool {
	return block.Kind != document.Comment && block.Kind != document.FrontMatter
}
