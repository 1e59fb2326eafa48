package rule

import "handoff/analysis/document"

var _ = register(Rule{Name: "section-duplicate", Level: Warning, Check: checkSectionDuplicate}, Doc{
	Summary:    "A section appears twice.",
	Rationale:  "A reader may find only one of the two, and cannot tell which is current.",
	Bad:        bulletsHeader + bulletsTree + bulletsSteps + bulletsRisks + "- Risks/gotchas: uploads over 2 GB time out",
	Good:       bulletsHeader + bulletsTree + bulletsSteps + "- Risks/gotchas: uploads over 2 GB time out",
	Exceptions: "Headings with different suffixes, such as `Next steps (API)` and `Next steps (UI)`, and sections under a history heading.",
})

func checkSectionDuplicate(p *Pass) {
	for _, part := range p.Parts {
		for _, duplicate := range part.Duplicates {
			if p.hasState(duplicate, stateMeasured) || p.hasState(part.StartBlock, stateMeasured) {
				continue
			}
			name := duplicate.Span
			if label, ok := duplicate.Label(); ok {
				name = label.Name
			}
			p.Report(name, "The section %q is already on line %d; merge the two", part.Section.Name, p.Doc.LineNumber(part.Name)).
				Related = []document.Span{part.Name}
		}
	}
}
