package detect

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/phrase"
)

var (
	// manualHeadingPhrases are headings of manuals, specifications and decision records.
	manualHeadingPhrases = phrase.Named("detect.manual_heading_phrases")
	// reportHeadingPhrases are headings and labels of progress reports.
	reportHeadingPhrases = phrase.Named("detect.report_heading_phrases")
	reportVerbs          = phrase.Named("detect.report_verbs")
	sessionPhrases       = phrase.Named("detect.session_phrases")
	policyPhrases        = phrase.Named("detect.policy_phrases")
	gitPhrases           = phrase.Named("detect.git_phrases")

	datePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`20\d\d(?:[-_/.]\d\d?[-_/.]\d|[01]\d[0-3]\d|[年년])` +
			`|(?i:(?:^|[^a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*[ _-]?\d)`)
	})
)

// extractBlockFeatures returns the features of the first maxSampleBlocks blocks of doc.
func extractBlockFeatures(doc *document.Document) (features feature) {
	const maxHeaderBlocks, maxSampleBlocks, minUnfilledFields = 8, 60, 3
	const maxStubBlocks, minContentBytes = 3, 40
	isStub, unfilledCount, filledCount := len(doc.Blocks) <= maxStubBlocks, 0, 0
	for i, block := range doc.Blocks[:min(len(doc.Blocks), maxSampleBlocks)] {
		text := block.Tokenized()
		isStub = isStub && (block.Kind == document.Heading || block.Kind == document.Comment || len(text.Text) < minContentBytes)
		features |= hasDate.keepIf(i < maxHeaderBlocks && block.Kind != document.Code && containsDateMemo.Get(block, struct{}{})) |
			nonEnglishHeading.keepIf(block.Kind == document.Heading && strings.ContainsFunc(text.Text, isNonEnglishLetter)) |
			sessionVocabulary.keepIf(text.Contains(sessionPhrases)) |
			gitReferences.keepIf(text.Contains(gitPhrases) && len(text.CodeSpans) > 0) |
			policyVocabulary.keepIf(i < maxHeaderBlocks/2 && text.Mentions(policyPhrases))
		switch {
		case block.Kind == document.Heading:
		case isUnfilled(doc, block):
			unfilledCount++
		case len(text.Tokens) > 0:
			filledCount++
		}
	}
	return features | nearlyEmpty.keepIf(isStub) | unfilledForm.keepIf(unfilledCount >= max(minUnfilledFields, filledCount))
}

func extractSectionFeatures(outline *contract.Outline) (features feature) {
	manualHeadingCount := 0
	for _, candidate := range outline.Candidates {
		switch candidate.Role {
		case contract.Steps, contract.FirstTask, contract.Resume:
			features |= stepsSection
		case contract.Progress, contract.Done, contract.Tree, contract.Pull:
			features |= stateSection
		}
		block, text := candidate.Block, candidate.Block.Tokenized()
		if block.Kind == document.Heading && block.Level <= 2 && text.Matches(manualHeadingPhrases, text.FirstWordIndex()) {
			manualHeadingCount++
		}
	}
	return features | manualHeadings.keepIf(manualHeadingCount > 1)
}

// isUndatedGuide reports whether outline is of an English text with no date, commit or progress report.
// A text shorter than minBytes does not qualify, because it can be an incomplete handoff.
func isUndatedGuide(outline *contract.Outline) bool {
	const minBytes = 800
	return len(outline.Doc.Text) >= minBytes && strings.Contains(outline.Doc.Text, " the ") &&
		!slices.ContainsFunc(outline.Candidates, func(candidate contract.Candidate) bool {
			first, _, ok := candidate.Block.Tokenized().FindFirst(reportHeadingPhrases)
			return ok && candidate.Block.TokenSpan(first, first).Start < candidate.Name.End
		}) &&
		!slices.ContainsFunc(outline.Doc.Blocks, func(block *document.Block) bool { return isProgressReportMemo.Get(block, struct{}{}) })
}

// isProgressReportMemo is true for a block that contains a date or a commit id, or starts with one of reportVerbs.
var isProgressReportMemo = document.NewMemo(func(text *document.TokenizedText, _ struct{}) bool {
	for i, token := range text.Tokens {
		word := text.Word(i)
		if token.Shape&document.Digit != 0 && (isCommitID(word) || strings.HasPrefix(word, "20") && datePattern().MatchString(word)) {
			return true
		}
	}
	return text.Matches(reportVerbs, 0)
})

// isUnfilled reports whether block is a field with no value, or its text or value is only a placeholder in brackets.
func isUnfilled(doc *document.Document, block *document.Block) bool {
	text, valueOffset := block.Tokenized(), 0
	label, hasLabel := block.Label()
	isField := hasLabel && label.HasColon && len(doc.Subtree(block)) == 1
	if isField {
		valueOffset = label.ValueOffset - block.Start
	}
	value := strings.Trim(text.Text[valueOffset:], "`_* ")
	// A [TODO] hint indicates an incomplete handoff, in which it must be reported.
	if strings.HasPrefix(value, "[TODO") {
		return false
	}
	return isField && text.TokenAfter(valueOffset) == len(text.Tokens) || value == "—" || value == "..." ||
		block.Kind != document.Comment && block.Kind != document.Tag && block.Kind != document.Code &&
			len(value) > 2 && slices.Contains([]string{"[]", "<>", "{}", "()"}, value[:1]+value[len(value)-1:]) && !strings.Contains(value, "](")
}

func isNonEnglishLetter(r rune) bool { return r >= 0xC0 && r < 0x2000 || r >= 0x3040 && r < 0xD800 }

var containsDateMemo = document.NewMemo(func(text *document.TokenizedText, _ struct{}) bool {
	const maxSearchBytes = 300
	return datePattern().MatchString(text.Text[:min(len(text.Text), maxSearchBytes)])
})

func isCommitID(word string) bool { return fact.IsObjectID(word) && hasDigit(word) }

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func hasCommitOrPath(block *document.Block) bool {
	text := block.Tokenized()
	for i := range text.Tokens {
		if word := text.Word(i); isCommitID(word) || strings.Contains(word, "/") && path.Ext(word) != "" && !strings.Contains(word, "://") {
			return true
		}
	}
	return false
}
