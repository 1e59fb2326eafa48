package rule

import (
	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "claim-unlabelled", Level: Warning, Check: checkClaimUnlabelled}, Doc{
	Summary:    "An observation or live-state item is not labelled `measured`, `read` or `predicted`.",
	Rationale:  "Without a label, the successor treats a prediction as a fact.",
	Contract:   "lineage",
	Bad:        "## 4 · Gotchas and observations\n\n- The store drops idle connections in v2.4.",
	Good:       "## 4 · Gotchas and observations\n\n- The store drops idle connections in v2.4 (read in its changelog).",
	Fix:        "Adds a label. There is one fix per label.",
	Exceptions: "A label on a parent item, subheading or introduction counts. In other sections, items that assert a state get a hint.",
})

var labelWord = phrase.Named("rule.label_word")

var isLabelled = newBlockMemo(func(text *document.TokenizedText) bool {
	for i := 0; text.Contains(labelWord) && i < len(text.Tokens); i++ {
		if text.Matches(labelWord, i) && !isReadVerb(text, i) {
			return true
		}
	}
	return false
})

// isReadVerb reports whether token i is "read" as an ordinary verb in the middle of a clause, and therefore not a label.
func isReadVerb(text *document.TokenizedText, i int) bool {
	return text.Word(i) == "read" && !isLabelPosition(text, i) && text.SameClause(i, i+1) &&
		text.Tokens[i].CodeSpanID == 0 && text.Raw(i) != "READ" && !isOneOf(text.Word(i+1), "in from")
}

func checkClaimUnlabelled(p *Pass) {
	for _, it := range p.listItems(p.Parts.FindByRole(contract.Gotchas)) {
		p.requireLabel(&it, p.findItemSpan(&it), Warning)
	}
	// The fix for a missing PERISHABLE mark or time also adds the label.
	for _, it := range p.listItems(p.Parts.FindByRole(contract.Live)) {
		if it.isMarked() && p.isTimed(&it) {
			p.requireLabel(&it, p.findItemSpan(&it), Warning)
		}
	}
	for _, role := range []contract.Role{contract.FirstTask, contract.Done, contract.Steps} {
		for _, it := range p.listItems(p.Parts.FindByRole(role)) {
			for _, c := range p.listVerified(it.blocks...) {
				isAsserted := c.State != claim.NotAsserted && c.State != claim.Mentioned && c.State != claim.Unparsed
				if c.StateSpan.End > c.StateSpan.Start && isAsserted && c.Result != claim.Differs {
					p.requireLabel(&it, c.StateSpan, Hint)
					break
				}
			}
		}
	}
}

func (p *Pass) requireLabel(it *item, span document.Span, level Level) {
	if it.hasBlock(isLabelled) {
		return
	}
	finding := p.Report(span, "%s has no label; add measured, read or predicted", p.quoteSpan(span))
	finding.Level = level
	for _, label := range []string{"measured", "read", "predicted"} {
		finding.AddFixes(p.NewFix("Label it "+label, appendText(it.Block, " ("+label+")")))
	}
}
