package rule

import (
	"path"
	"strings"
	"unicode"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/document"
)

var _ = register(Rule{Name: "settled-fact-unknown", Level: Warning, Check: checkSettledFactUnknown}, Doc{
	Summary:      "A numbered item among the settled facts is not in the consensus record that the summary cites.",
	Rationale:    "The summary is deleted after the handoff, so a fact that is recorded only there is lost.",
	Precondition: "the consensus record has only UG-1 and UG-2.",
	Contract:     "paired",
	Bad:          "## Settled facts\n\n| Item | Fact |\n|---|---|\n| UG-7 | An upload is tried three times. |",
	Good:         "## Settled facts\n\n| Item | Fact |\n|---|---|\n| UG-1 | An upload is tried three times. |",
	Exceptions:   "Nothing is reported if the record cannot be read.",
})

func hasRecordWord(block *document.Block) bool { return len(findRecordWords(block)) > 0 }

var findRecordWords = newTokenFinder(func(text *document.TokenizedText, i int) bool { return strings.Contains(text.Word(i), "consensus") })

// findRecordClaim returns the path claim that names the consensus record, or nil.
func (p *Pass) findRecordClaim() *claim.Claim {
	for _, block := range p.authoredBlocks {
		if !hasRecordWord(block) {
			continue
		}
		claims := p.listClaims(block)
		for i := range claims {
			if c := &claims[i]; c.Kind == claim.Path && path.Ext(c.ID) != "" && path.Base(c.ID) != "SKILL.md" &&
				findToken(block, c.Span) >= findRecordWords(block)[0] {
				return c
			}
		}
	}
	return nil
}

func checkSettledFactUnknown(p *Pass) {
	record := p.findRecordClaim()
	_, file := p.readClaimedFile(record)
	if !file.Value.Exists {
		return
	}
	text, _ := document.Decode(file.Value.Bytes)
	recorded := collectNumberedItems(text)
	for _, block := range p.listBlocks(contract.Settled) {
		for _, index := range findNumberedItems(block) {
			// After the first token, an id whose prefix is not in the record is assumed to be from another tracker.
			id := block.Tokenized().Raw(index)
			if prefix, _, _ := strings.Cut(id, "-"); p.isAuthored(block) && !recorded[id] && (index == 0 || recorded[prefix]) {
				p.Report(block.TokenSpan(index, index), "%s is not in the consensus record %s; record it there first, or correct the number",
					id, p.quoteSpan(record.Span))
			}
		}
	}
}

// collectNumberedItems returns the set of numbered items in text, and of their prefixes.
func collectNumberedItems(text string) map[string]bool {
	found := map[string]bool{}
	for dash := range findOccurrences(text, "-") {
		start, end := len(strings.TrimRightFunc(text[:dash.Start], unicode.IsUpper)), len(text)-len(strings.TrimLeft(text[dash.End:], digits))
		if isNumberedItem(text[start:end]) {
			found[text[start:end]], found[text[start:dash.Start]] = true, true
		}
	}
	return found
}
