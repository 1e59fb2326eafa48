package extract

import (
	"slices"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
)

// Worktree extracts stash entries and the state of the working tree. The Path extractor calls convertToWorktree for a worktree's path.
var Worktree = &Extractor{
	shapes: hasDigit, extractID: (*blockExtractor).extractStash, extractStatements: (*blockExtractor).extractTreeStates,
	selectChecks: func(c *claim.Claim) []ambiguityCheck {
		if c.Rank == claim.RankWeakLabel {
			return []ambiguityCheck{{claim.RepositoryLabel, func(*blockExtractor, int) bool { return true }}}
		}
		return checkoutChecks
	},
}

var (
	worktreeLabels   = phrase.Named("extract.worktree_labels")
	repositoryLabels = phrase.Named("extract.repository_labels")
	treeLabels       = phrase.Named("extract.tree_labels")
	cleanWords       = phrase.Named("extract.clean_words")
	dirtyWords       = phrase.Named("extract.dirty_words")
	cleanTreePhrases = phrase.Named("extract.clean_tree_phrases")
	dirtyTreePhrases = phrase.Named("extract.dirty_tree_phrases")

	treeStates = stateTable{{claim.Clean, cleanWords}, {claim.Dirty, dirtyWords}}
	// explicitTreeStates need no label.
	explicitTreeStates = stateTable{{claim.Clean, cleanTreePhrases}, {claim.Dirty, dirtyTreePhrases}}
)

func (x *blockExtractor) extractTreeStates() {
	if x.isInstruction() || !x.containsState(treeStates) && !x.containsState(explicitTreeStates) ||
		!x.Contains(treeLabels) && slices.ContainsFunc(x.claims, func(c candidate) bool { return c.Kind == claim.Evidence }) {
		return
	}
	for i := 0; i < len(x.Tokens); i++ {
		match := x.matchState(explicitTreeStates, i)
		isExplicit := match.isFound()
		if !isExplicit {
			match = x.matchState(treeStates, i)
		}
		if !match.isFound() {
			continue
		}
		isQualified := match.state == claim.Clean && x.occursNear(exceptionWords, i)
		if !isQualified && !x.Tokens[i].IsQuoted && x.isTreeStatement(i, isExplicit || x.followsTreeLabel(i)) {
			x.addStatement(claim.Worktree, match)
		}
		i = match.last
	}
}

// isTreeStatement reports whether the state at token i describes this working tree now. namesTree is true if its words name the tree.
func (x *blockExtractor) isTreeStatement(i int, namesTree bool) bool {
	hasCurrentID := x.hasClaim(func(c *candidate) bool { return c.State == claim.Current })
	isImplied := x.startsClause(i) &&
		(hasCurrentID && !x.followsLabel(i) || x.role == contract.Tree && (!x.SameSentence(i-1, i) || x.Word(i-1) == "status"))
	return (isImplied || namesTree && (x.isStatusSection() || x.followsLabel(i))) && (x.isAssertedNow(i) || namesTree && x.isPastedStatus())
}

func (x *blockExtractor) followsTreeLabel(i int) bool {
	for skipped := 0; skipped < 3 && x.SameSentence(i-2, i) && x.Matches(fillerWords, i-1) && x.Word(i-1) != "status"; skipped++ {
		i--
	}
	return x.hasPrefix(treeLabels, i) || x.isWord(i-1, "-sb", "--short")
}

// hasCheckoutLabel reports whether token i is the value of a field such as "Worktree:" or "Repository:".
func (x *blockExtractor) hasCheckoutLabel(i int) bool {
	return x.followsLabel(i) && (x.hasPrefix(worktreeLabels, i) || x.hasPrefix(repositoryLabels, i))
}

// convertToWorktree changes the kind of the rooted path c if its label says that it is a worktree, and reports whether it did.
func (x *blockExtractor) convertToWorktree(c *candidate) bool {
	i := c.first
	label, hasLabel := x.findPrefix(worktreeLabels, i)
	if !x.hasCheckoutLabel(i) && (!hasLabel || pathutil.HasKnownExtension(c.ID)) {
		return false
	}
	if !hasLabel {
		label, _ = x.findPrefix(repositoryLabels, i)
		c.Rank = claim.RankWeakLabel
	}
	c.Kind, c.KindIsExplicit = claim.Worktree, true
	isOwn := x.startsClause(label) || x.Matches(ownBranchQualifiers, label-1) || x.Word(label-1) == "in"
	switch {
	case !x.statesCheckout(i), !x.isMeasured && (x.occursNear(branchRemovalWords, i) || x.occursBefore(branchCreationWords, label)):
		c.State = claim.NotAsserted
	case c.MayBeExternal, x.isInstruction(), !isOwn:
	case x.isStatusSection():
		c.State = claim.Current
	case x.followsLabel(i):
		c.State, c.Rank = claim.Current, claim.RankOutsideStatusSection
	}
	return true
}
