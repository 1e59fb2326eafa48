package rule

import (
	"slices"

	"handoff/analysis/contract"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "observation-undated", Level: Info, Check: checkObservationUndated}, Doc{
	Summary:   "No observation states the version or date that it applies to. There is one finding per section.",
	Rationale: "The successor would apply an observation about one version to all later versions.",
	Contract:  "lineage",
	Bad:       "## 4 · Gotchas and observations\n\n- measured: the store drops idle connections.",
	Good:      "## 4 · Gotchas and observations\n\n- measured on v2.4: the store drops idle connections.",
})

var todayWord = phrase.Named("rule.today_word")

func checkObservationUndated(p *Pass) {
	part := p.findFilledPart(contract.Gotchas)
	hasLabel := slices.ContainsFunc(p.listItems(part), func(it item) bool { return it.hasBlock(isLabelled) })
	if hasLabel && !hasPhrase(part.Content(), todayWord) && !slices.ContainsFunc(part.Content(), hasDigit) {
		p.Report(part.Name, "%q has no version or date; add the one that each observation applies to", part.Section.Name)
	}
}
