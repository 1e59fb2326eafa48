package rule

import (
	"errors"
	"maps"
	"regexp"
	"strings"
	"sync"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/note"
)

var errChangesStructure = errors.New("this fix would change the nesting or section of other text, so it is not applied")

// containerTag matches the HTML tags that hide or cancel the blocks between them.
var containerTag = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)</?(details|del|s|strike)[\s>]`) })

// blockContext holds the properties that determine a block's meaning. It excludes the position and the list marker.
type blockContext struct {
	kind                                           document.Kind
	text, parentText, headingPath, sectionName     string
	containerDepth                                 int
	isChecked, isUnchecked, isQuoted, isInMeasured bool
	isPast                                         bool
}

// newSafeFix returns a safe fix that moves or re-marks whole blocks. Markdown is context-sensitive, so its Change parses the
// result, and fails unless every block keeps its blockContext. rewritten, which may be nil, is the one block that is exempt.
func (p *Pass) newSafeFix(title string, rewritten *document.Block, computeEdits func() []document.Edit) Fix {
	return Fix{Title: title, IsSafe: true, Change: func() (document.Change, error) {
		change := p.Doc.NewChange(p.Path, computeEdits()...)
		doc, err := document.Parse(change.Apply(), p.Doc)
		if err != nil {
			return nil, err
		}
		var exemptBefore, exemptAfter document.Span
		if rewritten != nil {
			exemptBefore = document.Span{Start: p.findLine(rewritten.OuterSpan.Start).Start, End: rewritten.End}
			exemptAfter = document.Span{Start: exemptBefore.Start, End: rewritten.End + len(doc.Text) - len(p.Doc.Text)}
		}
		fixed := note.Parse(note.Source{Doc: doc, Outline: contract.NewOutline(doc), Recognition: p.Recognition, Path: p.Path})
		if !maps.Equal(countContexts(p.Note, exemptBefore), countContexts(fixed, exemptAfter)) {
			return nil, errChangesStructure
		}
		return document.Change{change}, nil
	}}
}

// countContexts counts the blocks of n that do not start in exempt, by their blockContext.
func countContexts(n *note.Note, exempt document.Span) map[blockContext]int {
	const maxHeadingLevel = 6
	counts := map[blockContext]int{}
	var headings [maxHeadingLevel]string
	containerDepth := 0
	for _, block := range n.Doc.Blocks {
		if exempt.Start <= block.Start && block.Start < exempt.End {
			continue
		}
		context := blockContext{
			kind: block.Kind, text: strings.Join(strings.Fields(block.Text()), " "), containerDepth: containerDepth,
			isChecked: block.IsChecked, isUnchecked: block.IsUnchecked, isQuoted: block.IsQuoted,
			isInMeasured: n.MeasuredBlockAt(block.Start) != nil, isPast: n.IsPast(block.Start),
		}
		if block.Kind == document.Heading {
			headings[block.Level-1] = context.text
			clear(headings[block.Level:])
		}
		// A directive belongs to the block after it, and moves with that block's section.
		if isDirective(block) {
			continue
		}
		context.headingPath = strings.Join(headings[:], "\n")
		if part := n.Parts.PartAt(block.Start); part != nil && part.Section != nil {
			context.sectionName = part.Section.Name
		}
		if block.Parent != nil {
			context.parentText = strings.Join(strings.Fields(block.Parent.Text()), " ")
		}
		counts[context]++
		if block.Kind != document.Code {
			for _, tag := range containerTag().FindAllString(block.Text(), -1) {
				containerDepth += 1 - 2*strings.Count(tag, "/")
			}
		}
	}
	return counts
}
