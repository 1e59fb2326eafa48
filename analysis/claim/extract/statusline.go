package extract

import (
	"strings"

	"handoff/analysis/claim"
)

// extractStatusLine reads the first line of "git status -sb", whose branch is token i, and reports whether it is one.
func (x *blockExtractor) extractStatusLine(i int) bool {
	if x.Raw(i-1) != "##" || !x.isCode && x.Tokens[i].CodeSpanID == 0 {
		return false
	}
	name, upstream, hasUpstream := strings.Cut(x.Raw(i), "...")
	if !isRefName(name) || name == "HEAD" || !hasUpstream && !x.isStatusLineWithoutUpstream(i) {
		return false
	}
	c := x.addSubstring(claim.Branch, i, 0, len(name))
	c.KindIsExplicit, c.State = true, claim.Current
	if x.isPlanned || x.isInstruction() {
		c.State = claim.NotAsserted
		return true
	}
	for first := i + 1; first <= i+3 && x.SameSentence(i, first+1); first++ {
		state := claim.State(strings.TrimPrefix(x.Word(first), "["))
		if count, ok := parseNumber(strings.TrimSuffix(x.Word(first+1), "]")); ok && (state == claim.Ahead || state == claim.Behind) {
			comparison := x.addStatement(claim.Branch, stateMatch{state, first, first + 1})
			comparison.ID, comparison.Operand = name, claim.Comparison{CommitCount: count, Base: upstream}
		}
	}
	return true
}

// isStatusLineWithoutUpstream distinguishes "## fix/x" from a markdown heading in code.
func (x *blockExtractor) isStatusLineWithoutUpstream(i int) bool {
	code, _ := x.CodeSpanAt(i)
	endsLine := x.isCode && !x.SameSentence(i, i+1) || !x.isCode && code.Last == i
	return endsLine && x.isStatusSection() && (strings.ContainsAny(x.Raw(i), "/-") || isDefaultBranchName(x.Raw(i)))
}
