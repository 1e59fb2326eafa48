package rule

var _ = register(Rule{Name: "perishable-no-recheck", Level: Warning, Check: checkPerishableNoRecheck}, Doc{
	Summary:   "A perishable item has no command to verify it again.",
	Rationale: "The successor must verify the item before acting on it, and needs the command for that.",
	Contract:  "lineage",
	Bad:       "## 7 · Live state you inherit\n\n- PERISHABLE, measured 14:20: the importer runs as PID `4242`.",
	Good:      "## 7 · Live state you inherit\n\n- PERISHABLE, measured 14:20: the importer runs as PID `4242`. Re-verify: `ps -p 4242`",
	Fix:       "Adds the command for the item's id.",
})

func checkPerishableNoRecheck(p *Pass) {
	for _, it := range p.listPerishables() {
		if !it.hasRecheck() {
			finding := p.Report(p.findMarkSpan(&it), `This perishable item has no recheck command; add "Re-verify:" and a command`)
			if p.findRecheckCommand(&it) != "" {
				finding.AddFixes(p.newPerishableFix(it))
			}
		}
	}
}
