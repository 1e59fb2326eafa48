package rule

import (
	"strings"
	"unicode"

	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var _ = register(Rule{Name: "ai-attribution", Level: Error, Check: checkAIAttribution}, Doc{
	Summary:    "A line credits an AI as a co-author or with \"generated with\".",
	Rationale:  "The convention forbids AI credits in anything that is written to the repository.",
	Contract:   "lineage",
	Bad:        "## 9 · Conventions the owner cares about\n\n- Small commits.\n\nGenerated with Claude Code",
	Good:       "## 9 · Conventions the owner cares about\n\n- Small commits, with no `Co-Authored-By: Claude` trailer.",
	Fix:        "Removes the line.",
	Exceptions: "Lines that name the harness or only discuss such credits.",
})

var (
	creditWord = phrase.Named("rule.credit_word")
	aiName     = phrase.Named("rule.ai_name")
)

func checkAIAttribution(p *Pass) {
	for _, block := range p.authoredBlocks {
		text := block.Tokenized()
		for first, last := range text.FindAll(creditWord) {
			credit := block.TokenSpan(first, last)
			line := p.findLine(credit.Start)
			// In a header, "Written by: Claude Code" names the harness.
			if !text.Matches(aiName, last+1) || text.Tokens[last].HasColon && last > first || credit.Start-line.Start > maxTokenDistance ||
				strings.ContainsFunc(p.Doc.Text[line.Start:credit.Start], unicode.IsLetter) || block.Kind == document.Row {
				continue
			}
			span, removed := document.Span{Start: credit.Start, End: min(line.End, block.End)}, p.Doc.WholeLines(line)
			finding := p.Report(span, "%s credits an AI; remove it", p.quoteSpan(span))
			if end := findToken(block, document.EmptySpan(span.End-1)); end-last <= maxTokenDistance/2 {
				finding.AddFixes(p.NewFix("Remove the credit", replaceSpan(removed, "")))
			}
		}
	}
}
