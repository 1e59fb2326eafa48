package rule

import (
	"slices"
	"strings"

	"handoff/analysis/document"
)

const ignoreDirective = "handoff-ignore"

// ignoredSpans maps a rule name to the sorted spans in which ignore comments suppress it.
type ignoredSpans map[string][]document.Span

func (p *Pass) parseIgnoreComments() ignoredSpans {
	ignored := ignoredSpans{}
	// next is the index of the first non-comment block that contains or follows comment.
	next := 0
	for comment, text := range p.Doc.Comments(ignoreDirective) {
		for next < len(p.Doc.Blocks) && (p.Doc.Blocks[next].End < comment.End || p.Doc.Blocks[next].Kind == document.Comment) {
			next++
		}
		if next == len(p.Doc.Blocks) && !p.isBlank() {
			ignored.addDirective(text, document.Span{Start: comment.Start, End: len(p.Doc.Text)})
		} else {
			ignored.addDirective(text, p.findIgnoredSpan(comment, next))
		}
	}
	return ignored
}

// parseIgnoredNames returns the rule names in the text of a directive. A colon or a dash ends the list and starts a reason.
func parseIgnoredNames(text string) []string {
	text = strings.TrimPrefix(text, ":")
	for _, mark := range []string{":", " -", "—"} {
		text, _, _ = strings.Cut(text, mark)
	}
	return strings.Fields(strings.ReplaceAll(text, ",", " "))
}

func (i ignoredSpans) addDirective(text string, span document.Span) {
	for _, name := range parseIgnoredNames(strings.ToLower(text)) {
		if spans := i[name]; len(spans) == 0 || !spans[len(spans)-1].Contains(span) {
			i[name] = append(spans, span)
		}
	}
}

// findIgnoredSpan returns the span that comment applies to. next is the index of the block that contains or follows it.
func (p *Pass) findIgnoredSpan(comment document.Span, next int) document.Span {
	wholeFile := document.Span{End: len(p.Doc.Text)}
	if next == len(p.Doc.Blocks) {
		return wholeFile
	}
	block := p.Doc.Blocks[next]
	title, isStandalone := p.Doc.Title(), comment.End <= block.Start
	if isStandalone && (title != nil && comment.End <= title.Start || title == nil && block.Start == p.findTitleSpan().Start) {
		return wholeFile
	}
	if measured := p.MeasuredBlockAt(block.Start); measured != nil && comment.End <= measured.Start {
		return measured.Span
	}
	return document.Span{Start: min(comment.Start, block.OuterSpan.Start), End: block.End}
}

// isIgnored reports whether the rule name is ignored at the start of span.
func (i ignoredSpans) isIgnored(name string, span document.Span) bool {
	spans := i[name]
	index, _ := slices.BinarySearchFunc(spans, span.Start, func(ignored document.Span, offset int) int { return ignored.End - offset })
	return index < len(spans) && spans[index].Start <= span.Start
}

// newIgnoreFix returns the fix that inserts an ignore comment for finding. It is the last fix of every finding.
func (p *Pass) newIgnoreFix(finding *Finding) Fix {
	name, offset := finding.Rule, finding.Span.Start
	scope := " here"
	if offset <= p.findTitleSpan().Start && p.Doc.Title() != nil {
		scope = " in this file"
	}
	return p.newLazyFix("Ignore "+name+scope, func() document.Edit {
		return p.insertDirective(offset, "<!-- "+ignoreDirective+" "+name+" -->")
	})
}

// insertDirective returns the edit that inserts comment for offset without changing a list, table, section name or measured block.
func (p *Pass) insertDirective(offset int, comment string) document.Edit {
	insertAbove := func(start int) document.Edit {
		indent := p.Doc.Text[p.findLine(start).Start:start]
		return insertText(start, comment+"\n"+strings.Map(func(r rune) rune {
			if r == '>' || r == '\t' {
				return r
			}
			return ' '
		}, indent))
	}
	if block := p.MeasuredBlockAt(offset); block != nil {
		return insertAbove(block.Start)
	}
	blocks := p.Doc.Blocks
	index := slices.IndexFunc(blocks, func(block *document.Block) bool { return block.End >= offset })
	if index < 0 || blocks[index].Kind == document.FrontMatter || blocks[index] == p.Doc.Title() {
		return insertAtTop(p.Doc, comment)
	}
	switch block := blocks[index]; {
	case block.Kind == document.Row && len(block.Cells) > 0:
		return insertText(block.Cells[0].End, " "+comment)
	case block.Kind == document.Paragraph || block.Kind == document.Item:
		return insertText(block.End, " "+comment)
	case block.Kind == document.Code && block.OuterSpan == block.Span:
		// A comment with the indentation of an indented code block would become part of the code.
		return insertText(p.findLine(block.Start).Start, comment+"\n")
	default:
		return insertAbove(block.OuterSpan.Start)
	}
}

// isDirective reports whether block is an ignore comment on its own line, which applies to the next block.
func isDirective(block *document.Block) bool {
	return block.Kind == document.Comment && strings.HasPrefix(strings.TrimLeft(block.Text(), "<!- "), ignoreDirective)
}
