package rule

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"handoff/analysis/document"
)

var _ = register(Rule{Name: "contract-unknown", Level: Error, Scope: AllHandoffs, Check: checkContractUnknown, runsOnBlankFile: true}, Doc{
	Summary:    "The handoff declares a contract that does not exist.",
	Rationale:  "The handoff is checked only as freeform, so the intended contract's rules do not run.",
	Bad:        "<!-- handoff: freefrom -->\n# Handoff",
	Good:       "<!-- handoff: freeform -->\n# Handoff",
	Fix:        "Declares the contract with the most similar name.",
	Exceptions: "`<!-- handoff: off -->` opts a file out.",
})

func checkContractUnknown(p *Pass) {
	name, declaration := p.Recognition.UnknownName, p.Recognition.Declaration
	if name == "" {
		return
	}
	span := p.findLastOccurrence(declaration, name)
	valid := append(p.Catalog.Names(), "off")
	p.suggestName(p.Report(span, "Unknown contract %s; use %s", p.quoteSpan(span), joinAlternatives(valid)), valid)
}

// suggestName adds a fix that replaces the text of finding with the closest of names, if the edit distance is small enough.
func (p *Pass) suggestName(finding *Finding, names []string) {
	const maxDistance, maxNameLength = 3, 40
	word := strings.ToLower(p.Doc.Slice(finding.Span))
	computeDistance := func(name string) int { return levenshtein.ComputeDistance(word[:min(len(word), maxNameLength)], name) }
	nearest := slices.MinFunc(names, func(a, b string) int { return computeDistance(a) - computeDistance(b) })
	if computeDistance(nearest) <= min(maxDistance, len(nearest)/3) {
		finding.AddFixes(p.NewFix("Change to "+nearest, replaceSpan(finding.Span, nearest)))
	}
}

// findLastOccurrence returns the span of the last occurrence of name within outer.
func (p *Pass) findLastOccurrence(outer document.Span, name string) document.Span {
	return document.Span{End: len(name)}.Shift(outer.Start + max(strings.LastIndex(p.Doc.Slice(outer), name), 0))
}
