package rule

import (
	"slices"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "detail-missing", Level: Info, Check: checkDetailMissing}, Doc{
	Summary: "A detail that the contract requires is missing. `paired`: the consensus record, or an id for the work in progress. " +
		"`bullets`: a pull request's CI status, or the checks' environment, logs or remaining checks. `compact`: a failing test's error.",
	Rationale: "The successor would have to rediscover each of them.",
	Contract:  "bullets",
	Bad:       "## Branch/PR\n\n- Branch `main`, PR `#12`.",
	Good:      "## Branch/PR\n\n- Branch `main`, PR `#12`. CI has not been looked at.",
	Fix:       "Inserts the measured commits or pull request.",
})

var (
	ciWord      = phrase.Named("rule.ci_word")
	contextWord = phrase.Named("rule.context_word")
	traceWord   = phrase.Named("rule.trace_word")
)

func checkDetailMissing(p *Pass) {
	goal := p.findFilledPart(contract.Goal)
	if goal != nil && p.findFilledPart(contract.Settled) != nil &&
		!slices.ContainsFunc(p.Doc.Blocks, hasRecordWord) && !slices.ContainsFunc(goal.Content(), p.matchIDKinds(claim.Path)) {
		p.Report(goal.Name, "%q does not cite the consensus record; add its path", goal.Section.Name)
	}
	if work := p.findFilledPart(contract.Progress); work != nil && !slices.ContainsFunc(work.Content(), p.hasID) {
		finding := p.Report(work.Name, "%q has no id; add the commits, branches or pull requests of the work", work.Section.Name)
		finding.AddFixes(p.newMeasureFix("commits", work))
	}
	p.checkCIStatus()
	part, blocks := p.listTestBlocks()
	if p.Contract.HasTrait(contract.FullEvidence) {
		_, hasResult := p.findFirstAffirmed(blocks, resultWord)
		if hasResult && !hasPhrase(blocks, contextWord) && !slices.ContainsFunc(blocks, isCode) && !hasSubstring(blocks, ".log") {
			p.Report(part.Name, "%q lists no environment, log or remaining checks; add those that apply", part.Section.Name)
		}
	} else if span, ok := findTestFailure(blocks); ok && hasTestName(blocks) &&
		!hasPhrase(blocks, traceWord) && !slices.ContainsFunc(part.Body, isCode) {
		p.Report(span, "%s has no error output; add the failing test's error", p.quoteSpan(span))
	}
}

func (p *Pass) checkCIStatus() {
	part := p.findFilledPart(contract.Pull)
	if part == nil || hasPhrase(part.Content(), ciWord) || hasSubstring(p.listBlocks(contract.Tests, contract.Goal), "CI") {
		return
	}
	for _, c := range p.listVerified(part.Content()...) {
		if c.Kind == claim.Pull && c.IsID() && c.KindIsExplicit && c.State != claim.NotAsserted &&
			c.Result != claim.Differs && p.isAuthored(c.Block) {
			p.Report(c.Span, "Pull request %s has no CI status; state whether its checks pass", p.quoteSpan(c.Span)).
				AddFixes(p.newMeasureFix("pull", part))
			return
		}
	}
}

// hasID reports whether block contains code, a numbered item or an id that a reader can look up.
func (p *Pass) hasID(block *document.Block) bool {
	return hasCode(block) || len(findNumberedItems(block)) > 0 ||
		p.matchIDKinds(claim.Commit, claim.Branch, claim.Pull, claim.Run, claim.Process, claim.Custom)(block)
}
