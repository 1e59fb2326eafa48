package rule

import "handoff/analysis/phrase"

var _ = register(Rule{Name: "perishable-priority", Level: Info, Check: checkPerishablePriority}, Doc{
	Summary:   "A perishable item is waiting, blocked or expiring, and does not say whether it comes before the pending work.",
	Rationale: "The item may expire while the successor works through the pending tasks.",
	Contract:  "lineage",
	Bad:       "## 7 · Live state you inherit\n\n- PERISHABLE, measured 14:20: PID `4242` is waiting for an answer. Re-verify: `ps -p 4242`",
	Good: "## 7 · Live state you inherit\n\n- PERISHABLE, measured 14:20: PID `4242` is waiting for an answer; give it before item A. " +
		"Re-verify: `ps -p 4242`",
})

var (
	waitingWord  = phrase.Named("rule.waiting_word")
	priorityWord = phrase.Named("rule.priority_word")
)

func checkPerishablePriority(p *Pass) {
	for _, it := range p.listPerishables() {
		if span, ok := p.findFirstAffirmed(it.blocks, waitingWord); ok && !it.hasBlock(matchPhrase(priorityWord)) {
			p.Report(span, "This perishable item says %s; say in the same line whether it comes before the pending work", p.quoteSpan(span))
		}
	}
}
