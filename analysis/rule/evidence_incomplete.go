package rule

import (
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "evidence-incomplete", Level: Warning, Check: checkEvidenceIncomplete}, Doc{
	Summary:    "The test status is missing, or a result has no command. `bullets` also requires the tested revision.",
	Rationale:  "A result without its command and revision cannot be reproduced or matched to the code.",
	Contract:   "bullets",
	Bad:        "## Tests/checks\n\n- All tests pass.\n- Still to run: the load test.",
	Good:       "## Tests/checks\n\n- `make test` passes at `4be91c0`.\n- Still to run: the load test.",
	Exceptions: "\"Not run\" is a valid status. One command and one revision apply to the whole section.",
})

var revisionWord = phrase.Named("rule.revision_word")

func checkEvidenceIncomplete(p *Pass) {
	part, blocks := p.listTestBlocks()
	if part == nil {
		return
	}
	result, ok := p.findFirstAffirmed(blocks, resultWord)
	if !ok {
		if !p.hasTestStatus(part, blocks) {
			p.Report(part.Name, "%q has no test status; add the command and its result, or state that no tests were run", part.Section.Name)
		}
		return
	}
	block := p.Doc.BlockAt(result.Start)
	if index := findToken(block, result); p.Doc.Slice(result) == "exit" && isNumber(block.Tokenized().Word(index+1)) {
		result.End = block.TokenSpan(index, index+1).End
	}
	var missing []string
	if !slices.ContainsFunc(blocks, hasCode) && !hasPhrase(blocks, runnerWord) {
		missing = append(missing, "the command that produced it")
	}
	if p.Contract.HasTrait(contract.FullEvidence) && !slices.ContainsFunc(blocks, p.matchIDKinds(claim.Commit, claim.Run)) &&
		!hasPhrase(blocks, revisionWord) && !part.StartBlock.Tokenized().Contains(revisionWord) {
		missing = append(missing, "the revision that was checked")
	}
	if len(missing) > 0 {
		p.Report(result, "The result %s lacks %s", p.quoteSpan(result), strings.Join(missing, " and "))
	}
}

func (p *Pass) hasTestStatus(part *contract.Part, blocks []*document.Block) bool {
	hasStatus := func(block *document.Block) bool {
		return isCode(block) || block.Tokenized().Contains(resultWord) || block.Tokenized().Contains(statusWord)
	}
	if part.Role == contract.Tests {
		return hasStatus(part.StartBlock) || slices.ContainsFunc(blocks, hasStatus) || slices.ContainsFunc(blocks, hasDigit)
	}
	return slices.ContainsFunc(blocks, hasStatus) || slices.ContainsFunc(p.authoredBlocks, func(block *document.Block) bool {
		return block.Tokenized().Contains(testWord) &&
			(block.Kind == document.Heading || hasStatus(block) && !p.hasRole(block, contract.Steps, contract.Resume))
	})
}
