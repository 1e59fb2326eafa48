package rule

import (
	"slices"

	"handoff/analysis/document"
)

var _ = register(Rule{Name: "failure-unnamed", Level: Warning, Check: checkFailureUnnamed}, Doc{
	Summary:    "The handoff reports failing tests but names none.",
	Rationale:  "The successor cannot distinguish a known failure from a new one.",
	Contract:   "compact",
	Bad:        "## Current working tree\n\n- Tests: `make test` has 14 passing and 1 failing.",
	Good:       "## Current working tree\n\n- Tests: `make test` has 14 passing and 1 failing, `TestTimeout`, with \"deadline exceeded\".",
	Exceptions: "`0 failing`, and failures that were fixed.",
})

func checkFailureUnnamed(p *Pass) {
	_, blocks := p.listTestBlocks()
	if span, ok := findTestFailure(blocks); ok && !hasTestName(blocks) {
		p.Report(span, "%s names no test; say which ones fail", p.quoteSpan(span))
	}
}

var findTestNames = newTokenFinder(func(text *document.TokenizedText, i int) bool {
	word := text.Word(i)
	span, inCode := text.CodeSpanAt(i)
	return text.Tokens[i].IsQuoted || !text.Matches(testWord, i) && word != "testing" && word != "tested" &&
		(containsAny(word, "test", ".spec", "_") || inCode && span.First == span.Last && !text.Matches(runnerWord, i))
})

func hasTestName(blocks []*document.Block) bool {
	return slices.ContainsFunc(blocks, func(block *document.Block) bool {
		return isCode(block) || block.Parent != nil || len(findTestNames(block)) > 0
	})
}
