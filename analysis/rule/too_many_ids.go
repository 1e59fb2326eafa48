package rule

import "handoff/analysis/claim/extract"

var _ = register(Rule{Name: "too-many-ids", Level: Error, Scope: AllHandoffs, Check: checkTooManyIDs}, Doc{
	Summary:      "The file has more than 20,000 ids, so none of them is checked.",
	Rationale:    "Without this finding, the unchecked file would appear to have no drift.",
	Precondition: "the line is repeated 20,001 times.",
	Bad:          "- Fixed in commit `4be91c0`.",
	Good:         "- Fixed; the commits are in the log.",
})

func checkTooManyIDs(p *Pass) {
	if p.HasTooManyClaims {
		p.Report(p.findTitleSpan(), "This file has more than %d ids, so none was checked; link to long logs and lists, or split it",
			extract.MaxClaims)
	}
}
