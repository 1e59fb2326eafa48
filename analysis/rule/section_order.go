package rule

import (
	"slices"

	"handoff/analysis/contract"
	"handoff/analysis/document"
)

const (
	bulletsHeader = "<!-- handoff: bullets -->\n# Handoff: retry uploads\n\n- Scope/status: the retry is written; its test remains\n"
	bulletsTree   = "- Working tree: not applicable\n- Branch/PR: none\n- Live processes: none\n- Tests/checks: none\n"
	bulletsSteps  = "- Next steps: write the test in `upload_test.go`\n"
	bulletsRisks  = "- Risks/gotchas: none\n"
)

var _ = register(Rule{Name: "section-order", Level: Warning, Check: checkSectionOrder}, Doc{
	Summary:   "The sections are not in the contract's order.",
	Rationale: "Readers who know the contract expect its order.",
	Bad:       bulletsHeader + bulletsSteps + bulletsTree + bulletsRisks,
	Good:      bulletsHeader + bulletsTree + bulletsSteps + bulletsRisks,
	Fix: "Reorders the sections (safe). Text that belongs to no section stays where it is. " +
		"There is no fix if a section would move under another heading, or into or out of an HTML element that hides or strikes it.",
	Exceptions: "Sections that the contract does not define can be anywhere.",
})

func checkSectionOrder(p *Pass) {
	parts := p.listTopLevelParts()
	compareParts := func(a, b *contract.Part) int { return p.findSectionIndex(a.Section) - p.findSectionIndex(b.Section) }
	if slices.IsSortedFunc(parts, compareParts) {
		return
	}
	sorted := slices.SortedFunc(slices.Values(parts), compareParts)
	// The part that is furthest from its sorted index is most likely the one that was moved.
	movedIndex, maxDistance := 0, 0
	for index, part := range sorted {
		if distance := slices.Index(parts, part) - index; max(distance, -distance) > maxDistance {
			movedIndex, maxDistance = index, max(distance, -distance)
		}
	}
	position := "first"
	if movedIndex > 0 {
		position = `after "` + sorted[movedIndex-1].Section.Name + `"`
	}
	finding := p.Report(sorted[movedIndex].Name, "The section %q is out of order; it belongs %s", sorted[movedIndex].Section.Name, position)
	if !slices.ContainsFunc(parts, func(part *contract.Part) bool { return !canSwapParts(part, parts[0]) }) {
		finding.AddFixes(p.newSafeFix("Reorder the sections", nil, func() (edits []document.Edit) {
			for index, part := range parts {
				if part != sorted[index] {
					edits = append(edits, replaceSpan(p.findPartSpan(part), p.Doc.Slice(p.findPartSpan(sorted[index]))))
				}
			}
			return edits
		}))
	}
}

// canSwapParts reports whether part and other can be swapped without either absorbing the text that follows it.
func canSwapParts(part, other *contract.Part) bool {
	if len(part.Body) > 0 {
		if last := part.Body[len(part.Body)-1]; isCode(last) && last.OuterSpan.Start < last.Start && last.OuterSpan.End == last.End {
			return false
		}
	}
	return part.StartBlock.Kind == other.StartBlock.Kind && part.StartBlock.Level == other.StartBlock.Level && len(part.Duplicates) == 0
}
