package rule

import (
	"handoff/analysis/contract"
	"handoff/analysis/document"
)

var _ = register(Rule{Name: "section-misnamed", Level: Warning, Check: checkSectionMisnamed}, Doc{
	Summary:    "A heading is similar to the name of a section that is otherwise missing.",
	Rationale:  "People and scripts search for a section by its name.",
	Bad:        bulletsHeader + bulletsTree + "- Nxet steps: write the test in `upload_test.go`\n" + bulletsRisks,
	Good:       bulletsHeader + bulletsTree + "- NEXT STEP: write the test in `upload_test.go`\n" + bulletsRisks,
	Fix:        "Renames it, and keeps its number.",
	Exceptions: "Case, plurals, numbering, emoji, punctuation and words after the name do not matter. Settings can add aliases.",
})

func checkSectionMisnamed(p *Pass) {
	for _, part := range p.Parts {
		if part.IsMisnamed {
			name := p.findNameSpan(part)
			p.Report(name, "%s is similar to the section name %q; rename it", p.quoteSpan(name), part.Section.Name).
				AddFixes(p.NewFix(`Rename to "`+SanitizeLine(part.Section.Name)+`"`, p.renameSection(part)...))
		}
	}
}

func (p *Pass) renameSection(part *contract.Part) []document.Edit {
	if part.StartBlock.Kind != document.Tag {
		return []document.Edit{replaceSpan(p.findNameSpan(part), part.Section.Name)}
	}
	edits := []document.Edit{replaceSpan(part.Name, formatTagName(part.Section))}
	if closingTag := p.Doc.BlockAt(part.End); closingTag != nil && closingTag.Text() == "</"+part.StartBlock.Text()[1:] {
		edits = append(edits, replaceSpan(closingTag.Span, "</"+formatTagName(part.Section)+">"))
	}
	return edits
}
