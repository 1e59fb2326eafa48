package rule

import (
	"strings"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/snippets"
)

var _ = register(Rule{Name: "section-empty", Level: Error, Check: checkSectionEmpty, runsOnInferredContract: true}, Doc{
	Summary:    "A section has no content. In `lineage`, `none` also needs a reason.",
	Rationale:  "An empty section may mean that there is nothing to report, or that nobody checked.",
	Contract:   "bullets",
	Bad:        "## Live processes",
	Good:       "## Live processes\n\n- not applicable",
	Fix:        "Inserts the contract's text for an empty section, such as `none`. Apply it only if that is true.",
	Exceptions: "Comments, subheadings and table headers are not content. If the contract is only inferred, the level is info.",
})

func checkSectionEmpty(p *Pass) {
	none := snippets.FillTemplate(p.Recognition.Contract.EmptySectionTemplate, nil).Plain
	noneText, _, _ := strings.Cut(strings.TrimPrefix(none, "- "), ":")
	for _, part := range p.Parts {
		switch blocks := listNonEmptyBlocks(part, 2); {
		case len(blocks) == 0 && len(part.Duplicates) == 0 && !p.startsWithSubsection(part):
			p.Report(part.Name, "The section %q is empty; fill it in, or write %q", part.Section.Name, noneText).
				AddFixes(p.newLazyFix(`Write "`+noneText+`"`, func() document.Edit { return p.prependToPart(part, none) }))
		case len(blocks) == 1 && p.Contract.HasTrait(contract.Reasons):
			block, first := blocks[0], findFirstToken(part, blocks[0])
			if last, ok := matchNone(block.Tokenized(), first); ok && last == len(block.Tokenized().Tokens)-1 {
				span := block.TokenSpan(first, last)
				p.Report(span, "%s has no reason; state why %q is empty", p.quoteSpan(span), part.Section.Name).
					AddFixes(p.NewFix("Start the reason", insertText(span.End, strings.TrimPrefix(none, noneText))))
			}
		}
	}
}

// startsWithSubsection reports whether part is directly followed by a subheading that was bound to another section.
func (p *Pass) startsWithSubsection(part *contract.Part) bool {
	next := part.StartBlock.Index + len(part.Body) + 1
	return part.StartBlock.Kind == document.Heading && next < len(p.Doc.Blocks) && p.Doc.Blocks[next].Level > part.StartBlock.Level
}
