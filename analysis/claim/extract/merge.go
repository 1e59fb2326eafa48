package extract

import (
	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/phrase"
)

var (
	// These two end in a preposition, as in "is on" and "not yet in".
	containedWords    = phrase.Named("extract.contained_words")
	notContainedWords = phrase.Named("extract.not_contained_words")
	negationWords     = phrase.Named("extract.negation_words")

	mergeStates       = stateTable{{claim.Merged, mergedWords}, {claim.Unmerged, unmergedWords}}
	containmentStates = stateTable{{claim.Merged, containedWords}, {claim.Unmerged, notContainedWords}}
)

// extractCommitMergeStates reads whether each commit is in a ref.
func (x *blockExtractor) extractCommitMergeStates() {
	for index := range x.idCount {
		if c := &x.claims[index]; c.Kind == claim.Commit && x.isCommitSubject(c) {
			x.extractCommitMergeState(index)
			x.extractBracketedCommit(index)
		}
	}
	for i := 0; i < len(x.Tokens) && x.Contains(containedWords); i++ {
		if last, ok := x.MatchAt(containedWords, i); ok && x.isAsserted(i) {
			x.extractMergeCommit(stateMatch{claim.Merged, i, last - 1})
		}
	}
}

// extractMergeVerbs reads the merge states that precede their subject, or that have none.
func (x *blockExtractor) extractMergeVerbs() {
	for i := 0; i < len(x.Tokens) && x.containsState(mergeStates); i++ {
		match, objects, target := x.matchTransitive(mergeStates, i)
		if !match.isFound() {
			continue
		}
		for _, index := range objects {
			x.setMergeState(index, match, target)
		}
		if x.isAsserted(i) && x.Tokens[i].CodeSpanID == 0 {
			x.extractMergeCommit(match)
			if len(objects) == 0 {
				x.extractUnboundMergeState(match)
			}
		}
		i = match.last
	}
}

// isCommitSubject reports whether c, or a list that contains it, starts its clause, unlike the commit in "cut from X".
func (x *blockExtractor) isCommitSubject(c *candidate) bool {
	i := c.first
	for i > c.first-maxTokenDistance && !x.startsClause(i) &&
		(x.isWord(i-1, "and", "the", "commit", "commits", "head") || x.findIDAt(i-1) >= 0) {
		i--
	}
	return x.startsClause(i) && !x.occursBefore(baseWords, i)
}

// findContainmentAfter reads "is on `main`" or "not yet in `main`" after the commit, or the list of commits, at token i.
func (x *blockExtractor) findContainmentAfter(i int) (match stateMatch, target string) {
	for next := i + 1; next <= i+maxTokenDistance && x.SameSentence(i, next); next++ {
		if match = x.matchLongestState(containmentStates, next); match.isFound() {
			if target, _ = x.readPrepositionalTarget(match.last); target != "" {
				return match, target
			}
		}
		if !x.isWord(next, "and", "is", "are", "was", "were", "all", "both", "still") && !fact.IsObjectID(x.Word(next)) {
			break
		}
	}
	return stateMatch{}, ""
}

func (x *blockExtractor) extractCommitMergeState(index int) {
	match, target := x.findContainmentAfter(x.claims[index].last)
	if !match.isFound() {
		match = x.findStateAfter(index, mergeStates)
		target, _ = x.findTarget(match.last)
	}
	// Without a target, "landed" often means only "committed".
	if !match.isFound() || target == "" && x.Word(match.last) == "landed" || x.isWord(match.last+1, "with", "from") {
		return
	}
	if x.isAssertedNow(match.first) || match.state == claim.Merged && x.isAsserted(match.first) {
		x.setMergeState(index, match, target)
	}
}

// extractBracketedCommit reads "the fix (X) is merged into `main`", where X is the claim at index.
func (x *blockExtractor) extractBracketedCommit(index int) {
	c := &x.claims[index]
	i := c.last + 1
	if c.State != claim.Mentioned || !x.Tokens[c.last].InBrackets || !x.SameSentence(c.last, i) || x.Tokens[i].InBrackets {
		return
	}
	for i < c.last+maxTokenDistance && x.Matches(fillerWords, i) && x.SameClause(i, i+1) {
		i++
	}
	if match := x.matchState(mergeStates, i); match.state == claim.Merged && x.isAsserted(i) {
		if target, _ := x.findTarget(match.last); target != "" {
			x.setMergeState(index, match, target)
		}
	}
}

// setMergeState gives the claim at index the state of match. The checkout's HEAD or branch stays Current, and gets a separate claim.
func (x *blockExtractor) setMergeState(index int, match stateMatch, target string) {
	c := &x.claims[index]
	if id := c.ID; c.State == claim.Current {
		c = x.addStatement(c.Kind, match)
		c.ID = id
	}
	x.setState(c, match)
	c.Ref, c.RetiresID = target, c.RetiresID || c.Kind == claim.Branch && c.IsID() && match.state != claim.Unmerged
}

// extractMergeCommit reads the commit in "merged into `main` as X", which is in the target.
func (x *blockExtractor) extractMergeCommit(match stateMatch) {
	_, last := x.findObjects(match.last)
	target, end := x.findTarget(last)
	if target == "" || match.state != claim.Merged || x.occursBefore(negationWords, match.first) {
		return
	}
	for i := match.last + 1; i <= end+3 && x.SameSentence(end, i); i++ {
		index, preposition := x.findIDAt(i), i-1
		if x.Word(preposition) == "commit" {
			preposition--
		}
		isResult := x.isWord(preposition, "as", "at", "in", "@") && preposition <= end+1 || preposition == end && x.Tokens[i].InBrackets
		if index >= 0 && x.claims[index].Kind == claim.Commit && isResult {
			x.setMergeState(index, match, target)
		}
	}
}

// extractUnboundMergeState handles a match that no id has taken. It describes the handoff's own branch, or has a subject and is Unparsed.
func (x *blockExtractor) extractUnboundMergeState(match stateMatch) {
	span := x.Span(match.first, match.last)
	if x.hasClaim(func(c *candidate) bool { return c.StateSpan == span }) {
		return
	}
	target, _ := x.findTarget(match.last)
	subject := x.findSubjectInSentence(x.idCount, match.first, claim.Branch, claim.Commit, claim.Pull, claim.Path)
	switch {
	case target == "":
	case subject == nil:
		isOnlyID := !x.hasClaim(func(c *candidate) bool { return c.Kind == claim.Pull || isOtherBranch(c) && c.ID != target })
		if isOnlyID && x.isStatusSection() && x.columns == "" && x.isBareStatement(match.first) && !x.followsLabel(match.first) {
			x.addStatement(claim.Branch, match).Ref = target
		}
	case subject.Kind == claim.Pull || subject.Kind == claim.Path || !x.SameClause(subject.last, match.first):
	case subject.State == claim.Mentioned || subject.State == claim.NotAsserted && subject.Kind == claim.Branch:
		subject.State = claim.Unparsed
	}
}
