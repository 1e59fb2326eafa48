package rule

import (
	"slices"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "not-done-missing", Level: Warning, Check: checkNotDoneMissing}, Doc{
	Summary:    "The handoff does not list unfinished work. `lineage` also requires a reason for each item that is not done.",
	Rationale:  "If a handoff lists only completed work, the successor has to discover what remains.",
	Contract:   "bullets",
	Bad:        "## Scope/status\n\n- Added retries to the uploader. No blockers.",
	Good:       "## Scope/status\n\n- Added retries to the uploader; the timeout test is not written yet. No blockers.",
	Exceptions: "Saying that nothing remains is enough.",
})

var (
	notDoneLabel = phrase.Named("rule.not_done_label")
	notDoneWord  = phrase.Named("rule.not_done_word")
)

func checkNotDoneMissing(p *Pass) {
	role := contract.Goal
	if p.Contract.HasTrait(contract.Reasons) {
		role = contract.Steps
	}
	part := p.findFilledPart(role)
	if part == nil {
		return
	}
	if !slices.ContainsFunc(p.Doc.Blocks, func(block *document.Block) bool {
		isSectionName := block == part.StartBlock && part.Value.Start >= part.Value.End
		return (block.IsUnchecked || block.Tokenized().Contains(notDoneWord)) && !isSectionName && !p.hasState(block, stateMeasured|statePast)
	}) {
		p.Report(part.Name, "No unfinished work is listed; add it under %q, or state that nothing remains", part.Section.Name)
	}
	if role == contract.Steps {
		p.checkNotDoneReasons(part.Body)
	}
}

func (p *Pass) checkNotDoneReasons(blocks []*document.Block) {
	for i, block := range blocks {
		text := block.Tokenized()
		last, ok := text.MatchAt(notDoneLabel, 0)
		if !ok || !p.isAuthored(block) || block.Kind == document.Row || last+1 == len(text.Tokens) || !text.Tokens[last].HasColon {
			continue
		}
		isExplained := i+1 < len(blocks) && (blocks[i+1].Parent == block || blocks[i+1].Tokenized().Matches(reasonWord, 0))
		if _, isNone := matchNone(text, last+1); !isNone && !isExplained && !hasReason(text, last+1) {
			span := block.TokenSpan(last+1, len(text.Tokens)-1)
			p.Report(span, "%s is listed as not done without a reason; add one", p.quoteSpan(span))
		}
	}
}
