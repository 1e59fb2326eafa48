package verify

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/redact"
	"handoff/snippets"
)

// Symbol verifies that a name or a quoted line that was in the code at its line's baseline is still there.
// A search of all code is too slow for each symbol, so one that no change has touched is no claim until a hover inspects it.
var Symbol = &Handler{requireCheckout((*Verifier).verifySymbol), (*Verifier).describeSymbol, formatSymbolRecheck, linkResolvedID}

func (v *Verifier) verifySymbol(c *claim.Claim) claim.Verdict {
	reference := claim.OperandOf[claim.CodeReference](c)
	if c.InPastText && !c.IsInspected {
		return notAClaim
	}
	missing := v.findMissingSymbol(c)
	switch {
	case missing.IsPending():
		return pending
	case missing.Value != nil:
		return v.reportMissingSymbol(c, missing.Value)
	case !missing.OK() && reference.HasCodeSyntax && !c.IsInspected:
		return unknown(missing.Reason).WithResolvedID(c.ID)
	}
	found := v.locateSymbol(c)
	switch {
	case found.IsPending():
		return pending
	case found.Value.Path != "":
		verdict := exists("it is at " + formatLocation(found.Value)).WithResolvedID(v.repo.Abs(found.Value.Path))
		verdict.CurrentLine = found.Value.Number
		return verdict
	case c.IsInspected && reference.HasCodeSyntax:
		return unknown(cmp.Or(found.Reason, "it is not in the code; it may be planned, removed or a library's")).WithResolvedID(c.ID)
	}
	return notAClaim
}

func getSymbolTerm(reference claim.CodeReference) fact.CodeTerm {
	return cmp.Or(reference.Name, reference.Quotation)
}

func formatLocation(line fact.CodeLine) string { return fmt.Sprintf("%s:%d", line.Path, line.Number) }

// locateSymbol returns the line that most likely defines c, or the zero line.
// It searches the file that the text names, and all code only if c is inspected.
func (v *Verifier) locateSymbol(c *claim.Claim) fact.Fact[fact.CodeLine] {
	reference := claim.OperandOf[claim.CodeReference](c)
	term := getSymbolTerm(reference)
	_, lines := v.searchCitedFile(reference.File, term)
	if len(lines.Value) == 0 && !lines.IsPending() && c.IsInspected {
		lines = v.searchCode("", term)
		if owned := v.filterByOwner(lines.Value, reference.Owner); len(owned.Value) > 0 || reference.Owner.Keyword != "" {
			lines = fact.Derive(owned.Value, fact.Combine(lines.Meta(), owned.Meta()))
		}
	}
	line, rank := term.SelectDefinition(lines.Value)
	if reference.IsPlainWord && reference.Owner.Keyword == "" && rank != fact.Declaration {
		return fact.PropagateFailure[fact.CodeLine](lines)
	}
	return fact.Derive(line, lines)
}

// searchCitedFile returns the one existing code file that cited can mean, or "", and its lines that contain term.
func (v *Verifier) searchCitedFile(cited string, term fact.CodeTerm) (string, fact.Fact[[]fact.CodeLine]) {
	if cited == "" || !fact.IsCodeFile(cited) {
		return "", fact.Of([]fact.CodeLine(nil))
	}
	files, name := v.repo.TrackedFiles(), path.Clean(cited)
	if !files.OK() {
		return "", fact.PropagateFailure[[]fact.CodeLine](files)
	}
	if relative, isInside := v.repo.Rel(v.repo.ExpandLocal(cited)); isInside {
		name = relative
	} else if matches := files.Value.FindBySuffix(name); len(matches) == 1 {
		name = matches[0]
	}
	content := v.readFile(name)
	text, err := document.Decode(content.Value.Bytes)
	if !content.Value.Exists || err != nil {
		return "", fact.PropagateFailure[[]fact.CodeLine](content)
	}
	var lines []fact.CodeLine
	number := 0
	for line := range strings.Lines(text) {
		number++
		if term.Matches(line) {
			lines = append(lines, fact.CodeLine{Path: name, Number: number, Text: line})
		}
	}
	return name, fact.Of(lines)
}

// searchCode searches the commit sha, or the working tree if sha is empty.
func (v *Verifier) searchCode(sha string, term fact.CodeTerm) fact.Fact[[]fact.CodeLine] {
	lines := fact.Get(v.repo, fact.CodeSearch{Root: v.repo.Root(), SHA: sha, Term: term})
	return fact.Derive(v.excludeHandoffLines(lines.Value), lines)
}

func (v *Verifier) excludeHandoffLines(lines []fact.CodeLine) []fact.CodeLine {
	if len(lines) == 0 {
		return nil
	}
	paths := v.repo.HandoffFiles()
	return slices.DeleteFunc(slices.Clone(lines), func(line fact.CodeLine) bool { return slices.Contains(paths, line.Path) })
}

// filterByOwner returns the lines that name owner, or else those whose file contains owner or has it in its path.
func (v *Verifier) filterByOwner(lines []fact.CodeLine, owner fact.CodeTerm) fact.Fact[[]fact.CodeLine] {
	if owner.Keyword == "" || len(lines) == 0 {
		return fact.Of(lines)
	}
	owners := v.searchCode("", owner)
	return fact.Derive(slices.DeleteFunc(slices.Clone(lines), func(line fact.CodeLine) bool {
		isSameFile := func(other fact.CodeLine) bool { return other.Path == line.Path }
		return len(owners.Value) < fact.MaxSearchFiles && !owner.Matches(line.Text) && !owner.Matches(line.Path) &&
			!slices.ContainsFunc(owners.Value, isSameFile)
	}), owners)
}

func (v *Verifier) reportMissingSymbol(c *claim.Claim, missing *missingSymbol) claim.Verdict {
	reference := claim.OperandOf[claim.CodeReference](c)
	subject, action := missing.term.String(), "removed"
	cause := "symbol " + subject
	switch {
	case missing.term == reference.Quotation && c.Block.Kind == document.Code:
		subject, action, cause = "the quoted text", "changed or removed", c.Block.Text()
	case missing.term == reference.Quotation:
		subject, action = "the quoted text", "changed or removed"
	case missing.newName != "" && missing.term.RankLine(missing.oldLine.Text) == fact.Reference:
		action = "replaced with " + missing.newName
	case missing.newName != "":
		action = "renamed to " + missing.newName
	case missing.movedTo.Path != "":
		action = "moved to " + formatLocation(missing.movedTo)
	}
	detail := subject + " is no longer in " + cmp.Or(missing.scope, "the code") + ": it was " + action + " " + v.formatRemoval(missing.removal)
	verdict := differs(claim.SymbolMissing, cause, detail).WithBadge("missing")
	if missing.movedTo.Path != "" {
		verdict.ResolvedID, verdict.CurrentLine = v.repo.Abs(missing.movedTo.Path), missing.movedTo.Number
	}
	if missing.newName == "" || redact.Text(missing.newName) != missing.newName {
		return verdict
	}
	span := reference.NameSpan
	if missing.term != reference.Name {
		span = reference.OwnerSpan
	}
	return verdict.WithBadge("renamed").WithCorrection(span.Shift(c.Span.Start), missing.newName)
}

func (v *Verifier) describeSymbol(c *claim.Verified, description *Description) {
	formatLine := func(line fact.CodeLine) string {
		// Masking comes first, because a truncated secret may not be recognized.
		return fmt.Sprintf("%s: %.160s", formatLocation(line), strings.TrimSpace(redact.Text(line.Text)))
	}
	if c.Result == claim.Exists {
		description.addLine("%s", formatLine(v.locateSymbol(c.Claim).Value))
	}
	if c.Result != claim.Differs {
		return
	}
	if missing := v.findMissingSymbol(c.Claim).Value; missing != nil {
		description.addLine("was at %s", formatLine(missing.oldLine))
		if missing.movedTo.Path != "" {
			description.addLine("now at %s", formatLine(missing.movedTo))
		}
		if missing.removal.Commit.SHA != "" {
			description.addLine("changed in %s", v.formatCommit(missing.removal.Commit))
		}
	}
}

func formatSymbolRecheck(c *claim.Verified) string {
	return snippets.QuoteShell("git", "grep", "-nw", getSymbolTerm(claim.OperandOf[claim.CodeReference](c.Claim)).Keyword)
}
