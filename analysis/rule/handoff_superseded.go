package rule

var _ = register(Rule{Name: "handoff-superseded", Level: Info, Scope: Drift, Check: checkHandoffSuperseded}, Doc{
	Summary:      "A newer handoff in the same directory names this one as its predecessor, or describes the same branch.",
	Rationale:    "The reader may be resuming from an outdated file.",
	Precondition: "`handoff-search.md` in the same directory is dated 2026-03-10 12:00.",
	Bad:          "Date: 2026-03-09 10:00",
	Good:         "Date: 2026-03-10 14:20",
	Exceptions:   "A handoff that is archived or marks itself as superseded, and one that a directory search found. Both are past text.",
})

func checkHandoffSuperseded(p *Pass) {
	if p.Successor != "" {
		p.Report(p.findTitleSpan(), "This may not be the current handoff: %s; if it is obsolete, write \"Status: superseded\" at its top",
			p.Successor)
	}
}
