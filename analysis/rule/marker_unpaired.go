package rule

import "strings"

var _ = register(Rule{Name: "marker-unpaired", Level: Warning, Scope: AllHandoffs, Check: checkMarkerUnpaired}, Doc{
	Summary:   "A measured block is missing its opening or closing comment.",
	Rationale: "The block cannot be refreshed, and its lines are treated as text that the author wrote.",
	Bad:       "- Stashes: 0\n\n<!-- /handoff-measured -->",
	Good:      "- Stashes: 0",
	Fix:       "Removes the remaining comment and keeps the text. Insert the block again to measure it.",
})

func checkMarkerUnpaired(p *Pass) {
	for _, marker := range p.UnpairedMarkers {
		missing, removed := "closing", marker
		if strings.HasPrefix(strings.TrimLeft(p.Doc.Slice(marker), "<!- "), "/") {
			missing = "opening"
		}
		if lines := p.Doc.WholeLines(marker); strings.TrimSpace(p.Doc.Slice(lines)) == p.Doc.Slice(marker) {
			removed = lines
		}
		p.Report(marker, "This measured block has no %s marker and cannot be refreshed; restore it, or remove this marker", missing).
			AddFixes(p.NewFix("Remove the marker", replaceSpan(removed, "")))
	}
}
