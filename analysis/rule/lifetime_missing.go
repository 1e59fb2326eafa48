package rule

import (
	"slices"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "lifetime-missing", Level: Error, Check: checkLifetimeMissing}, Doc{
	Summary:   "The file does not state its lifetime. A summary must also say when it is to be deleted.",
	Rationale: "Without a stated lifetime, obsolete summaries accumulate, or a permanent skill is deleted with them.",
	Contract:  "paired-skill",
	Bad:       "# Adding retries safely\n\n- Companion summary: `docs/session_summary_v0.1.md`",
	Good:      "# Adding retries safely\n\nThis skill is permanent.\n\n- Companion summary: `docs/session_summary_v0.1.md`",
	Fix:       "Inserts the contract's lifetime line.",
})

var (
	lifetimeWord  = phrase.Named("rule.lifetime_word")
	deletionWord  = phrase.Named("rule.deletion_word")
	conditionWord = phrase.Named("rule.condition_word")
)

func (p *Pass) isLifetimeMissing() bool {
	if !p.Contract.HasTrait(contract.OneTime) {
		return !slices.ContainsFunc(p.Doc.Blocks, func(block *document.Block) bool {
			return block.Tokenized().Contains(lifetimeWord) && !hasOnlyCompanionLifetime(block.Tokenized())
		})
	}
	blocks := slices.Concat(p.listHeaderBlocks(), p.listBlocks(contract.Lifetime))
	return p.findFilledPart(contract.Lifetime) != nil && (!hasPhrase(blocks, deletionWord) || !hasPhrase(blocks, conditionWord))
}

// hasOnlyCompanionLifetime reports whether the only lifetime in text is "one-time", which in a skill describes the summary.
func hasOnlyCompanionLifetime(text *document.TokenizedText) bool {
	for first := range text.FindAll(lifetimeWord) {
		if text.Word(first) != "one-time" {
			return false
		}
	}
	return text.Mentions(lifetimeWord)
}

func checkLifetimeMissing(p *Pass) {
	if !p.isLifetimeMissing() {
		return
	}
	if part := p.Parts.FindByRole(contract.Lifetime); part != nil {
		p.Report(part.Name, "%q does not say when to delete this file; add the condition", part.Section.Name).
			AddFixes(p.NewFix("Insert the lifetime", p.appendToPart(part, part.Section.Body)))
		return
	}
	finding := p.Report(p.findTitleSpan(), "No lifetime is stated; say that this file is permanent")
	finding.AddFixes(p.newLazyFix("Insert the lifetime", func() document.Edit { return p.insertFields([]string{"Lifetime"}, "") }))
}
