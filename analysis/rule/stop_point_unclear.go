package rule

import (
	"slices"
	"strings"

	"handoff/analysis/contract"
	"handoff/analysis/document"
)

var _ = register(Rule{Name: "stop-point-unclear", Level: Warning, Check: checkStopPointUnclear}, Doc{
	Summary:    "The stop point has no diagram.",
	Rationale:  "A diagram shows which steps are complete and which remain.",
	Contract:   "paired",
	Bad:        "## Stop point\n\nWe stopped somewhere in the testing.",
	Good:       "## Stop point\n\nretry written → **stopped here** → timeout test",
	Exceptions: "A code block, an image, a table, a checklist or a line with arrows counts as one.",
})

func checkStopPointUnclear(p *Pass) {
	if part := p.findFilledPart(contract.StopPoint); part != nil && !slices.ContainsFunc(part.Content(), isDiagram) {
		p.Report(part.Name, "%q has no diagram; draw the steps and mark where the work stopped, as in: done --> (stopped here) --> next",
			part.Section.Name)
	}
}

func isDiagram(block *document.Block) bool {
	text := block.Text()
	return isCode(block) || block.Kind == document.Row || block.IsUnchecked || block.Kind != document.Comment &&
		(strings.ContainsAny(text, "→←↓⇒➜➔▶►▼─│") || containsAny(text, "->", "=>", "![", "<img"))
}
