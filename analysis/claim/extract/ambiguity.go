package extract

import (
	"path"

	"handoff/analysis/claim"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
)

// ambiguityCheck adds reason to the claim at index if applies returns true.
type ambiguityCheck struct {
	reason  claim.Ambiguity
	applies func(x *blockExtractor, index int) bool
}

func (x *blockExtractor) runAmbiguityChecks(checks []ambiguityCheck, index int) {
	for _, check := range checks {
		x.claims[index].Ambiguity.AddIf(check.applies(x, index), check.reason)
	}
}

// checkoutChecks apply to claims about the state of the checkout. Outside a plain status
// statement, the same words as often describe an earlier session, a pull request or another machine.
var checkoutChecks = []ambiguityCheck{
	{claim.OutsideStatusSection, isOutsideStatusSection},
	{claim.LongParagraph, isLongParagraph},
	{claim.MayDescribeOtherWork, mayDescribeOtherWork},
	{claim.MayNotBeCheckedOut, mentionsBranchRemoval},
	{claim.OtherLanguage, func(x *blockExtractor, index int) bool { return x.isNonEnglish(x.claims[index].first) }},
}

var testResultAdjectives = phrase.Named("extract.test_result_adjectives")

func isOutsideStatusSection(x *blockExtractor, index int) bool {
	return !x.hasStatusHeadings || x.claims[index].Rank == claim.RankOutsideStatusSection
}

func isLongParagraph(x *blockExtractor, _ int) bool {
	const maxStatementTokens = 60
	return !x.isCode && len(x.Tokens) > maxStatementTokens
}

func mentionsBranchRemoval(x *blockExtractor, index int) bool {
	c := &x.claims[index]
	return c.Kind == claim.Branch && c.State == claim.Current &&
		x.occursNear(branchRemovalWords, c.first) && !x.occursNear(unmergedWords, c.first)
}

// mayDescribeOtherWork is true for "not pushed" beside another branch, for the branch in
// "PR #4 (branch x)" and "In review: branch x", and for a HEAD that follows a test result or another checkout's path.
func mayDescribeOtherWork(x *blockExtractor, index int) bool {
	switch c := &x.claims[index]; {
	case c.State == claim.Unpushed && c.ID == "":
		return x.hasClaim(isOtherBranch)
	case c.State != claim.Current:
		return false
	case c.Kind == claim.Commit:
		other := x.findSubject(index, c.first, claim.Path)
		return other != nil && pathutil.IsRooted(other.ID) && x.Tokens[c.first].InBrackets ||
			x.Word(c.first-2) == "at" && x.Matches(testResultAdjectives, c.first-3)
	default:
		label, hasLabel := x.findPrefix(branchLabels, c.first)
		return hasLabel && !x.followsLabel(c.first) &&
			(x.Tokens[label].InBrackets || label > 0 && x.Tokens[label-1].HasColon && !x.Matches(statusHeadingWords, label-1))
	}
}

func isOtherBranch(c *candidate) bool {
	return c.Kind == claim.Branch && c.IsID() && c.State != claim.Current && !isDefaultBranchName(path.Base(c.ID))
}
