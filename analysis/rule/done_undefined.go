package rule

import (
	"handoff/analysis/contract"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "done-undefined", Level: Info, Check: checkDoneUndefined}, Doc{
	Summary:   "The first task has no completion criterion.",
	Rationale: "The successor cannot tell when to stop.",
	Contract:  "lineage",
	Bad:       "## 0 · Your first task\n\nAdd the timeout test.",
	Good:      "## 0 · Your first task\n\nAdd the timeout test. You are done when `make test` passes.",
})

var doneWord = phrase.Named("rule.done_word")

func checkDoneUndefined(p *Pass) {
	if part := p.findFilledPart(contract.FirstTask); part != nil && !hasPhrase(part.Content(), doneWord) {
		p.Report(part.Name, `%q has no completion criterion; add "Done when:"`, part.Section.Name)
	}
}
