package rule

import (
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "perishable-unmarked", Level: Error, Check: checkPerishableUnmarked}, Doc{
	Summary: "A live-state item is not marked `PERISHABLE`. In other sections, an unmarked running process, open pull request or active" +
		" run is a warning if the live state does not list it.",
	Rationale:  "The mark tells the successor to verify the item again before acting on it.",
	Contract:   "lineage",
	Bad:        "## 7 · Live state you inherit\n\n- The importer runs as PID `4242`.",
	Good:       "## 7 · Live state you inherit\n\n- PERISHABLE, measured 14:20: the importer runs as PID `4242`. Re-verify: `ps -p 4242`",
	Fix:        "Adds the mark and the recheck command, and the time if the item's ids were just verified.",
	Exceptions: "A mark on the section name, a subheading or an introduction applies to the items under it.",
})

var absenceWord = phrase.Named("rule.absence_word")

func checkPerishableUnmarked(p *Pass) {
	live := p.Parts.FindByRole(contract.Live)
	for _, it := range p.listItems(live) {
		if !it.isMarked() && !it.isAbsenceStatement() {
			span := p.findItemSpan(&it)
			p.Report(span, "%s is live state; mark it PERISHABLE, and add the measurement time and a recheck command",
				p.quoteSpan(span)).AddFixes(p.newPerishableFix(it))
		}
	}
	if live == nil || len(listNonEmptyBlocks(live, 1)) == 0 || slices.ContainsFunc(live.Content(), p.isUnfilled) {
		return
	}
	listed := map[string]bool{}
	for _, c := range p.listClaims(live.Content()...) {
		listed[c.ID] = true
	}
	for i := range p.Verified {
		c := &p.Verified[i]
		if !isAssertedLive(c) || listed[c.ID] || !p.isAuthored(c.Block) || isCode(c.Block) || c.Block.Kind == document.Heading {
			continue
		}
		if it := p.newItem(c.Block); !it.isMarked() {
			listed[c.ID] = true
			finding := p.Report(c.Span, "%s is described as %s, but %q does not list it; list it there, or mark it PERISHABLE here",
				p.quoteSpan(c.Span), c.State, live.Section.Name)
			finding.Level = Warning
			finding.AddFixes(p.newPerishableFix(it))
		}
	}
}

// isAssertedLive reports whether c states that a live id, other than an issue, is running or open, and has no mismatch.
func isAssertedLive(c *claim.Verified) bool {
	return (c.State == claim.Live || c.State == claim.Open || c.State == claim.Draft || c.State == claim.Running) &&
		isLiveID(c.Claim) && c.Result != claim.Differs && !strings.Contains(c.ResolvedID, "/issues/")
}

// isAbsenceStatement reports whether the item states that something is not running.
func (it *item) isAbsenceStatement() bool {
	text := it.Tokenized()
	_, endsInNone := text.MatchEndingAt(noneWord, len(text.Tokens)-1)
	return endsInNone || text.Matches(absenceWord, findFirstToken(it.part, it.Block))
}
