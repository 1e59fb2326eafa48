package extract

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/phrase"
)

var (
	headLabels = phrase.Named("extract.head_labels")
	// weakHeadLabels mean HEAD only as the label of a status field.
	weakHeadLabels    = phrase.Named("extract.weak_head_labels")
	ownHeadQualifiers = phrase.Named("extract.own_head_qualifiers")
	baselineLabels    = phrase.Named("extract.baseline_labels")
)

// setCommitState decides whether c is history, the HEAD of the handoff's work, or only mentioned.
func (x *blockExtractor) setCommitState(c *candidate, context *commitContext) {
	i, head := c.first, context.headLabel
	if x.isHistoricalCommit(i, context) {
		c.State, c.RetiresID = claim.NotAsserted, x.hasPrefix(rewriteWords, i)
		if !context.hasHeadLabel || x.hasPrefix(formerCommitWords, i) || x.hasPrefix(formerCommitWords, head) || x.hasPrefix(rewriteWords, head) {
			return
		}
	}
	if !context.hasHeadLabel && x.hasWeakHeadLabel(i) {
		x.markHead(c)
		c.Rank = claim.RankWeakLabel
	} else if context.hasHeadLabel && x.isOwnHeadLabel(head) || context.isCurrentBranchTip {
		x.markHead(c)
		c.Ambiguity.AddIf(context.hasHeadLabel && x.Matches(baselineLabels, head), claim.LabelledAsBaseline)
	}
}

func (x *blockExtractor) hasWeakHeadLabel(i int) bool {
	label, ok := x.findPrefix(weakHeadLabels, i)
	return ok && x.followsLabel(i) && x.isStatusSection() && x.startsClause(label) && !x.SameSentence(label-1, label) &&
		!x.isStepDetail && !x.isNestedKey(label)
}

// isNestedKey is true for an indented key in pasted data, which describes the key above it.
func (x *blockExtractor) isNestedKey(i int) bool {
	before := x.Text[:x.Tokens[i].Start]
	return x.firstParentKeyEnd >= 0 && x.firstParentKeyEnd < len(before) && strings.HasSuffix(before, "  ")
}

// isOwnHeadLabel distinguishes "HEAD" at token label from "main's HEAD" and "the PR head".
func (x *blockExtractor) isOwnHeadLabel(label int) bool {
	token := &x.Tokens[label]
	if x.findSubjectInSentence(len(x.claims), label, claim.Pull, claim.Run) != nil && x.Raw(label) != "HEAD" {
		return false
	}
	if branch := x.findSubjectInSentence(len(x.claims), label, claim.Branch); branch != nil {
		return branch.State == claim.Current || x.startsClause(label) && !token.InBrackets && x.Tokens[label+1].HasColon != token.HasColon
	}
	// A bracket after a name gives the head of that thing.
	if token.InBrackets && x.isWholeCodeSpan(label-1) && !x.Tokens[label-1].InBrackets {
		return false
	}
	return x.startsClause(label) && !x.followsLabel(label) || x.Matches(ownHeadQualifiers, label-1) ||
		x.followsLabel(label) && x.isStatusSection()
}

// markHead makes c Current, if the text states it for this checkout now.
func (x *blockExtractor) markHead(c *candidate) {
	if c.MayBeExternal || !x.statesCheckout(c.first) || x.isInstruction() || !x.isStatusSection() && !x.followsLabel(c.first) {
		return
	}
	c.State = claim.Current
	if !x.isStatusSection() {
		c.Rank = claim.RankOutsideStatusSection
	}
}
