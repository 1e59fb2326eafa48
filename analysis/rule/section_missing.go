package rule

import (
	"strings"

	"handoff/analysis/compose"
	"handoff/analysis/contract"
	"handoff/analysis/document"
)

const (
	skillHeader = "<!-- handoff: paired-skill -->\n# Bisecting a flaky test\n\nLifetime: permanent. " +
		"Companion summary: `docs/session_summary_v1.md`\n\n**When to use:** a test fails now and then.\n\n"
	skillBody = "**Procedure:**\n1. Run it 100 times at each step.\n\n**Pitfalls:** cached results.\n\n**Verification:** 1,000 runs pass."
)

var _ = register(Rule{Name: "section-missing", Level: Error, Check: checkSectionMissing, runsOnInferredContract: true}, Doc{
	Summary:   "A section that the contract requires is absent.",
	Rationale: "A reader cannot distinguish a forgotten section from one with nothing to report.",
	Bad:       skillHeader + skillBody,
	Good:      skillHeader + "**Prerequisites:** a way to run one test.\n\n" + skillBody,
	Fix:       "Inserts the section in contract order, in the style of the other sections, with measured values where possible.",
	Exceptions: "A section may be any heading, a bold label, a `Label:` bullet or a tag. If the contract is only inferred, the level is " +
		"info.",
})

func checkSectionMissing(p *Pass) {
	definition := p.Recognition.Contract
	for i := range definition.Sections {
		if section := &definition.Sections[i]; p.Parts.FindBySection(section) == nil {
			title := `Insert the section "` + SanitizeLine(section.Name) + `"`
			p.Report(p.findTitleSpan(), "The section %q is missing; the %s contract requires it", section.Name, definition.Name).
				AddFixes(p.newLazyFix(title, func() document.Edit { return p.insertSection(section) }))
		}
	}
}

func (p *Pass) insertSection(section *contract.Section) document.Edit {
	parts, body := p.listTopLevelParts(), p.fillTemplate(section.Body, p.Recognition.Contract, "")
	if len(parts) == 0 {
		return compose.InsertAfter(p.Doc, len(strings.TrimRight(p.Doc.Text, "\r\n")), "## "+section.Heading()+"\n\n"+body)
	}
	for _, part := range parts {
		if p.findSectionIndex(part.Section) > p.findSectionIndex(section) {
			return insertText(p.findPartSpan(part).Start, p.formatSection(part, section, body)+"\n\n")
		}
	}
	last := parts[len(parts)-1]
	return insertText(p.findPartSpan(last).End, "\n\n"+p.formatSection(last, section, body))
}

// formatSection formats section and its body in the same markdown style as sibling.
func (p *Pass) formatSection(sibling *contract.Part, section *contract.Section, body string) string {
	startBlock, name := sibling.StartBlock, section.Name
	if strings.ContainsAny(p.Doc.Text[sibling.Name.Start:p.findNameSpan(sibling).Start], digits) {
		name = section.Heading()
	}
	label := name + ":"
	if found, _ := startBlock.Label(); found.IsBold {
		label = "**" + label + "**"
	}
	switch startBlock.Kind {
	case document.Heading:
		return strings.Repeat("#", startBlock.Level) + " " + name + "\n\n" + body
	case document.Tag:
		return "<" + formatTagName(section) + ">\n\n" + body + "\n\n</" + formatTagName(section) + ">"
	case document.Item:
		marker := p.Doc.Slice(startBlock.Marker) + " "
		return marker + label + "\n" + indentLines(body, strings.Repeat(" ", len(marker)))
	default:
		return label + "\n\n" + body
	}
}
