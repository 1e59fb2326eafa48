package analysis

import (
	"cmp"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
	"handoff/analysis/redact"
	"handoff/analysis/rule"
	"handoff/snippets"
)

// Hover describes the claim at Span, in markdown and in plain text.
type Hover struct {
	Span            document.Span
	Markdown, Plain string
}

// verifyClaimAt returns the claim at offset, or nil. It verifies no other claim, so that a hover queries only the facts that it shows.
func (h *Handoff) verifyClaimAt(offset int) *claim.Verified {
	var touching []claim.Claim
	for i := range h.note.Claims {
		if c := &h.note.Claims[i]; c.Span.Touches(document.EmptySpan(offset)) {
			touching = append(touching, *c)
			touching[len(touching)-1].IsInspected = true
		}
	}
	verified := h.verifyClaims(touching, nil)
	for i := range verified {
		if offset < verified[i].Span.End || i == len(verified)-1 {
			return &verified[i]
		}
	}
	return nil
}

// VerifyClaimAt returns the result of the claim at offset, without querying the additional facts that Hover shows.
func (h *Handoff) VerifyClaimAt(offset int) claim.Result {
	if c := h.verifyClaimAt(offset); c != nil {
		return c.Result
	}
	return claim.NotAClaim
}

var resultIcons = [...]string{claim.Pending: "…", claim.Holds: "✓", claim.Exists: "○", claim.Differs: "✗", claim.Unknown: "?"}

// Hover describes the claim at offset: its asserted state, its verdict, the age of the measurement and a recheck command.
func (h *Handoff) Hover(offset int) (Hover, bool) {
	c := h.verifyClaimAt(offset)
	if c == nil || c.Result == claim.Pending && !c.KindIsExplicit {
		return Hover{}, false
	}
	lines := h.verifier.DescribeClaim(c)
	lowered := ""
	if c.Drift != nil && !c.InPastText {
		lowered = rule.ApplySeverityPolicy(c, h.note.Recognition.IsExplicit()).WithLevels(h.in.getConfig().Levels).Lowered
	}
	render := func(formatText, formatCode func(string) string, strongDelimiter string) string {
		status := strongDelimiter + resultIcons[c.Result] + " " + c.Result.String() + strongDelimiter
		title := status + " · " + string(c.Kind) + " " + formatCode(c.Text) + formatText(describeAssertion(c))
		parts := []string{title, formatText(capitalizeDetail(c.Detail))}
		if lowered != "" {
			parts = append(parts, formatText("Lowered to info, because "+lowered+"."))
		}
		if len(lines) > 0 {
			var list []string
			for _, line := range lines {
				list = append(list, "- "+formatText(line))
			}
			parts = append(parts, strings.Join(list, "\n"))
		}
		var footer []string
		if !c.MeasuredAt.IsZero() {
			footer = append(footer, "Measured "+snippets.FormatAge(c.MeasuredAt, h.in.Now))
		}
		if command := h.verifier.FormatRecheck(c); command != "" {
			footer = append(footer, "Recheck: "+formatCode(command))
		}
		if command := h.findRecheckCommand(c); command != "" {
			footer = append(footer, "Command in the handoff (not run): "+formatCode(command))
		}
		return strings.TrimSpace(strings.Join(append(parts, strings.Join(footer, " · ")), "\n\n"))
	}
	formatCode := func(text string) string { return snippets.FormatCode(redact.Text(text)) }
	return Hover{c.Span, render(rule.SanitizeMarkdown, formatCode, "**"), render(rule.SanitizeLine, rule.SanitizeLine, "")}, true
}

func describeAssertion(c *claim.Verified) string {
	switch {
	case c.InPastText:
		return ", in a past section or handoff"
	case c.State == claim.Mentioned || c.Kind == claim.Time || !c.IsID():
		return ""
	case c.State == claim.Current && c.Kind == claim.Commit:
		return ", stated as HEAD"
	}
	return ", stated as " + string(c.State)
}

// capitalizeDetail capitalizes detail if it starts with a common word, and so not with a case-sensitive id.
func capitalizeDetail(detail string) string {
	words := []string{"it ", "its ", "the ", "no ", "not ", "still ", "exists", "there ", "commit ", "branch ", "process ", "line ", "this "}
	if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(detail, word) }) {
		return strings.ToUpper(detail[:1]) + detail[1:]
	}
	return detail
}

var recheckLabels = phrase.Named("analysis.recheck_labels")

// findRecheckCommand returns the code span after a label such as "Re-verify" in c's list item, or "".
func (h *Handoff) findRecheckCommand(c *claim.Verified) string {
	for _, block := range h.in.Doc.Subtree(c.Block.RootItem()) {
		for _, last := range block.Tokenized().FindAll(recheckLabels) {
			if code, ok := block.Tokenized().CodeSpanAt(last + 1); ok {
				return h.note.Excerpt(code.Shift(block.Start))
			}
		}
	}
	return ""
}

// Hint is an inlay hint with a verdict, shown at the end of Span. Label and Tooltip are plain text.
type Hint struct {
	Span           document.Span
	Label, Tooltip string
}

// Hints returns a hint for each counted claim.
func (h *Handoff) Hints() (hints []Hint) {
	for _, c := range h.getVerdicts() {
		// An id that is described as past or planned asserts nothing, so "?" would be noise.
		if !c.IsCounted() || c.Result == claim.Pending || c.Result == claim.Unknown && c.State == claim.NotAsserted {
			continue
		}
		hint := Hint{Span: c.Span, Label: cmp.Or(rule.SanitizeLine(c.Badge), resultIcons[c.Result]), Tooltip: rule.SanitizeLine(c.Detail)}
		text := c.Block.Tokenized()
		if code, ok := text.CodeSpanAt(text.TokenAfter(c.Span.Start - c.Block.Start)); ok && c.Block.Start+code.End == c.Span.End {
			hint.Span.End = c.Block.Start + code.OuterSpan.End
		}
		hints = append(hints, hint)
	}
	return hints
}
