package analysis

import (
	"slices"

	"handoff/analysis/claim/verify"
	"handoff/analysis/document"
	"handoff/analysis/rule"
)

// Link is a document link from the id at Span to a URL or a file.
type Link struct {
	Span document.Span
	verify.Link
}

// Links returns the link of each claim that has one.
func (h *Handoff) Links() (links []Link) {
	for i := range h.getVerdicts() {
		if link := h.verifier.FindLink(&h.verified[i]); link != (verify.Link{}) {
			links = append(links, Link{h.verified[i].Span, link})
		}
	}
	return links
}

// Definition returns the link to the file that is cited at offset, with the current number of the cited line.
func (h *Handoff) Definition(offset int) (Link, bool) {
	if c := h.verifyClaimAt(offset); c != nil {
		link := h.verifier.FindLink(c)
		return Link{c.Span, link}, link.Path != ""
	}
	return Link{}, false
}

// Symbol is a node of the document outline.
type Symbol struct {
	Name           string
	Span, NameSpan document.Span
	Children       []Symbol
}

// Symbols returns the outline: the headings, and the sections that start with another kind of block.
func (h *Handoff) Symbols() []Symbol {
	const labelLevel = 7
	type entry struct {
		name         document.Span
		start, level int
	}
	var entries []entry
	for _, block := range h.in.Doc.Blocks {
		if block.Kind == document.Heading && block.Start < block.End {
			entries = append(entries, entry{block.Span, block.OuterSpan.Start, block.Level})
		}
	}
	for _, part := range h.note.Parts {
		if !part.IsNested && part.StartBlock.Kind != document.Heading {
			entries = append(entries, entry{part.Name, part.Start, labelLevel})
		}
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.start - b.start })

	var buildChildren func(level int) []Symbol
	buildChildren = func(level int) (symbols []Symbol) {
		for len(entries) > 0 && entries[0].level > level {
			next := entries[0]
			entries = entries[1:]
			span := document.Span{Start: next.start, End: len(h.in.Doc.Text)}
			symbol := Symbol{rule.SanitizeLine(h.note.Excerpt(next.name)), span, next.name, buildChildren(next.level)}
			if len(entries) > 0 {
				symbol.Span.End = max(entries[0].start, next.name.End)
			}
			symbols = append(symbols, symbol)
		}
		return symbols
	}
	return buildChildren(0)
}
