package rule

import (
	"slices"
	"strings"
	"time"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
	"handoff/snippets"
)

var _ = register(Rule{Name: "perishable-stale", Level: Warning, Scope: Drift, Check: checkPerishableStale}, Doc{
	Summary:      "A perishable item's time is in the future, or (as info) the item is unmeasurable and more than four hours old.",
	Rationale:    "An unmeasurable item must be verified manually. A future time cannot be a real measurement time.",
	Precondition: "it is now 2026-03-10 14:20.",
	Bad:          "- PERISHABLE, measured 2026-03-01 09:00: the vendor's sandbox is unlocked.",
	Good:         "- PERISHABLE, measured 2026-03-10 14:20: the vendor's sandbox is unlocked until 2099-01-01 09:00.",
	Exceptions:   "An item with a measurable process, port, pull request or run is verified directly, regardless of its age.",
})

const maxPerishableAge = 4 * time.Hour

var measuredWord = phrase.Named("rule.measured_word")

func checkPerishableStale(p *Pass) {
	for _, block := range p.authoredBlocks {
		if _, marked := findPerishableMark(block); !marked || isCode(block) {
			continue
		}
		verified := p.listVerified(p.Doc.Subtree(block)...)
		index := slices.IndexFunc(verified, isMeasurementTime)
		if index < 0 {
			continue
		}
		span, timestamp := verified[index].Span, verified[index].When.WithDateOf(p.Stated.Written)
		if !timestamp.HasDate {
			continue
		}
		// A time without a zone is in the future only if it is so at maxZoneOffset, UTC+14.
		const maxZoneOffset, maxClockSkew = 14 * 60 * 60, 5 * time.Minute
		earliest, _ := timestamp.Range(time.FixedZone("", maxZoneOffset))
		_, latest := timestamp.Range(p.Repo.Now.Location())
		measurable := slices.ContainsFunc(verified, func(c claim.Verified) bool { return isLiveID(c.Claim) && c.Result != claim.Unknown })
		isIntroduction := block.Kind == document.Heading || strings.HasSuffix(block.Text(), ":")
		if earliest.Sub(p.Repo.Now) > maxClockSkew && p.isCurrent() {
			p.Report(span, "%s is in the future; use the actual measurement time", p.quoteSpan(span))
		} else if p.Repo.Now.Sub(latest) > maxPerishableAge && !measurable && !isIntroduction && p.isCurrent() {
			p.Report(span, "This was measured %s, and cannot be verified automatically; verify it before you act on it",
				snippets.FormatAge(latest, p.Repo.Now)).lowerToInfo("its age is known, but its current state could not be measured")
		}
	}
}

// isMeasurementTime reports whether c is a time that follows a measuredWord, as opposed to a deadline.
func isMeasurementTime(c claim.Verified) bool {
	if c.Kind != claim.Time {
		return false
	}
	text, before := c.Block.Tokenized(), findToken(c.Block, c.Span)-1
	if isOneOf(text.Word(before), "at on @") {
		before--
	}
	_, ok := text.MatchEndingAt(measuredWord, before)
	return ok
}
