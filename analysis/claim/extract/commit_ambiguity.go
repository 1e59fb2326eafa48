package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/phrase"
)

var (
	ownCommitQualifiers = phrase.Named("extract.own_commit_qualifiers")
	otherIDLabels       = phrase.Named("extract.other_id_labels")
	otherIDTopics       = phrase.Named("extract.other_id_topics")
	otherProjectWords   = phrase.Named("extract.other_project_words")
	exampleWords        = phrase.Named("extract.example_words")
	formerCommitWords   = phrase.Named("extract.former_commit_words")
	replacementArrows   = phrase.Named("extract.replacement_arrows")
	revertWords         = phrase.Named("extract.revert_words")
	// rewriteWords can describe a commit or anything else. gitRewriteWords are those that describe only commits.
	rewriteWords    = phrase.Named("extract.rewrite_words")
	gitRewriteWords = phrase.Named("extract.git_rewrite_words")
)

// isLabeledAsOtherID is true for "digest X", "image SHA X", "migration head X", "user id X", and a migration's 12-digit "revision X".
func (x *blockExtractor) isLabeledAsOtherID(c *candidate, context *commitContext) bool {
	i := c.first
	isQualified := func(label int) bool { return x.SameClause(label-1, label) && x.Matches(otherIDLabels, label-1) }
	if !context.hasLabel && !context.hasHeadLabel && x.SameSentence(i-1, i) && isIDKey(x.Raw(i-1)) {
		return true
	}
	return x.hasPrefix(otherIDLabels, i) && !x.startsBracket(i) || context.hasHeadLabel && isQualified(context.headLabel) ||
		context.hasLabel && (isQualified(context.label) || x.Word(context.label) == "revision" && len(c.ID) == claim.MaxAbbreviatedLength)
}

// startsBracket reports whether token i opens a bracket, which may refer to the whole clause and not to its last word.
func (x *blockExtractor) startsBracket(i int) bool {
	return i > 0 && x.Tokens[i].InBrackets && !x.Tokens[i-1].InBrackets
}

// isIDKey is true for "id", "order_id", "--run-id" and "orderId", but not for "commit_id".
func isIDKey(word string) bool {
	lower := strings.ToLower(word)
	suffix := lower[strings.LastIndexAny(lower, "_-.")+1:]
	return (suffix == "id" || suffix == "ids" || strings.HasSuffix(word, "Id") || strings.HasSuffix(word, "ID")) &&
		!strings.Contains(lower, "commit")
}

// mayBeOtherID reports whether the unlabeled id c is in a position, or has a length and a topic, that other types of id often have.
func (x *blockExtractor) mayBeOtherID(c *candidate, subject string) bool {
	i := c.first
	if x.occursBefore(exampleWords, i) || x.Tokens[i].IsQuoted || x.isWord(i-1, "hash", "hashes") || x.hasPrefix(otherIDLabels, i) {
		return true
	}
	if code, ok := x.CodeSpanAt(i); ok && code.First != i {
		return x.Word(code.First) != "git"
	}
	if x.isCode {
		prefix, isComplete := x.findLinePrefix(i)
		isLogLine := isComplete && strings.Trim(prefix, "*|-/\\ ") == "" && subject != "" && len(c.ID) != claim.MaxAbbreviatedLength
		return !isLogLine && !strings.HasPrefix(strings.TrimPrefix(prefix, "$ "), "git ")
	}
	// Few other ids have seven digits. Containers, images and migrations have twelve.
	return len(c.ID) > fact.MinIDLength && x.Contains(otherIDTopics) || len(c.ID) == claim.MaxAbbreviatedLength && x.followsLabel(i)
}

// mayBeExternalID is true near words such as "pinned", after an owner's label such as "Vault commit:",
// and, outside a list of commits, for a 12-digit "SHA", "X in some-repo" and "from some-repo X".
func (x *blockExtractor) mayBeExternalID(c *candidate, context *commitContext, isListed bool) bool {
	const maxSingleTopicTokens = 20
	i := c.first
	if x.occursNear(otherProjectWords, i) || len(x.Tokens) <= maxSingleTopicTokens && x.Contains(otherProjectWords) ||
		context.hasLabel && x.hasOwnerQualifier(context.label) {
		return true
	}
	isProjectName := func(name int) bool {
		return x.SameClause(min(i, name), max(i, name)) && x.Tokens[name].Shape == document.Joiner
	}
	isDigest := len(c.ID) == claim.MaxAbbreviatedLength && context.hasLabel && strings.HasPrefix(x.Word(context.label), "sha")
	return !isListed && (isDigest || x.Word(i+1) == "in" && isProjectName(i+2) || x.isWord(i-2, "from", "in", "of") && isProjectName(i-1))
}

func (x *blockExtractor) hasOwnerQualifier(label int) bool {
	owner := label - 1
	if !x.Tokens[label].HasColon || !x.SameClause(owner, label) || x.Tokens[owner].HasColon {
		return false
	}
	// The qualifiers of a language that is not written in ASCII are not listed.
	first := rune(x.Word(owner)[0])
	return first < utf8.RuneSelf && unicode.IsLetter(first) &&
		!x.Matches(ownCommitQualifiers, owner) && !x.Matches(ownHeadQualifiers, owner) && !x.Matches(conventionalCommitTypes, owner)
}

// isProductName is true for a word with a capital after a lower-case letter, as in "OpenCode SHA".
func isProductName(word string) bool {
	return word != "GitHub" && word != "GitLab" && !strings.ContainsAny(word, "/-_.") &&
		strings.ContainsFunc(strings.TrimLeftFunc(word, unicode.IsUpper), unicode.IsUpper)
}

// isHistoricalCommit reports whether the text presents the commit at token i as rewritten, replaced or former.
func (x *blockExtractor) isHistoricalCommit(i int, context *commitContext) bool {
	// In "was fixed in X", X is not a former commit.
	isFormer := x.hasPrefix(formerCommitWords, i) ||
		context.hasLabel && x.hasPrefix(formerCommitWords, context.label) && !strings.HasSuffix(x.Word(context.label), "ed")
	return isFormer || !x.isMeasured && (x.isDescribedAsRewritten(i, context) || x.findColumn(i) == pastColumn) ||
		x.Matches(replacementArrows, i+1) && fact.IsObjectID(x.Word(i+2))
}

// isDescribedAsRewritten is true for "dropped commit X", "X was replaced" and "the rebase changed X", but not for "squashed as X".
func (x *blockExtractor) isDescribedAsRewritten(i int, context *commitContext) bool {
	if !x.Contains(rewriteWords) || x.isWord(i-1, "as", "into", "onto", "to", "by", "now") {
		return false
	}
	isPredicate := x.Matches(rewriteWords, i+1) && x.endsClause(i+1) ||
		x.SameClause(i, i+2) && x.isWord(i+1, "is", "was", "are", "were", "got", "has") && x.occursAfter(rewriteWords, i)
	return isPredicate || x.hasPrefix(rewriteWords, i) || context.hasLabel && x.hasPrefix(rewriteWords, context.label) ||
		x.occursNear(gitRewriteWords, i)
}
