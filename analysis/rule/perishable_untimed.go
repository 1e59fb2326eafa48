package rule

var _ = register(Rule{Name: "perishable-untimed", Level: Error, Check: checkPerishableUntimed}, Doc{
	Summary:    "A perishable item has no wall-clock time.",
	Rationale:  "The successor cannot tell whether it is a minute or a day old.",
	Contract:   "lineage",
	Bad:        "## 7 · Live state you inherit\n\n- PERISHABLE: the importer runs as PID `4242`. Re-verify: `ps -p 4242`",
	Good:       "## 7 · Live state you inherit\n\n- PERISHABLE, measured 14:20: the importer runs as PID `4242`. Re-verify: `ps -p 4242`",
	Fix:        "Adds the measurement time, if the item's ids were just verified.",
	Exceptions: "A bare `HH:MM` uses the header's date. A time on the section name or an introduction applies to the items under it.",
})

func checkPerishableUntimed(p *Pass) {
	for _, it := range p.listPerishables() {
		if !p.isTimed(&it) {
			finding := p.Report(p.findMarkSpan(&it), "This perishable item has no time; say when it was measured, as HH:MM")
			if _, ok := p.findMeasurementTime(&it); ok {
				finding.AddFixes(p.newPerishableFix(it))
			}
		}
	}
}
