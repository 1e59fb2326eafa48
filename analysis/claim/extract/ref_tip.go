package extract

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/phrase"
)

var (
	// tipConnectors occur between a ref and its commit, tipSuffixes between a commit and its ref, and refQualifiers before a ref.
	tipConnectors = phrase.Named("extract.tip_connectors")
	tipSuffixes   = phrase.Named("extract.tip_suffixes")
	refQualifiers = phrase.Named("extract.ref_qualifiers")
	// baseWords introduce the commit at which a ref was when the work started.
	baseWords          = phrase.Named("extract.base_words")
	latestCommitLabels = phrase.Named("extract.latest_commit_labels")
	containmentVerbs   = phrase.Named("extract.containment_verbs")
)

// extractRefTips reads "`main` is at X", "main@X", "X is the tip of `main`" and "`main` contains X".
func (x *blockExtractor) extractRefTips() {
	for index := range x.idCount {
		c := &x.claims[index]
		isTag := c.Kind == claim.Branch && isVersionTag(c.ID)
		isUnread := c.Kind == claim.Commit && c.State == claim.Mentioned || isTag && (c.State == claim.Mentioned || c.State == claim.NotAsserted)
		if !isUnread || c.Repo != nil || c.LabeledAsOtherID || !x.statesCheckout(c.first) {
			continue
		}
		if isTag {
			x.extractTagTip(index)
		} else if verb := c.first - 1; x.Matches(containmentVerbs, verb) && x.readRefName(verb-1) != "" && x.startsRefStatement(verb-1) {
			x.setMergeState(index, stateMatch{claim.Merged, verb, verb}, x.readRefName(verb-1))
		} else if ref := x.findRefOfTip(c); ref != "" {
			x.markRefTip(index, ref)
			x.extractEqualRefs(index)
		}
	}
}

// extractEqualRefs adds a claim for each further ref in "`main` = `origin/main` = X", where X is the claim at index.
func (x *blockExtractor) extractEqualRefs(index int) {
	_, last := x.findRefBefore(x.claims[index].first)
	for i := last - 1; i > last-maxTokenDistance && x.isWord(i, "=", "==", "and", "/") && x.SameClause(i-1, last); i -= 2 {
		if ref := x.readRefName(i - 1); ref != "" {
			c := x.addStatement(claim.Commit, stateMatch{claim.RefTip, i, i})
			c.ID = x.claims[index].ID
			x.markRefTip(len(x.claims)-1, ref)
		}
	}
}

// extractTagTip reads "HEAD is at `v1.2`" and "`main` = `v1.2`". In "`main` is at v1.2", the tag may be only a version number.
func (x *blockExtractor) extractTagTip(index int) {
	c := &x.claims[index]
	if ref := x.findRefOfTip(c); ref == "HEAD" || ref != "" && !isVersionTag(ref) && x.isWord(c.first-1, "=", "==", "tag") {
		x.markRefTip(index, ref)
	}
}

func (x *blockExtractor) markRefTip(index int, ref string) {
	c := &x.claims[index]
	if ref == "HEAD" && c.IsID() && c.Kind == claim.Commit {
		if x.markHead(c); c.State == claim.Current {
			return
		}
	}
	c.State, c.Ref = claim.RefTip, ref
	if !x.isStatusSection() {
		c.Rank = claim.RankOutsideStatusSection
	}
	x.runAmbiguityChecks(checkoutChecks, index)
}

// findRefOfTip returns the ref that is said to point to c, or "".
func (x *blockExtractor) findRefOfTip(c *candidate) string {
	i := c.first
	if last, ok := x.MatchAt(tipSuffixes, i+1); ok && x.SameSentence(i, last+1) && x.isCommitSubject(c) {
		return x.readRefName(last + 1)
	}
	if x.isLatestCommitField(i) {
		return "HEAD"
	}
	// A range, a list, or a qualification such as "when I branched" says something else.
	isLast := x.endsClause(i) || x.Word(i+1) == "and" || x.isNonEnglish(i)
	if !isLast || strings.Contains(x.Raw(i), "..") || x.SameSentence(i, i+1) && fact.IsObjectID(x.Word(i+1)) {
		return ""
	}
	ref, first := x.findRefBefore(i)
	if ref == "" || !x.startsRefStatement(first) ||
		ref == "HEAD" && x.findSubjectInSentence(x.idCount, first, claim.Branch, claim.Pull, claim.Run, claim.Path) != nil {
		return ""
	}
	return ref
}

// isLatestCommitField reports whether token i is the value in a block that starts with "Last commit:".
func (x *blockExtractor) isLatestCommitField(i int) bool {
	label, ok := x.findPrefix(latestCommitLabels, i)
	return ok && label == 0 && x.followsLabel(i) && !x.isStepDetail && fact.IsObjectID(x.Word(i))
}

// findRefBefore returns the ref that is joined to the commit at token i, and the token of that ref.
func (x *blockExtractor) findRefBefore(i int) (ref string, first int) {
	const maxConnectors = 5
	if name, _, hasName := strings.Cut(x.Raw(i), "@"); hasName && name != "" {
		return name, i
	}
	isForeign := false
	for j := i - 1; j >= i-maxConnectors && x.SameSentence(j, i); j-- {
		name := strings.TrimSuffix(x.Word(j), "'s")
		switch {
		case x.Raw(j) == "HEAD":
			ref, first = "HEAD", j
		case x.readRefName(j) != "" && !isForeign && (j < i-1 || x.Tokens[j].HasColon):
			return x.readRefName(j), j
		case isDefaultBranchName(name) && j < i-1 && !isForeign:
			return name, j
		case x.Matches(tipConnectors, j) || x.Matches(copulas, j):
		case ref == "" && x.isNonEnglish(i) && x.Tokens[j].CodeSpanID == 0:
			// Words that cannot be read may join HEAD to its commit, but give any other ref an unknown relation.
			isForeign = true
		default:
			return ref, first
		}
	}
	return ref, first
}

// startsRefStatement reports whether the ref at token i is the subject of its clause, and not a base or a remark.
func (x *blockExtractor) startsRefStatement(i int) bool {
	if x.Tokens[i].InBrackets || x.occursBefore(baseWords, i) {
		return false
	}
	for start := i; !x.startsClause(i); i-- {
		isQualifier := x.Matches(refQualifiers, i-1) || x.isWord(i-1, "of", "on") && x.isWord(i-2, "tip", "head", "latest") ||
			x.readRefName(i-1) != "" || x.Raw(start) == "HEAD" && x.isNonEnglish(start)
		if !isQualifier || i < start-maxTokenDistance {
			return false
		}
	}
	return !x.followsLabel(i) || x.Matches(statusHeadingWords, i-1) || x.Matches(refQualifiers, i-1)
}
