package rule

var _ = register(Rule{Name: "sections-unrecognised", Level: Info, Scope: AllHandoffs, Check: checkSectionsUnrecognised}, Doc{
	Summary:    "Too few headings match the contract's sections, so the file is checked as freeform.",
	Rationale:  "The headings may be in another language. This finding replaces one finding per missing section.",
	Bad:        "<!-- handoff: compact -->\n# Übergabe\n\n## Ziel\nUploads wiederholen.\n\n## Stand\nFertig.\n\n## Weiter\nTesten.",
	Good:       "<!-- handoff: freeform -->\n# Übergabe\n\n## Ziel\nUploads wiederholen.\n\n## Stand\nFertig.\n\n## Weiter\nTesten.",
	Exceptions: "To apply the whole contract, define your headings under `[aliases]` in `.handoff.toml`.",
})

func checkSectionsUnrecognised(p *Pass) {
	if p.HasUnknownSections {
		definition := p.Recognition.Contract
		p.Report(p.findTitleSpan(), `Too few headings match the %s contract, so this file is checked as freeform; `+
			`define them under [aliases] in .handoff.toml, as in %q = ["your heading"]`, definition.Name, definition.Sections[0].Name)
	}
}
