package rule

import (
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var (
	testWord = phrase.Named("rule.test_word")
	// resultWord matches the outcome of a test run. statusWord matches any other status, such as "not run".
	resultWord = phrase.Named("rule.result_word")
	statusWord = phrase.Named("rule.status_word")
	runnerWord = phrase.Named("rule.runner_word")
	failWord   = phrase.Named("rule.fail_word")
	fixedWord  = phrase.Named("rule.fixed_word")
)

// listTestBlocks returns the Tests part and its blocks or, if the contract has none, the Tree part and its blocks that mention tests.
func (p *Pass) listTestBlocks() (*contract.Part, []*document.Block) {
	if p.findSection(contract.Tests) != nil {
		if part := p.findFilledPart(contract.Tests); part != nil {
			return part, part.Content()
		}
		return nil, nil
	}
	part := p.findFilledPart(contract.Tree)
	if part == nil {
		return nil, nil
	}
	var blocks []*document.Block
	content := part.Content()
	for i, block := range content {
		isContinuation := len(blocks) > 0 && blocks[len(blocks)-1] == content[i-1] && (block.Parent != nil || isCode(block))
		if p.isAuthored(block) && (isContinuation || block.Tokenized().Contains(testWord)) {
			blocks = append(blocks, block)
		}
	}
	return part, blocks
}

// findTestFailure returns the span of the first phrase in blocks that reports a currently failing test.
func findTestFailure(blocks []*document.Block) (document.Span, bool) {
	for _, block := range blocks {
		if span, ok := findAffirmed(block, failWord); ok {
			text, index := block.Tokenized(), findToken(block, span)
			if isNearPhrase(text, index, testWord) && !isNearPhrase(text, index, fixedWord) && text.Word(index+1) != "0" {
				return span, true
			}
		}
	}
	return document.Span{}, false
}
