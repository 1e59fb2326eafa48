package compose

import (
	"strings"

	"handoff/analysis/document"
)

// InsertAfter returns the edit that inserts markdown as separate blocks after the line at offset, or on that line if it is blank.
// It never splits a block, a table or front matter.
func InsertAfter(doc *document.Document, offset int, markdown string) document.Edit {
	line := doc.LineIndex(offset)
	for i, block := range doc.Blocks {
		first, last := doc.LineIndex(block.OuterSpan.Start), doc.LineIndex(max(block.OuterSpan.End-1, block.OuterSpan.Start))
		switch {
		case block.Kind == document.FrontMatter:
			// The closing line belongs to no block, and blank lines may come before it.
			first = 0
			isLastEntry := i+1 == len(doc.Blocks) || doc.Blocks[i+1].Kind != document.FrontMatter
			for last++; isLastEntry && last < doc.LineCount() && isBlankLine(doc, last); {
				last++
			}
		case block.Kind == document.Row && block.HeaderRow == nil:
			last++
		case block.Kind == document.Row:
			first--
		}
		if first <= line && line <= last {
			line = last
		}
	}
	line = min(line, doc.LineIndex(len(doc.Text)))
	edit := document.Edit{Span: doc.Line(line), Text: markdown}
	if !isBlankLine(doc, line) {
		edit = document.Edit{Span: document.EmptySpan(edit.End), Text: "\n\n" + markdown}
	} else if !isBlankLine(doc, line-1) {
		edit.Text = "\n" + markdown
	}
	if edit.End == len(doc.Text) || !isBlankLine(doc, line+1) {
		edit.Text += "\n"
	}
	return edit
}

func isBlankLine(doc *document.Document, line int) bool {
	return line < 0 || line >= doc.LineCount() || strings.TrimSpace(doc.Slice(doc.Line(line))) == ""
}

// getIndentation returns the prefix of a continuation line in the list item or block quote at offset.
func getIndentation(doc *document.Document, offset int) string {
	before := strings.TrimPrefix(doc.Text[doc.Line(doc.LineIndex(offset)).Start:offset], "\ufeff")
	before, _, _ = strings.Cut(before, "[")
	return strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, before)
}

// indentLines prefixes each line of text but the first with indentation. A blank line gets no trailing space.
func indentLines(text, indentation string) string {
	text = strings.ReplaceAll(text, "\n", "\n"+indentation)
	return strings.ReplaceAll(text, "\n"+indentation+"\n", "\n"+strings.TrimRight(indentation, " \t")+"\n")
}
