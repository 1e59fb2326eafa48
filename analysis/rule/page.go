package rule

import (
	"cmp"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/claim/severity"
	"handoff/analysis/contract"
	"handoff/snippets"
)

// Contracts returns the names of the built-in contracts that r applies to.
func (r *Rule) Contracts() []string {
	var names []string
	for _, c := range new(contract.Catalog).All() {
		if r.Scope != PerContract || slices.Contains(c.Rules, r.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

func (r *Rule) describeScope() string {
	switch r.Scope {
	case AllHandoffs:
		return "every handoff"
	case Drift:
		return "every current handoff"
	default:
		return strings.Join(r.Contracts(), ", ")
	}
}

// RenderPage returns the documentation of r as markdown.
func (r *Rule) RenderPage() string {
	parts := []string{"## " + r.Name, "Level: " + r.Level.String() + ". Applies to: " + r.describeScope() + ".", r.Doc.Summary}
	addParagraph := func(label, text string) {
		if text != "" {
			parts = append(parts, "**"+label+"** "+text)
		}
	}
	addParagraph("Why.", r.Doc.Rationale)
	addParagraph("Given:", r.Doc.Precondition)
	if r.Doc.Bad == r.Doc.Good {
		parts = append(parts, "Example:", formatExample(r.Doc.Bad))
	} else {
		parts = append(parts, "Bad:", formatExample(r.Doc.Bad), "Good:", formatExample(r.Doc.Good))
	}
	addParagraph("Fix.", r.Doc.Fix)
	addParagraph("Exceptions.", r.Doc.Exceptions)
	addParagraph("Lowered to info.", r.formatDowngrades(severity.AnyContract))
	addParagraph("Lowered to info if no contract is declared or configured.", r.formatDowngrades(severity.ImplicitContract))
	return strings.Join(parts, "\n\n") + "\n"
}

func formatExample(text string) string {
	return snippets.FormatFence("markdown", strings.Split(text, "\n")...)
}

// formatDowngrades lists the rows of severity.Downgrades for contracts that apply to r, or returns "" if there are none.
func (r *Rule) formatDowngrades(contracts severity.Contracts) (list string) {
	isReported := func(mismatch claim.Mismatch) bool { return slices.Contains(r.Mismatches, mismatch) }
	for _, downgrade := range severity.Downgrades {
		if downgrade.Contracts == contracts && slices.ContainsFunc(downgrade.Mismatches, isReported) {
			list = cmp.Or(list, "Possible reasons:\n") + "\n- " + downgrade.Explanation
		}
	}
	return list
}
