package extract

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/phrase"
)

var (
	ciLabels        = phrase.Named("extract.ci_labels")
	checksLabels    = phrase.Named("extract.checks_labels")
	passingWords    = phrase.Named("extract.passing_words")
	failingWords    = phrase.Named("extract.failing_words")
	inProgressWords = phrase.Named("extract.in_progress_words")
	// partialCIQualifiers limit a state to a part of CI.
	partialCIQualifiers = phrase.Named("extract.partial_ci_qualifiers")
	wholeCIQualifiers   = phrase.Named("extract.whole_ci_qualifiers")

	ciStates = stateTable{{claim.Passing, passingWords}, {claim.Failing, failingWords}, {claim.Running, inProgressWords}}
)

// extractCIStates adds a claim for "CI is green", about the pull request, commit or branch that the text relates it to.
func (x *blockExtractor) extractCIStates() {
	if x.isInstruction() || !x.Contains(ciLabels) && !x.Contains(checksLabels) && strings.IndexByte(x.columns, ciColumn) < 0 {
		return
	}
	for i := range x.Tokens {
		match := x.matchState(ciStates, i)
		if !match.isFound() || !x.isAssertedNow(i) || x.Tokens[i].IsQuoted || x.occursNear(partialCIQualifiers, i) ||
			x.occursAfter(exceptionWords, match.last) {
			continue
		}
		if subject, ok := x.findCISubject(match); ok {
			c := x.addStatement(subject.Kind, match)
			c.ID, c.Number, c.Repo = subject.ID, subject.Number, subject.Repo
			c.MayBeExternal = c.MayBeExternal && subject.Repo == nil || subject.MayBeExternal
		}
	}
}

// findCISubject returns the claim that match describes, and false if match is not about CI. With no id, it is the branch's pull request.
func (x *blockExtractor) findCISubject(match stateMatch) (claim.Claim, bool) {
	subject := x.findSubject(x.idCount, match.first, claim.Pull, claim.Run)
	label, isAboutCI := x.findCILabel(match.first, subject)
	switch next := match.last + 1; {
	case !isAboutCI || subject != nil && subject.Kind == claim.Run:
		return claim.Claim{}, false
	case x.isWord(next, "on", "for", "at"):
		if object := x.findSubject(x.idCount, next+4, claim.Pull, claim.Commit, claim.Branch); object != nil && object.first >= next {
			return object.Claim, true
		}
		return claim.Claim{Kind: claim.Pull, MayBeExternal: true}, true
	case subject != nil:
		return subject.Claim, true
	}
	return claim.Claim{Kind: claim.Pull}, x.isStatusSection() || x.role == contract.Tests || x.startsBlock(label)
}

// findCILabel returns the first token of the label before the state at token i, and whether a label or its column ties that state to CI.
func (x *blockExtractor) findCILabel(i int, subject *candidate) (label int, isAboutCI bool) {
	start := x.skipCIFillers(i)
	label, hasLabel := x.findPrefix(ciLabels, start)
	if !hasLabel {
		// Linters also print "All checks passed".
		label, hasLabel = x.findPrefix(checksLabels, start)
		hasLabel = hasLabel && (subject != nil || x.role == contract.Pull)
	}
	if !hasLabel {
		return label, x.findColumn(i) == ciColumn
	}
	isAttached := x.SameClause(start-1, i) || x.followsLabel(start) || x.findColumn(i) == ciColumn
	isWhole := x.startsClause(label) || x.Matches(wholeCIQualifiers, label-1) || subject != nil && subject.last == label-1
	return label, isAttached && isWhole && x.Tokens[label].CodeSpanID == 0
}

// skipCIFillers returns the first of the words such as "is still" that directly precede token i, or i.
func (x *blockExtractor) skipCIFillers(i int) int {
	start := i
	for start > i-4 && x.SameSentence(start-1, i) && x.Matches(fillerWords, start-1) && !x.Matches(ciLabels, start-2) {
		start--
	}
	if x.isWord(start-1, "is", "all") {
		start--
	}
	return start
}
