package rule

import (
	"handoff/analysis/document"
	"handoff/analysis/pathutil"
)

var _ = register(Rule{Name: "companion-backlink", Level: Warning, Check: checkCompanionBacklink}, Doc{
	Summary:      "The skill does not link back to the summary.",
	Rationale:    "A reader who opens the skill first would miss the status of the work.",
	Precondition: "in the bad case, the skill does not mention `session_summary_v0.1.md`.",
	Contract:     "paired",
	Bad:          exampleMeta + "`skills/handoff/retries/SKILL.md`",
	Good:         exampleMeta + "`skills/handoff/retries/SKILL.md`",
	Fix:          "Adds the link under the skill's title.",
})

func checkCompanionBacklink(p *Pass) {
	companion := p.Companion
	name, skill := p.readClaimedFile(companion)
	summaryPath, inside := pathutil.Relative(p.Repo.Handoff.Root, p.Path)
	if !inside || !skill.Value.Exists || p.hasBacklink(skill.Value) || !p.isCurrent() {
		return
	}
	p.Report(companion.Span, "The skill %s does not link to this summary; add the path %s", p.quoteSpan(companion.Span), summaryPath).
		AddFixes(Fix{Title: "Add the link to the skill", Change: func() (document.Change, error) {
			return editOtherFile(name, skill, func(doc *document.Document) document.Edit {
				return insertBelowTitle(doc, "- Companion summary: "+formatCode(summaryPath)+" (one-time)")
			})
		}})
}
