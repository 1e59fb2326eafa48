package rule

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "inherited-unsourced", Level: Warning, Check: checkInheritedUnsourced}, Doc{
	Summary:    "A result is described as inherited or as someone else's, and has no source.",
	Rationale:  "The successor cannot tell how reliable the result is or what it covered.",
	Contract:   "bullets",
	Bad:        "## Tests/checks\n\n- `make test` passed at `4be91c0` (inherited). Still to run: the load test.",
	Good:       "## Tests/checks\n\n- `make test` passed at `4be91c0` (inherited from the review on PR `#12`). Still to run: the load test.",
	Exceptions: "A link, path, pull request or run in the item counts as its source, as does text after \"from\", \"by\" or \"per\".",
})

var (
	inheritedWord = phrase.Named("rule.inherited_word")
	sourceWord    = phrase.Named("rule.source_word")
)

func checkInheritedUnsourced(p *Pass) {
	for _, it := range p.listItems(p.Parts.FindByRole(contract.Tests)) {
		span, ok := p.findFirstAffirmed(it.blocks, inheritedWord)
		if ok && hasPhrase(it.blocks, resultWord) && !it.hasBlock(matchPhrase(sourceWord)) &&
			!it.hasBlock(p.matchIDKinds(claim.Path, claim.Pull, claim.Run, claim.Custom)) && !strings.Contains(it.Text(), "://") {
			p.Report(span, "This result is marked %s, but has no source; say who ran it, or link to the run", p.quoteSpan(span))
		}
	}
}
