package rule

import (
	"handoff/analysis/contract"
	"handoff/analysis/document"
)

var _ = register(Rule{Name: "goal-long", Level: Info, Check: checkGoalLong}, Doc{
	Summary:      "The goal or overview has more than 150 words.",
	Rationale:    "Readers use it to decide whether to continue. `compact` expects one or two sentences, and `paired` one paragraph.",
	Precondition: "the bad sentence is repeated 30 times.",
	Contract:     "compact",
	Bad:          "## Goal\n\nUploads fail and we looked into why.",
	Good:         "## Goal\n\nRetry failed uploads.",
})

func checkGoalLong(p *Pass) {
	const maxWords = 150
	part, wordCount := p.findFilledPart(contract.Goal), 0
	for _, block := range p.listBlocks(contract.Goal) {
		if block.Kind == document.Heading {
			break
		}
		if p.isAuthored(block) {
			wordCount += len(block.Tokenized().Tokens)
		}
	}
	if part != nil && wordCount > maxWords {
		p.Report(part.Name, "%q has %d words; shorten it to a few sentences, and move the rest to other sections", part.Section.Name, wordCount)
	}
}
