package contract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var (
	pastPhrases = phrase.Named("contract.past_phrases")
	// pastQualifiers can mark the title that they follow.
	pastQualifiers = phrase.Named("contract.past_qualifiers")
	// recordWords name a handoff or a part of one, and idWords something that it cites.
	recordWords = phrase.Named("contract.record_words")
	idWords     = phrase.Named("contract.id_words")
	// complementWords start the free text after a marker, as in "Superseded by the new parser".
	complementWords = phrase.Named("contract.complement_words")
)

// IsPast reports whether the heading or label text marks its section as historical.
func IsPast(text *document.TokenizedText) bool {
	for i := range text.FindAll(pastPhrases) {
		first, isMarker := FindPastMarker(text, i)
		if isMarker && (first <= text.FirstWordIndex() || text.Matches(pastQualifiers, i) || text.Tokens[i].InBrackets || first < i) {
			return true
		}
	}
	return false
}

// FindPastMarker reports whether the word at token i describes the text itself, as in "Session history", and not
// a feature, as in "Chat history". It also returns the first token of the marker.
func FindPastMarker(text *document.TokenizedText, i int) (first int, isMarker bool) {
	if isTag(text, i) {
		return i, true
	}
	for first = i; continuesPhrase(text, first); first-- {
		if !isRecordWord(text, first-1) {
			return first, false
		}
	}
	if text.Word(i) == "previously" {
		return first, true
	}
	for next := i + 1; continuesPhrase(text, next) && !text.Matches(complementWords, next); next++ {
		if !isRecordWord(text, next) && !text.Matches(idWords, next) {
			return first, false
		}
	}
	return first, true
}

// isTag reports whether token i is set apart by square brackets or capitals, as in "[Archived] Parser" and "OBSOLETE Parser".
func isTag(text *document.TokenizedText, i int) bool {
	token := text.Tokens[i]
	return strings.HasSuffix(text.Text[:token.Start], "[") && strings.HasPrefix(text.Text[token.End:], "]") ||
		text.Matches(pastQualifiers, i) && text.Raw(i) == strings.ToUpper(text.Raw(i)) && text.Text != strings.ToUpper(text.Text)
}

// continuesPhrase reports whether no punctuation separates token i from the one before it.
func continuesPhrase(text *document.TokenizedText, i int) bool {
	return text.SameClause(i-1, i) && !text.Tokens[i-1].HasColon
}

// isRecordWord reports whether token i names no subject of the work. Numbers, dates, code and symbols name none.
func isRecordWord(text *document.TokenizedText, i int) bool {
	initial, _ := utf8.DecodeRuneInString(text.Word(i))
	return text.Matches(recordWords, i) || text.Matches(pastPhrases, i) || text.Matches(pastQualifiers, i) ||
		!unicode.IsLetter(initial) || text.Tokens[i].Shape&document.Digit != 0 || text.Tokens[i].CodeSpanID != 0
}
