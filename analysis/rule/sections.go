package rule

import (
	"slices"
	"strings"
	"unicode"

	"handoff/analysis/contract"
	"handoff/analysis/document"
)

// listTopLevelParts returns the parts that are not nested in another part or in a measured block.
func (p *Pass) listTopLevelParts() contract.Binding {
	return slices.DeleteFunc(slices.Clone(p.Parts), func(part *contract.Part) bool {
		return part.IsNested || p.hasState(part.StartBlock, stateMeasured)
	})
}

// findSectionIndex returns the index of section in its contract.
func (p *Pass) findSectionIndex(section *contract.Section) int {
	return slices.IndexFunc(p.Recognition.Contract.Sections, func(other contract.Section) bool { return other.Name == section.Name })
}

// findPartSpan returns the span of part, including the ignore comments before it and excluding those at its end.
func (p *Pass) findPartSpan(part *contract.Part) document.Span {
	span, blocks := part.Span, p.Doc.Blocks
	for index := part.StartBlock.Index - 1; index >= 0 && isDirective(blocks[index]) && part.StartBlock != p.Doc.Title(); index-- {
		span.Start = blocks[index].Start
	}
	for i := part.StartBlock.Index + len(part.Body); i > part.StartBlock.Index && isDirective(blocks[i]) && span.End == blocks[i].End; i-- {
		span.End = blocks[i-1].OuterSpan.End
	}
	return span
}

// findNameSpan returns the span of the name of part, without its number, markup and trailing remarks.
func (p *Pass) findNameSpan(part *contract.Part) document.Span {
	name := p.Doc.Slice(part.Name)
	start := max(strings.IndexFunc(name, unicode.IsLetter), 0)
	name = name[start:]
	for _, separator := range []string{" (", " — ", " – ", " - ", ":", "<!--"} {
		name, _, _ = strings.Cut(name, separator)
	}
	name = strings.TrimRightFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return document.Span{Start: start, End: start + len(name)}.Shift(part.Name.Start)
}

func formatTagName(section *contract.Section) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(section.Name), func(r rune) bool { return !unicode.IsLetter(r) }), "_")
}

func indentLines(text, indent string) string {
	return strings.ReplaceAll(indent+strings.ReplaceAll(text, "\n", "\n"+indent), "\n"+indent+"\n", "\n\n")
}

// computeChildIndent returns the indentation of the blocks that are nested in block.
func computeChildIndent(block *document.Block) string {
	if block.Kind != document.Item {
		return ""
	}
	return strings.Repeat(" ", block.Marker.End-block.Marker.Start+1)
}

// prependToPart returns the edit that inserts markdown at the start of the body of part.
func (p *Pass) prependToPart(part *contract.Part, markdown string) document.Edit {
	startBlock := part.StartBlock
	if startBlock.Kind == document.Item {
		return insertText(startBlock.End, "\n"+indentLines(markdown, computeChildIndent(startBlock)))
	}
	end := p.findLine(startBlock.OuterSpan.End).End
	if next := p.Doc.Line(p.Doc.LineIndex(end) + 1); strings.TrimSpace(p.Doc.Slice(next)) != "" {
		markdown += "\n"
	}
	return insertText(end, "\n\n"+markdown)
}
