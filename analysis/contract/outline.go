package contract

import (
	"strings"

	"handoff/analysis/document"
)

// sectionSyntax is the markup that starts a section, in descending order of confidence.
type sectionSyntax uint8

const (
	headingSyntax sectionSyntax = iota
	labelSyntax
	listItemSyntax
)

// sectionStyle is the syntax of a section and its heading level, which is 0 for any other block.
type sectionStyle struct {
	syntax sectionSyntax
	level  int
}

// Candidate is a block that could start a section.
type Candidate struct {
	Block *document.Block
	// Name is the span of the heading text, tag name or label.
	Name document.Span
	nameAnalysis
	style sectionStyle
	// valueOffset is the start of the text after a label, or Block.End.
	valueOffset int
}

type nameAnalysis struct {
	normalizedName string
	// Role is the result of InferRole for the name.
	Role Role
}

var nameAnalysisMemo = document.NewMemo(func(text *document.TokenizedText, span document.Span) nameAnalysis {
	name := text.Text[span.Start:span.End]
	if len(name) < len(text.Text) {
		text = document.Tokenize(name)
	}
	return nameAnalysis{normalizeName(name), InferRole(text)}
})

// Outline is the contract-independent section structure of Doc.
type Outline struct {
	Doc        *document.Document
	Candidates []Candidate
	// PastSpans holds the spans of historical text, which contain no Candidates.
	PastSpans []document.Span
}

// NewOutline returns the outline of doc.
func NewOutline(doc *document.Document) *Outline {
	outline := &Outline{Doc: doc, PastSpans: findPastSpans(doc)}
	pastSpans := outline.PastSpans
	for _, block := range doc.Blocks {
		for len(pastSpans) > 0 && pastSpans[0].End <= block.Start {
			pastSpans = pastSpans[1:]
		}
		if candidate, ok := newCandidate(block); ok && (len(pastSpans) == 0 || block.Start < pastSpans[0].Start) {
			candidate.nameAnalysis = nameAnalysisMemo.Get(block, candidate.Name.Shift(-block.Start))
			outline.Candidates = append(outline.Candidates, candidate)
		}
	}
	return outline
}

func newCandidate(block *document.Block) (Candidate, bool) {
	candidate := Candidate{Block: block, Name: block.Span, style: sectionStyle{headingSyntax, block.Level}, valueOffset: block.End}
	switch block.Kind {
	case document.Heading:
		return candidate, !block.IsQuoted
	case document.Tag:
		candidate.Name = document.Span{Start: block.Start + 1, End: block.End - 1}
		return candidate, !strings.HasPrefix(block.Text(), "</")
	case document.Paragraph:
		candidate.style.syntax = labelSyntax
	case document.Item:
		candidate.style.syntax = listItemSyntax
	default:
		return candidate, false
	}
	label, hasLabel := block.Label()
	candidate.Name, candidate.valueOffset = label.Name, label.ValueOffset
	return candidate, hasLabel && block.Parent == nil
}
