package rule

import (
	"slices"
	"strings"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "reason-missing", Level: Warning, Check: checkReasonMissing}, Doc{
	Summary:   "A decision has no reason, or a row of the tools table has only yes or no.",
	Rationale: "The successor may reverse a decision that has no reason, and repeat a failed approach.",
	Contract:  "compact",
	Bad:       "## Key decisions and context\n\n- Chose exponential backoff.",
	Good: "## Key decisions and context\n\n- Chose exponential backoff, as fixed delays overloaded the store.\n" +
		"- The store allows 50 requests a second.",
	Exceptions: "Context that is not worded as a decision, and any item with a second clause or nested text, which may be the reason.",
})

var (
	decisionVerb = phrase.Named("rule.decision_verb")
	becauseWord  = phrase.Named("rule.because_word")
	reasonWord   = phrase.Named("rule.reason_word")
	reasonColumn = phrase.Named("rule.reason_column")
	loadColumn   = phrase.Named("rule.load_column")
)

func checkReasonMissing(p *Pass) {
	for _, it := range p.listItems(p.Parts.FindByRole(contract.Decisions)) {
		tokenized, first := it.Tokenized(), findFirstToken(it.part, it.Block)
		if reasonCell, ok := findCell(it.Block, reasonColumn); ok {
			if text := p.normalizeCell(reasonCell); text == "" || isOneOf(text, "? tbd todo") {
				p.Report(it.Cells[0], "The decision %s has no reason; fill in that column", p.quoteSpan(it.Cells[0]))
			}
			continue
		}
		if isOneOf(tokenized.Word(first), "we i") {
			first++
		}
		last, isDecision := tokenized.MatchAt(decisionVerb, first)
		if isDecision && len(it.blocks) == 1 && it.Kind != document.Row &&
			!hasReason(tokenized, last+1) && !it.hasBlock(matchPhrase(becauseWord)) {
			p.Report(p.findItemSpan(&it), "The decision %s has no reason; add one", p.quoteSpan(p.findItemSpan(&it)))
		}
	}
	for _, it := range p.listItems(p.Parts.FindByRole(contract.Tools)) {
		_, hasReasonColumn := findCell(it.Block, reasonColumn)
		if cell, ok := findCell(it.Block, loadColumn); ok && !hasReasonColumn && isOneOf(p.normalizeCell(cell), "yes no y n") {
			p.Report(cell, "%s has no reason; state why the next session should or should not load it", p.quoteSpan(cell))
		}
	}
}

// hasReason reports whether the tokens from index start onward contain a reasonWord, a colon or a second clause.
func hasReason(text *document.TokenizedText, start int) bool {
	for i := start; i < len(text.Tokens); i++ {
		if text.Matches(reasonWord, i) || !text.SameClause(start, i) || text.Tokens[i].HasColon {
			return true
		}
	}
	return false
}

// findCell returns the cell of row in the last column whose header matches phrases.
func findCell(row *document.Block, phrases phrase.Set) (cell document.Span, ok bool) {
	if row.HeaderRow == nil {
		return cell, false
	}
	for first, last := range row.HeaderRow.Tokenized().FindAll(phrases) {
		word := row.HeaderRow.TokenSpan(first, last)
		index := slices.IndexFunc(row.HeaderRow.Cells, func(header document.Span) bool { return header.Contains(word) })
		if index > 0 && index < len(row.Cells) {
			cell, ok = row.Cells[index], true
		}
	}
	return cell, ok
}

func (p *Pass) normalizeCell(cell document.Span) string {
	return strings.ToLower(strings.Trim(p.Doc.Slice(cell), " *_`.-–—"))
}
