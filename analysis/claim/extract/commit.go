package extract

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/phrase"
)

// Commit extracts commit ids, alone or in ranges, URLs and name@id.
var Commit = &Extractor{
	shapes: hasDigit | isProminent, extractID: (*blockExtractor).extractCommit,
	selectChecks: func(c *claim.Claim) []ambiguityCheck {
		if c.State != claim.Current && !c.State.IsPush() {
			return nil
		}
		return checkoutChecks
	},
}

var (
	commitLabels            = phrase.Named("extract.commit_labels")
	conventionalCommitTypes = phrase.Named("extract.conventional_commit_types")
	gitLogCommands          = phrase.Named("extract.git_log_commands")
)

func (x *blockExtractor) extractCommit(i int) {
	word := x.Word(i)
	if len(word) < fact.MinIDLength || x.extractForgeURL(i, claim.Commit, "commit") {
		return
	}
	if from, to, isRange := strings.Cut(word, ".."); isRange {
		x.extractCommitRange(i, from, to)
		return
	}
	if revision, _, hasPath := strings.Cut(word, ":"); hasPath && fact.IsObjectID(revision) {
		word = revision
	}
	start := strings.LastIndexAny(word, "@=:") + 1
	end := start + strings.IndexAny(word[start:]+"~", "~^…")
	if !fact.IsObjectID(word[start:end]) {
		return
	}
	switch name := word[:max(start-1, 0)]; {
	case name == "":
		x.addCommit(i, start, end, false)
	case word[start-1] == '@':
		x.extractQualifiedCommit(i, x.Raw(i)[:len(name)], start, end)
	case name == "head":
		x.markHead(x.addCommit(i, start, end, true))
	case name == "sha", name == "commit":
		x.addCommit(i, start, end, name == "commit")
	}
}

// extractCommitRange reads token i, which is from, ".." and to.
func (x *blockExtractor) extractCommitRange(i int, from, to string) {
	word := x.Word(i)
	to, hasThirdDot := strings.CutPrefix(to, ".")
	// A digest that is elided in the middle looks like a range.
	isElided := to != "" && fact.IsObjectID(to+"0000000") && (hasThirdDot || !fact.IsObjectID(to))
	isRange := min(len(from), len(to)) >= len("main") && (fact.IsObjectID(from) || !fact.IsObjectID(to))
	for _, bounds := range [][2]int{{0, len(from)}, {len(word) - len(to), len(word)}} {
		if id := strings.TrimRight(word[bounds[0]:bounds[1]], "^"); fact.IsObjectID(id) {
			c := x.addCommit(i, bounds[0], bounds[0]+len(id), isRange)
			c.KindIsExplicit, c.LabeledAsOtherID = c.KindIsExplicit && !isElided, c.LabeledAsOtherID || isElided
		}
	}
}

// extractQualifiedCommit reads branch@id and owner/repo@id. The id is the bytes start to end of token i.
func (x *blockExtractor) extractQualifiedCommit(i int, name string, start, end int) {
	label, hasLabel := x.findPrefix(branchLabels, i)
	if repo := parseRepo(name); repo != nil && !hasLabel && !hasBranchPrefix(name) {
		x.addCommit(i, start, end, true).Repo = repo
		return
	}
	isBranch, isCurrent := hasLabel || hasBranchPrefix(name) || isDefaultBranchName(name), false
	if isRefName(name) {
		branch := x.addSubstring(claim.Branch, i, 0, len(name))
		branch.KindIsExplicit = isBranch
		x.setBranchState(branch, label, hasLabel)
		isCurrent = branch.State == claim.Current
	}
	c := x.addCommit(i, start, end, isBranch)
	// A name that is not a branch is most often a repository.
	c.Ambiguity.AddIf(!isBranch && !x.isMeasured, claim.MayBeExternalID)
	if isCurrent {
		x.markHead(c)
	}
}

// commitContext is what precedes a commit id in its sentence.
type commitContext struct {
	// label and headLabel are the first tokens of a phrase of commitLabels and of headLabels.
	label, headLabel       int
	hasLabel, hasHeadLabel bool
	// continuesList is true after another commit, and isBranchTip after "BRANCH at".
	continuesList, isBranchTip bool
	// isCurrentBranchTip is true after the current branch and "at", or in a bracket after it.
	isCurrentBranchTip bool
}

func (x *blockExtractor) readCommitContext(i int) (context commitContext) {
	context.label, context.hasLabel = x.findPrefix(commitLabels, i)
	context.headLabel, context.hasHeadLabel = x.findPrefix(headLabels, i)
	previous := x.findSubjectInSentence(len(x.claims), i, claim.Commit, claim.Branch)
	if previous == nil || previous.last < i-2 || x.Tokens[previous.last].HasColon {
		return context
	}
	isAdjacent := previous.last == i-1
	context.continuesList = previous.Kind == claim.Commit && previous.KindIsExplicit && (isAdjacent || x.Word(i-1) == "and")
	context.isBranchTip = previous.Kind == claim.Branch && previous.KindIsExplicit && x.isWord(i-1, "at", "@")
	context.isCurrentBranchTip = previous.Kind == claim.Branch && previous.State == claim.Current &&
		(context.isBranchTip || isAdjacent && x.Tokens[i].InBrackets && x.endsClause(i))
	return context
}

// addCommit adds the bytes start to end of token i. hasCommitSyntax is true if the rest of the token shows that it is a commit.
func (x *blockExtractor) addCommit(i, start, end int, hasCommitSyntax bool) *candidate {
	context := x.readCommitContext(i)
	c := x.addSubstring(claim.Commit, i, start, end)
	subject := x.findCommitSubject(i)
	c.ID, c.Operand = strings.ToLower(c.ID), claim.Subject(subject)
	isLabeled, isListed := context.hasLabel || context.hasHeadLabel, x.isInCommitList(i, subject)
	canBeExplicit := strings.Trim(c.ID, digits) != "" || x.isNumericCommit(c, &context)
	isImplied := hasCommitSyntax || context.continuesList || context.isBranchTip || isListed || x.isMeasured
	c.LabeledAsOtherID = x.isLabeledAsOtherID(c, &context) && (canBeExplicit || !isLabeled)
	c.KindIsExplicit = !c.LabeledAsOtherID && canBeExplicit && (isLabeled || isImplied && claim.LooksLikeCommitID(c.ID))
	if !x.isMeasured {
		owner := context.label - 1
		c.MayBeExternal = c.MayBeExternal || context.hasLabel && x.SameClause(owner, context.label) && isProductName(x.Raw(owner))
		c.Ambiguity.AddIf(x.mayBeExternalID(c, &context, isListed), claim.MayBeExternalID)
		c.Ambiguity.AddIf(!c.KindIsExplicit && x.mayBeOtherID(c, subject), claim.MayBeOtherID)
		c.Ambiguity.AddIf(x.Contains(rewriteWords), claim.MentionsRewrite)
		c.Ambiguity.AddIf(x.occursNear(revertWords, i), claim.MentionsRevert)
	}
	x.setCommitState(c, &context)
	return c
}

// isNumericCommit reports whether c, which has only digits, is the value of a label that cannot introduce a count, a date or a number.
func (x *blockExtractor) isNumericCommit(c *candidate, context *commitContext) bool {
	i := c.first
	isValue := x.Tokens[i].CodeSpanID != 0 || x.followsLabel(i) || x.endsClause(i)
	return isValue && (context.hasHeadLabel && x.Raw(context.headLabel) == "HEAD" ||
		len(c.ID) == fact.MinIDLength && (context.hasHeadLabel || context.isBranchTip || context.hasLabel && x.Word(context.label) == "commit"))
}

// isInCommitList reports whether token i is in a commit column, or starts a line of a log or of a list of commits.
func (x *blockExtractor) isInCommitList(i int, subject string) bool {
	prefix, isComplete := x.findLinePrefix(i)
	startsLine := isComplete && strings.Trim(prefix, "*|`-_ ✅") == "" && (x.isCode || i <= 1)
	return x.findColumn(i) == commitColumn ||
		startsLine && (x.listsCommits || subject != "" && (hasConventionalType(subject) || x.isCode && x.occursBefore(gitLogCommands, i)))
}

func hasConventionalType(subject string) bool {
	words := strings.FieldsFunc(subject+" x", func(r rune) bool { return strings.ContainsRune("(:! ", r) })
	return document.Tokenize(words[0]).Matches(conventionalCommitTypes, 0)
}

// findCommitSubject returns the text that follows token i on its line, if it has several words.
func (x *blockExtractor) findCommitSubject(i int) string {
	const maxSubjectLength = 200
	start := int(x.Tokens[i].End)
	text, _, _ := strings.Cut(x.Text[start:min(start+maxSubjectLength, len(x.Text))], "\n")
	text = strings.TrimLeft(text, "`*:|-–— \t")
	for _, delimiters := range [][2]string{{"“", "”"}, {`"`, `"`}, {"(", ")"}} {
		if inner, ok := strings.CutPrefix(text, delimiters[0]); ok {
			if end := strings.LastIndex(inner, delimiters[1]); end >= 0 {
				text = inner[:end]
			}
		}
	}
	for _, separator := range []string{" |", " — ", "` ", ". ", "; "} {
		text, _, _ = strings.Cut(text, separator)
	}
	text = strings.Trim(strings.ReplaceAll(text, `\`, ""), "`*\" .")
	if !strings.Contains(text, " ") {
		return ""
	}
	return text
}
