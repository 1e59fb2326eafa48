package extract

import (
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/pathutil"
	"handoff/analysis/phrase"
)

// Branch extracts branches and tags, and the push state of branches and commits.
var Branch = &Extractor{
	shapes: hasSlashOrDot | hasJoiner | isProminent, extractID: (*blockExtractor).extractBranch,
	extractState: (*blockExtractor).extractBranchState, extractStatements: (*blockExtractor).extractRelations,
	selectChecks: func(c *claim.Claim) []ambiguityCheck {
		switch {
		case c.State == claim.Mentioned:
			return mentionedBranchChecks
		case c.State.IsCI():
			return nil
		}
		return checkoutChecks
	},
}

var mentionedBranchChecks = []ambiguityCheck{{claim.MentionedInPassing, func(x *blockExtractor, _ int) bool { return !x.isInstruction() }}}

var (
	branchLabels          = phrase.Named("extract.branch_labels")
	ownBranchQualifiers   = phrase.Named("extract.own_branch_qualifiers")
	nonBranchValues       = phrase.Named("extract.non_branch_values")
	refPrepositions       = phrase.Named("extract.ref_prepositions")
	branchCreationWords   = phrase.Named("extract.branch_creation_words")
	plannedBranchSuffixes = phrase.Named("extract.planned_branch_suffixes")
	branchRemovalWords    = phrase.Named("extract.branch_removal_words")
	deletedWords          = phrase.Named("extract.deleted_words")

	branchStates   = stateTable{{claim.Merged, mergedWords}, {claim.Unmerged, unmergedWords}, {claim.Gone, deletedWords}}
	branchPrefixes = strings.Fields(`feat feature features fix bugfix hotfix chore refactor release claude codex copilot cursor
		dependabot renovate wip spike perf origin upstream`)
)

// hasBranchPrefix reports whether name starts with a conventional prefix such as "fix/".
func hasBranchPrefix(name string) bool {
	prefix, _, hasSlash := strings.Cut(name, "/")
	return hasSlash && slices.Contains(branchPrefixes, prefix)
}

func isDefaultBranchName(name string) bool { return name == "main" || name == "master" }

// isRefName follows the rules of git check-ref-format.
func isRefName(name string) bool {
	return name != "" && strings.IndexByte("-/.", name[0]) < 0 && name[len(name)-1] != '/' && !strings.ContainsAny(name, " ~^:?*[\\\n…") &&
		!strings.Contains(name, "..") && !strings.Contains(name, "//") && !strings.Contains(name, "@{")
}

func isTemplate(name string) bool { return strings.ContainsAny(name, "<>{}$") }

func isVersionTag(name string) bool {
	return len(name) > 3 && name[0] == 'v' && isDigit(name[1]) && strings.Contains(name, ".")
}

// branchToken is a token that may be a branch name.
type branchToken struct {
	name string
	// index is the token's own, and label that of the first token of its label.
	index, label                         int
	hasLabel, isQuoted, isNested, isFile bool
	// isDistinctive is false for a name that could be an ordinary word.
	isDistinctive bool
}

func (x *blockExtractor) extractBranch(i int) {
	if x.extractStatusLine(i) {
		return
	}
	t, span := branchToken{name: x.Raw(i), index: i, isQuoted: x.isWholeCodeSpan(i)}, x.Span(i, i)
	t.label, t.hasLabel = x.findPrefix(branchLabels, i)
	if !t.hasLabel && !t.isQuoted && t.name[0] != 'v' && !strings.Contains(t.name, "/") && x.findColumn(i) != branchColumn {
		return
	}
	// A column heading, or a label in a code span of its own, labels no branch.
	t.hasLabel = t.hasLabel && !x.isTableHeader && !x.isInOtherCodeSpan(t.label, i)
	if code, _ := x.CodeSpanAt(i); t.isQuoted && t.hasLabel {
		span, t.name = code.Span, x.CodeText(code)
	}
	t.isNested, t.isFile = strings.Contains(t.name, "/"), pathutil.HasKnownExtension(t.name)
	t.isDistinctive = t.isQuoted || strings.ContainsAny(t.name, "-_"+digits)
	if !x.hasBranchSyntax(&t) || x.isPlaceholderValue(&t) {
		return
	}
	isValue := x.isBranchLabelValue(&t)
	if isBranch, isExplicit := x.classifyUnlabeledBranch(&t); isValue || isBranch {
		c := x.addSpan(claim.Branch, i, i, span, strings.TrimPrefix(t.name, "refs/heads/"))
		c.KindIsExplicit = isValue || isExplicit
		x.setBranchState(c, t.label, isValue)
	}
}

// hasBranchSyntax rejects invalid ref names, link targets, and templates such as feat/<name>.
func (x *blockExtractor) hasBranchSyntax(t *branchToken) bool {
	isLiteral := x.isMeasured || t.hasLabel && t.isQuoted && !strings.HasSuffix(t.name, ">") && !strings.HasSuffix(t.name, "}")
	return isRefName(t.name) && !x.Tokens[t.index].IsLinkTarget && (isLiteral || !isTemplate(t.name))
}

// isPlaceholderValue is true for a number, "none", "HEAD", a bracketed remark, and the start of a prompt such as "[branch name]".
func (x *blockExtractor) isPlaceholderValue(t *branchToken) bool {
	i, token := t.index, &x.Tokens[t.index]
	_, isNumber := parseNumber(strings.TrimPrefix(t.name, "#"))
	startsPrompt := token.Start > 0 && strings.IndexByte("[<", x.Text[token.Start-1]) >= 0 && x.SameClause(i, i+1)
	isRemark := x.followsLabel(i) && token.InBrackets && !x.Tokens[i-1].InBrackets
	return isNumber || t.name == "HEAD" || !t.isQuoted && x.Matches(nonBranchValues, i) || !t.isDistinctive && (startsPrompt || isRemark)
}

// isBranchLabelValue reports whether t is the name that a preceding "branch" introduces.
func (x *blockExtractor) isBranchLabelValue(t *branchToken) bool {
	i, isField := t.index, x.followsLabel(t.index)
	isAttached := isField || !t.isFile && (x.SameClause(i-1, i) || t.isQuoted && x.Tokens[i].InBrackets)
	if !t.hasLabel || !isAttached {
		return false
	}
	return t.isQuoted || t.isNested && t.isDistinctive || x.isCode && x.Word(t.label-1) == "on" ||
		isField && x.Tokens[i].CodeSpanID == 0 && (t.isDistinctive || x.isSingleWordField(t))
}

// isSingleWordField is true for "Branch: main", and false for "the branch: whatever you like".
func (x *blockExtractor) isSingleWordField(t *branchToken) bool {
	return (x.startsClause(t.label) || x.startsClause(t.label-1)) && (x.endsClause(t.index) || x.Matches(linkingWords, t.index+1))
}

// classifyUnlabeledBranch reports whether t may be a branch or tag with no preceding label, and whether it certainly is one.
func (x *blockExtractor) classifyUnlabeledBranch(t *branchToken) (isBranch, isExplicit bool) {
	switch i := t.index; {
	case t.isFile:
		return false, false
	case t.isQuoted && x.Word(i+1) == "branch" && x.SameClause(i, i+1):
		return true, t.isNested
	case x.findColumn(i) == branchColumn && x.startsClause(i) && x.endsClause(i) && (t.isDistinctive || t.isNested),
		hasBranchPrefix(t.name) && t.isDistinctive, strings.HasPrefix(t.name, "origin/"), strings.HasPrefix(t.name, "refs/heads/"):
		return true, true
	default:
		return t.isQuoted && !t.isNested && (isDefaultBranchName(t.name) || x.hasPrefix(refPrepositions, i)) || isVersionTag(t.name), false
	}
}

// setBranchState decides whether c is the branch of the handoff's work, is planned or historical, or is only mentioned.
func (x *blockExtractor) setBranchState(c *candidate, label int, hasLabel bool) {
	switch i := c.first; {
	case !x.isMeasured && x.Matches(plannedBranchSuffixes, i+1) && x.SameSentence(i, i+1) && !x.SameClause(i, i+1):
		c.State, c.RetiresID = claim.NotAsserted, true
	case x.isIntroducedAsOwnBranch(i, label, hasLabel) && x.canBeCurrentBranch(c, label):
		x.markCurrentBranch(c, label, hasLabel)
	case x.isMeasured:
	case x.occursBefore(branchCreationWords, i) && !x.hasPrefix(refPrepositions, i), x.occursNear(branchRemovalWords, i), x.listsRemovals:
		c.State, c.RetiresID = claim.NotAsserted, true
	case !x.isAssertedNow(i), x.isInstruction() && hasLabel, x.isNonEnglish(i):
		c.State = claim.NotAsserted
	}
}

// isIntroducedAsOwnBranch is true for "Branch: x", "current branch x" and a status line that starts "On x".
func (x *blockExtractor) isIntroducedAsOwnBranch(i, label int, hasLabel bool) bool {
	if !hasLabel {
		return x.Word(i-1) == "on" && x.startsClause(i-1) && !x.SameSentence(i-2, i) && x.isStatusSection()
	}
	// Late in a bracket, or in a bracket above a list of commits, the branch belongs to whatever the bracket explains.
	isExplanation := x.Tokens[i].InBrackets && !x.followsLabel(i) && label > 0 && (x.Tokens[label-1].InBrackets || x.listsCommits)
	return !isExplanation && (x.startsClause(label) && (!x.followsLabel(label) || x.isStatusSection()) ||
		x.Matches(ownBranchQualifiers, label-1) && x.startsClause(label-1))
}

func (x *blockExtractor) canBeCurrentBranch(c *candidate, label int) bool {
	isStatement := x.isStatusSection() || x.followsLabel(c.first) || x.isWord(label-1, "on", "current")
	return isStatement && !c.MayBeExternal && !x.isInstruction() && x.statesCheckout(c.first) && !strings.HasPrefix(c.ID, "origin/")
}

func (x *blockExtractor) markCurrentBranch(c *candidate, label int, hasLabel bool) {
	c.State = claim.Current
	isUnclassified := x.isUnclassified && !x.hasStatusHeadings && !x.Matches(ownBranchQualifiers, label-1)
	isUnreadProse := !x.followsLabel(c.first) && (!x.isStatusSection() || x.isNonEnglish(c.first))
	c.Ambiguity.AddIf(isUnclassified || isUnreadProse, claim.MayNotBeCheckedOut)
	if !x.isStatusSection() {
		c.Rank = claim.RankOutsideStatusSection
	} else if !hasLabel || !x.followsLabel(c.first) && !x.startsClause(label) {
		c.Rank = claim.RankWeakLabel
	}
}

func (x *blockExtractor) extractBranchState(index int) {
	c := &x.claims[index]
	if !c.IsID() || c.State == claim.Current && x.isMeasured || !x.isAsserted(c.first) {
		return
	}
	// In "PR #4 (feat/x) merged" and "merged into main", the state is not this branch's.
	match := x.findStateAfter(index, branchStates)
	if !match.isFound() || x.hasPrefix(refPrepositions, c.first) || !x.isAsserted(match.first) || x.isWord(match.last+1, "with", "from") {
		return
	}
	target, _ := x.findTarget(match.last)
	if match.first > c.last+3 && !x.SameClause(c.last, match.first) && (target == "" || x.hasPrefix(basePrepositions, c.first)) {
		return
	}
	// A branch that is merged or deleted is not the checked-out one. After the default branch, the state is that of other work.
	if c.State == claim.Current && isDefaultBranchName(c.ID) {
		return
	} else if c.State == claim.Current && match.state != claim.Unmerged {
		c.State, c.Ambiguity = claim.Mentioned, 0
	}
	x.setMergeState(index, match, target)
}
