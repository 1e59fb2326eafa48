package extract

import (
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/fact"
	"handoff/analysis/phrase"
	"handoff/snippets"
)

// Evidence extracts a test result, with the revision and the content that it tested.
var Evidence = &Extractor{extractStatements: (*blockExtractor).extractEvidence}

var (
	testNouns              = phrase.Named("extract.test_nouns")
	testResults            = phrase.Named("extract.test_results")
	revisionPrepositions   = phrase.Named("extract.revision_prepositions")
	unknownRevisionPhrases = phrase.Named("extract.unknown_revision_phrases")
	testedChangePhrases    = phrase.Named("extract.tested_change_phrases")
)

func (x *blockExtractor) extractEvidence() {
	// A hint that asks for a result is not a result.
	if x.isInstruction() || x.isMeasured || x.isCode || strings.Contains(x.Text, snippets.HintPrefix) {
		return
	}
	for first, last := range x.FindAll(testResults) {
		if !x.isTestResult(first, last) || !x.isAssertedNow(first) || x.occursBefore(ciLabels, first) ||
			x.findSubjectInSentence(x.idCount, first, claim.Pull, claim.Run) != nil {
			continue
		}
		revision := x.findTestedRevision()
		content := x.findContentField(last)
		switch {
		case x.Mentions(dirtyWords) || x.Mentions(testedChangePhrases):
			content.TreeState = claim.Dirty
		case x.Mentions(cleanWords) && revision != "":
			content.TreeState = claim.Clean
		}
		c := x.addStatement(claim.Evidence, stateMatch{claim.Mentioned, first, last})
		c.ID, c.Operand = revision, content
		return
	}
}

// isTestResult reports whether the result word in tokens first to last is about tests or a command.
func (x *blockExtractor) isTestResult(first, last int) bool {
	_, hasExitStatus := parseNumber(x.Word(last + 1))
	switch {
	case x.Word(first) == "exit":
		return hasExitStatus && x.role == contract.Tests
	case x.role == contract.Tests, x.Word(last+1) == "exit" && len(x.CodeSpans) > 0:
		return true
	}
	return x.role != contract.Gotchas && x.role != contract.Decisions && x.isStatusSection() && x.occursNear(testNouns, first)
}

func (x *blockExtractor) findTestedRevision() string {
	for index := range x.claims {
		c := &x.claims[index]
		if c.Kind == claim.Commit && (x.hasPrefix(revisionPrepositions, c.first) || x.Matches(revisionPrepositions, c.first-1)) {
			return c.ID
		}
	}
	return ""
}

// findContentField reads the Content field that follows the result word at token last.
func (x *blockExtractor) findContentField(last int) claim.TestedContent {
	unrecorded := claim.TestedContent{UnprovableReason: "the content that it tested was not recorded"}
	// A run outside a repository, or before the first commit, must not fall back to the handoff's baseline.
	if x.Mentions(unknownRevisionPhrases) {
		return unrecorded
	}
	for i := last + 1; i < len(x.Tokens) && (x.Word(i) != "log" || !x.Tokens[i].HasColon); i++ {
		if x.Raw(i) != "Content" || !x.Tokens[i].HasColon || x.Tokens[i].CodeSpanID != 0 {
			continue
		}
		var digests []string
		for _, word := range []string{x.Word(i + 1), x.Word(i + 3)} {
			if _, ok := fact.ParseDigest(word); ok {
				digests = append(digests, word)
			}
		}
		if x.Word(i+1) == "modified" {
			return claim.TestedContent{UnprovableReason: "the checkout was modified while the command ran"}
		} else if digests == nil {
			return unrecorded
		}
		return claim.TestedContent{Digests: strings.Join(digests, " ")}
	}
	return claim.TestedContent{}
}
