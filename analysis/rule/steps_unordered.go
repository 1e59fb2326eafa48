package rule

import (
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/contract"
	"handoff/analysis/document"
)

var _ = register(Rule{Name: "steps-unordered", Level: Warning, Check: checkStepsUnordered}, Doc{
	Summary:    "Steps, or files to read in order, are plain bullets.",
	Rationale:  "Bullets have no order, and no numbers to refer to.",
	Contract:   "bullets",
	Bad:        "## Next steps\n\n- Run `make test`.\n  - Note the time that it takes.\n- Open the pull request.",
	Good:       "## Next steps\n\n1. Run `make test`.\n   - Note the time that it takes.\n2. Open the pull request.",
	Fix:        "Numbers them (safe), and keeps what is nested in each.",
	Exceptions: "A single step, lettered items, and bullets beside numbered steps or under subheadings.",
})

func checkStepsUnordered(p *Pass) {
	for _, part := range p.Parts {
		if part.Section == nil || !part.Section.RequiresOrderedItems || p.findFilledPart(part.Role) == nil {
			continue
		}
		if slices.ContainsFunc(part.Body, func(block *document.Block) bool {
			return block.Kind == document.Heading || (block.Parent == nil || block.Parent == part.StartBlock) && isNumbered(block)
		}) {
			continue
		}
		if list := p.findFirstList(part); len(list) > 1 {
			span := document.Span{Start: list[0].Marker.Start, End: p.findFirstLine(list[0]).End}
			p.Report(span, "The items under %q are plain bullets; number them in order", part.Section.Name).
				AddFixes(p.newSafeFix("Number the items", nil, func() []document.Edit { return p.numberItems(list) }))
		}
	}
}

func isNumbered(block *document.Block) bool {
	first := block.Tokenized().Word(0)
	return block.IsOrdered || isNumber(first) || isOneOf(first, "step first p0 p1") || len(first) == 1 && !block.Tokenized().SameClause(0, 1)
}

// findFirstList returns the items of the first list in part.
func (p *Pass) findFirstList(part *contract.Part) (list []*document.Block) {
	for _, it := range p.listItems(part) {
		if it.Kind != document.Item || it.Block == part.StartBlock || it.IsQuoted ||
			len(list) > 0 && it.contextBlocks != p.listItems(part)[0].contextBlocks {
			break
		}
		list = append(list, it.Block)
	}
	return list
}

func (p *Pass) numberItems(list []*document.Block) (edits []document.Edit) {
	for i, block := range list {
		marker := strconv.Itoa(i+1) + "."
		if block.Start == block.Marker.End {
			marker += " "
		}
		edits = append(edits, replaceSpan(block.Marker, marker))
		for line := p.Doc.LineIndex(block.Marker.Start) + 1; line <= p.Doc.LineIndex(block.OuterSpan.End); line++ {
			text := p.Doc.Slice(p.Doc.Line(line))
			if rest := strings.TrimLeft(text, " "); rest != "" && rest != text {
				edits = append(edits, insertText(p.Doc.Line(line).Start, strings.Repeat(" ", len(marker)-1)))
			}
		}
	}
	return edits
}
