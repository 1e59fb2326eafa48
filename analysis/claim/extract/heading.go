package extract

import (
	"strings"

	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

// statusHeadingWords has all the words of headings such as "Current state" and "Branch and working tree".
var statusHeadingWords = phrase.Named("extract.status_heading_words")

// statusHeadingMemo reports whether a heading only announces the current state. Dates, numbers and bracketed text are ignored.
var statusHeadingMemo = document.NewMemo(func(heading *document.TokenizedText, isTag bool) (hasWord bool) {
	if isTag {
		heading = document.Tokenize(strings.Trim(heading.Text, "<>"))
	}
	for i, token := range heading.Tokens {
		word := heading.Word(i)
		if (word[0] < 'a' || word[0] > 'z') && !strings.ContainsFunc(word, isNonEnglishLetter) {
			continue
		}
		isLogEntry := word == "session" && i+1 < len(heading.Tokens) && heading.Tokens[i+1].Shape&document.Digit != 0
		if isLogEntry || !token.InBrackets && !isStatusHeadingWord(heading, i) {
			return false
		}
		hasWord = true
	}
	return hasWord
})

// isStatusHeadingWord also accepts months, and compounds such as "Branch/PR" and "working-tree".
func isStatusHeadingWord(heading *document.TokenizedText, i int) bool {
	if heading.Matches(statusHeadingWords, i) || heading.Matches(monthNames, i) {
		return true
	}
	if shape := heading.Tokens[i].Shape; shape == 0 || shape&^(document.Slash|document.Joiner) != 0 {
		return false
	}
	parts := document.Tokenize(strings.NewReplacer("/", " ", "-", " ", "_", " ").Replace(heading.Word(i)))
	for part := range parts.Tokens {
		if !parts.Matches(statusHeadingWords, part) {
			return false
		}
	}
	return true
}

// findRepeatedHeadings returns the status headings that occur more than once outside past, as in a log.
func findRepeatedHeadings(doc *document.Document, past []document.Span) map[string]bool {
	isRepeated := map[string]bool{}
	for _, block := range doc.Blocks {
		for len(past) > 0 && past[0].End <= block.Start {
			past = past[1:]
		}
		if block.Kind == document.Heading && (len(past) == 0 || block.Start < past[0].Start) && statusHeadingMemo.Get(block, false) {
			_, isSeen := isRepeated[block.Text()]
			isRepeated[block.Text()] = isSeen
		}
	}
	return isRepeated
}
