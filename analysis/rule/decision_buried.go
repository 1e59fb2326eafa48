package rule

import (
	"handoff/analysis/contract"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "decision-buried", Level: Info, Check: checkDecisionBuried}, Doc{
	Summary:    "A decision is described as open or undecided, and the next action does not start with it.",
	Rationale:  "The successor continues the work on an assumption that nobody has confirmed.",
	Contract:   "paired",
	Bad:        "## Current in-progress work\n\n- The retry is in `4be91c0`. Its limit is still undecided.",
	Good:       "## Current in-progress work\n\n- The retry is in `4be91c0`. Nothing is undecided.",
	Exceptions: "Open questions under the mid-term and long-term work.",
})

var (
	undecidedWord = phrase.Named("rule.undecided_word")
	decideWord    = phrase.Named("rule.decide_word")
)

func checkDecisionBuried(p *Pass) {
	next := p.findFilledPart(contract.FirstTask)
	if next == nil || hasPhrase(listNonEmptyBlocks(next, 2), decideWord) {
		return
	}
	for _, block := range p.authoredBlocks {
		if span, ok := findAffirmed(block, undecidedWord); ok && !p.hasRole(block, contract.Later) {
			p.Report(span, "%s marks an open decision; resolve it, or make it the first item of %q", p.quoteSpan(span), next.Section.Name)
			return
		}
	}
}
