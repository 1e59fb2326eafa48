package rule

import (
	"handoff/analysis/contract"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "first-task-many", Level: Warning, Check: checkFirstTaskMany}, Doc{
	Summary:    "The first task lists alternatives instead of one task.",
	Rationale:  "The predecessor has the most context, so it should choose the first task.",
	Contract:   "lineage",
	Bad:        "## 0 · Your first task\n\nPick one: add the timeout test, or write the changelog.\n\nDone when it is pushed.",
	Good:       "## 0 · Your first task\n\nAdd the timeout test. Done when:\n\n1. It fails without the retry.\n2. `make test` passes.",
	Exceptions: "Numbered steps and acceptance criteria of one task.",
})

var alternativeWord = phrase.Named("rule.alternative_word")

func checkFirstTaskMany(p *Pass) {
	part := p.findFilledPart(contract.FirstTask)
	if part == nil {
		return
	}
	const advice = "name one task, and move the others to the pending work"
	if span, ok := p.findFirstAffirmed(listNonEmptyBlocks(part, 1), alternativeWord); ok {
		p.Report(span, "%s offers alternatives for the first task; %s", p.quoteSpan(span), advice)
		return
	}
	taskCount := 0
	for _, block := range part.Content() {
		if text := block.Tokenized(); isOneOf(text.Word(0), "option task") && len(text.Word(1)) == 1 && block.Parent == nil && !isCode(block) {
			taskCount++
			if taskCount == 2 {
				p.Report(block.TokenSpan(0, 1), "%s is a second first task; %s", p.quoteSpan(block.TokenSpan(0, 1)), advice)
			}
		}
	}
}
