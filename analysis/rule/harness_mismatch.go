package rule

import (
	"slices"

	"handoff/analysis/document"
	"handoff/analysis/note"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "harness-mismatch", Level: Warning, Check: checkHarnessMismatch}, Doc{
	Summary:      "The launch command starts a different harness from the one that the handoff names.",
	Rationale:    "The handoff is written for one agent's tools and conventions.",
	Precondition: "the handoff says `Harness: Claude Code`.",
	Contract:     "lineage",
	Bad:          "## 9 · Conventions the owner cares about\n\n- Launch the successor with `codex \"read the handoff\"`.",
	Good: "## 9 · Conventions the owner cares about\n\n- Launch the successor with `claude \"read the handoff\"`.\n" +
		"- Get a second review from `codex review`.",
	Exceptions: "Other agents that are run as tools.",
})

var launchWord = phrase.Named("rule.launch_word")

func checkHarnessMismatch(p *Pass) {
	harness := p.FindHarness()
	for _, block := range p.authoredBlocks {
		text := block.Tokenized()
		if harness == "" || !text.Contains(note.HarnessNames) || !p.isLaunchInstruction(block) {
			continue
		}
		var commands []int
		for i := range text.Tokens {
			if text.Matches(note.HarnessNames, i) && isCommandName(block, i) {
				commands = append(commands, i)
			}
		}
		isDeclaredHarness := func(i int) bool { return text.Word(i) == harness }
		if len(commands) > 0 && !slices.ContainsFunc(commands, isDeclaredHarness) && !isPrecededBy(text, commands[0], negation) {
			span := block.TokenSpan(commands[0], commands[0])
			p.Report(span, "The successor is launched with %s, but the harness is %s; use the same one", p.quoteSpan(span), harness)
		}
	}
}

// isLaunchInstruction reports whether block has a launchWord, or is the code block after one that does.
func (p *Pass) isLaunchInstruction(block *document.Block) bool {
	return block.Tokenized().Contains(launchWord) ||
		isCode(block) && block.Index > 0 && p.Doc.Blocks[block.Index-1].Tokenized().Contains(launchWord)
}

// isCommandName reports whether token i of block is the first word of a shell command.
func isCommandName(block *document.Block, i int) bool {
	text := block.Tokenized()
	span, inCode := text.CodeSpanAt(i)
	return inCode && span.First == i || isCode(block) && !text.SameSentence(i-1, i) || text.Word(i-1) == "&&"
}
