package extract

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
)

// Pull extracts pull requests and issues, the state of CI, and "no PR yet".
var Pull = &Extractor{
	shapes: hasDigit, extractID: (*blockExtractor).extractPull, extractState: (*blockExtractor).extractPullState,
	extractStatements: func(x *blockExtractor) {
		x.extractCIStates()
		x.extractNoPull()
	},
	selectChecks: func(c *claim.Claim) []ambiguityCheck {
		if c.ID != "" {
			return nil
		}
		return checkoutChecks
	},
}

var (
	pullLabels        = phrase.Named("extract.pull_labels")
	pullCommands      = phrase.Named("extract.pull_commands")
	referencePrefixes = phrase.Named("extract.reference_prefixes")
	mergedWords       = phrase.Named("extract.merged_words")
	unmergedWords     = phrase.Named("extract.unmerged_words")
	closedWords       = phrase.Named("extract.closed_words")
	draftWords        = phrase.Named("extract.draft_words")
	openWords         = phrase.Named("extract.open_words")
	noPullWords       = phrase.Named("extract.no_pull_words")

	pullStates = stateTable{
		{claim.Merged, mergedWords}, {claim.Unmerged, unmergedWords}, {claim.Closed, closedWords}, {claim.Draft, draftWords},
		{claim.Open, openWords},
	}
)

func (x *blockExtractor) extractPull(i int) {
	if x.extractForgeURL(i, claim.Pull, "pull") || x.extractForgeURL(i, claim.Pull, "issues") {
		return
	}
	prefix, rest, hasHash := strings.Cut(x.Word(i), "#")
	if hasHash {
		x.extractHashReference(i, prefix, rest)
		return
	}
	// "PR 2" is more often a step of a plan than a pull request.
	const minUnhashedNumber = 100
	number, ok := parseNumber(prefix)
	if ok && (x.hasPrefix(pullCommands, i) ||
		number >= minUnhashedNumber && (x.Word(i-1) == "pr" && x.SameClause(i-1, i) || x.findColumn(i) == pullColumn && x.startsClause(i))) {
		c := x.addToken(claim.Pull, i, prefix)
		c.Number, c.KindIsExplicit, c.Repo = number, true, x.findRepoFlag(i)
	}
}

// extractHashReference reads token i, which is prefix, "#" and rest.
func (x *blockExtractor) extractHashReference(i int, prefix, rest string) {
	const maxDigits, colorDigits, maxListDigits = 7, 6, 2
	id := leadingDigits(rest)
	number, ok := parseNumber(id)
	if !ok || id[0] == '0' || len(id) > maxDigits || id != rest && strings.IndexByte("/~-'", rest[len(id)]) < 0 {
		return
	}
	end, isExplicit := len(prefix)+len("#")+len(id), prefix == "pr" || x.isLabeledAsPull(i)
	switch repo := parseRepo(x.Raw(i)[:len(prefix)]); {
	case repo != nil && !pathutil.HasKnownExtension(prefix):
		c := x.addSubstring(claim.Pull, i, 0, end)
		c.ID, c.Number, c.KindIsExplicit, c.Repo, c.MayBeExternal = id, number, true, repo, false
	case prefix != "" && prefix != "pr", !isExplicit && len(id) >= colorDigits:
	case isExplicit, len(id) > maxListDigits, x.startsClause(i), x.Matches(referencePrefixes, i-1):
		c := x.addSubstring(claim.Pull, i, len(prefix), end)
		c.ID, c.Number, c.KindIsExplicit, c.Repo = id, number, isExplicit, x.findRepoFlag(i)
		c.MayBeExternal = c.MayBeExternal || x.hasProjectQualifier(i)
	}
}

// isLabeledAsPull reports whether token i has a pull request label or column, or continues a list that has one.
func (x *blockExtractor) isLabeledAsPull(i int) bool {
	previous := x.lastClaim()
	continuesList := previous != nil && previous.Kind == claim.Pull && previous.KindIsExplicit && x.SameSentence(i-2, i) &&
		(previous.last >= i-2 && x.Matches(referencePrefixes, i-1) || previous.last == i-1)
	return continuesList || x.hasPrefix(pullLabels, i) || x.findColumn(i) == pullColumn
}

// hasProjectQualifier is true for "docs PR #3", where the word before the label names another project.
func (x *blockExtractor) hasProjectQualifier(i int) bool {
	label, ok := x.findPrefix(pullLabels, i)
	if !ok || !x.SameClause(label-1, label) || x.Tokens[label-1].HasColon {
		return false
	}
	return x.Word(label-1) == "docs" || parseRepo(x.Raw(label-1)) != nil && !hasBranchPrefix(x.Word(label-1))
}

func (x *blockExtractor) extractPullState(index int) {
	// An unlabeled "#3" is as likely to be a list number, so it gets no state.
	const minUnlabeledNumber = 10
	c := &x.claims[index]
	if !x.isAsserted(c.first) || !c.KindIsExplicit && c.Number < minUnlabeledNumber || x.isInCommand(c.first) {
		return
	}
	match := x.findStateAfter(index, pullStates)
	if !match.isFound() {
		match = x.findPullStateBefore(c)
	}
	switch isFinal := match.state == claim.Merged || match.state == claim.Closed; {
	case !match.isFound() && x.seemsToHaveState(c), match.isFound() && x.columns != "" && x.isContradictedByNextCell(match):
		c.State = claim.Unparsed
	case match.isFound() && (x.isAssertedNow(match.first) || isFinal && x.isAsserted(match.first)):
		x.setState(c, match)
	}
}

// isContradictedByNextCell is true in a table of states before and after.
func (x *blockExtractor) isContradictedByNextCell(match stateMatch) bool {
	next := x.matchState(pullStates, match.last+1)
	return next.isFound() && next.state != match.state && next.state != claim.Unmerged && x.followsLabel(match.last+1)
}

// findPullStateBefore reads "merged PR #4" and "Open: #4", but not the instruction "Open PR #4".
func (x *blockExtractor) findPullStateBefore(c *candidate) (match stateMatch) {
	last := c.first - 1
	if label, ok := x.findPrefix(pullLabels, c.first); ok {
		last = label - 1
	}
	for _, entry := range pullStates {
		if first, ok := x.MatchEndingAt(entry.phrases, last); ok && x.SameClause(last, c.first) && (!match.isFound() || first < match.first) {
			match = stateMatch{entry.state, first, last}
		}
	}
	previous := match.first - 1
	isImperative := (match.state == claim.Open || match.state == claim.Draft) &&
		!x.followsLabel(c.first) && !x.followsLabel(last+1) && !x.isWord(previous, "the", "in")
	isStatement := x.startsClause(match.first) || x.Matches(fillerWords, previous) || x.Matches(referencePrefixes, previous) ||
		x.isWord(previous, "the", "we")
	if isImperative || !isStatement {
		return stateMatch{}
	}
	return match
}

func (x *blockExtractor) extractNoPull() {
	for first, last := range x.FindAll(noPullWords) {
		isStatement := x.Word(last+1) == "yet" || x.Word(last+2) == "yet" ||
			x.isStatusSection() && (x.endsClause(last) || x.isWord(last+1, "opened", "exists"))
		if isStatement && x.startsClause(first) && x.isAssertedNow(first) && !x.isInstruction() {
			x.addStatement(claim.Pull, stateMatch{claim.NoPull, first, last})
		}
	}
}
