package rule

import (
	"strings"

	"handoff/analysis/contract"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "next-action-vague", Level: Warning, Check: checkNextActionVague}, Doc{
	Summary:    "The first action is a phrase such as \"continue from here\", with no command to run or file to open.",
	Rationale:  "The successor has to rediscover where the work stopped.",
	Contract:   "bullets",
	Bad:        "## Next steps\n\n1. Continue where we left off.",
	Good:       "## Next steps\n\n1. Continue with the timeout case in `src/upload_test.go`.",
	Exceptions: "Actions with at least one word that is specific to the work.",
})

var vagueVerb = phrase.Named("rule.vague_verb")

const vagueWords = "continue keep going carry on pick up resume proceed finish wrap complete go tbd from here there where we i you it " +
	"left off stopped the this that work working task tasks job implementation implementing rest remaining of with as before planned " +
	"needed above things please just and then next step steps what is was were previous last session development"

func checkNextActionVague(p *Pass) {
	for _, role := range []contract.Role{contract.FirstTask, contract.Steps, contract.Resume} {
		part := p.findFilledPart(role)
		if part == nil || role == contract.Steps && p.findSection(contract.FirstTask) != nil {
			continue
		}
		blocks := listNonEmptyBlocks(part, 2)
		block, text, first := blocks[0], blocks[0].Tokenized(), findFirstToken(part, blocks[0])
		vague := text.Contains(vagueVerb) && !strings.HasSuffix(block.Text(), ":") &&
			(len(blocks) == 1 || blocks[1].Parent != block && !isCode(blocks[1]))
		for i := first; vague && i < len(text.Tokens); i++ {
			vague = isOneOf(text.Word(i), vagueWords)
		}
		if vague {
			span := block.TokenSpan(first, len(text.Tokens)-1)
			p.Report(span, "%s is not an action; say what to run or open first", p.quoteSpan(span))
		}
	}
}
