package extract

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

// maxTokenDistance limits the search for words around an id, which keeps extraction linear.
const maxTokenDistance = 24

const digits = "0123456789"

var (
	fillerWords              = phrase.Named("extract.filler_words")
	linkingWords             = phrase.Named("extract.linking_words")
	conditionalWords         = phrase.Named("extract.conditional_words")
	pastTenseWords           = phrase.Named("extract.past_tense_words")
	repoNouns                = phrase.Named("extract.repo_nouns")
	ownRepoQualifiers        = phrase.Named("extract.own_repo_qualifiers")
	branchUpstreamQualifiers = phrase.Named("extract.branch_upstream_qualifiers")
	nonEnglishWords          = phrase.Named("extract.non_english_words")
)

// parseNumber parses a token that consists of digits.
func parseNumber(word string) (int, bool) {
	const maxDigits = 15
	if word == "" || len(word) > maxDigits || !isDigit(word[0]) || !isDigit(word[len(word)-1]) {
		return 0, false
	}
	number, err := strconv.Atoi(word)
	return number, err == nil
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// leadingDigits returns the digits at the start of text.
func leadingDigits(text string) string { return text[:len(text)-len(strings.TrimLeft(text, digits))] }

// isWord reports whether token i, in lower case, is one of words.
func (x *blockExtractor) isWord(i int, words ...string) bool {
	return slices.Contains(words, x.Word(i))
}

// findPrefix returns the first token of a phrase of set that precedes token i, skipping words such as "is" and "at".
func (x *blockExtractor) findPrefix(set phrase.Set, i int) (int, bool) {
	for end := i - 1; x.Contains(set) && end >= i-4 && x.SameSentence(end, i); end-- {
		if first, ok := x.MatchEndingAt(set, end); ok {
			return first, true
		}
		if !x.Matches(linkingWords, end) {
			break
		}
	}
	return 0, false
}

func (x *blockExtractor) hasPrefix(set phrase.Set, i int) bool {
	_, ok := x.findPrefix(set, i)
	return ok
}

// occursBefore reports whether a phrase of set precedes token i in its sentence.
func (x *blockExtractor) occursBefore(set phrase.Set, i int) bool {
	return x.searchSentence(set, i, -1)
}

// occursAfter reports whether a phrase of set follows token i in its sentence.
func (x *blockExtractor) occursAfter(set phrase.Set, i int) bool { return x.searchSentence(set, i, 1) }

func (x *blockExtractor) occursNear(set phrase.Set, i int) bool {
	return x.occursBefore(set, i) || x.occursAfter(set, i)
}

func (x *blockExtractor) searchSentence(set phrase.Set, i, step int) bool {
	for distance := 1; x.Contains(set) && distance <= maxTokenDistance && x.SameSentence(i+distance*step, i); distance++ {
		other := i + distance*step
		if x.Matches(set, other) && !x.isInOtherCodeSpan(other, i) && (!x.isMeasured || !x.Tokens[other].IsQuoted) {
			return true
		}
	}
	return false
}

// isInOtherCodeSpan reports whether token other is in a code span that does not contain token i.
func (x *blockExtractor) isInOtherCodeSpan(other, i int) bool {
	return x.Tokens[other].CodeSpanID != 0 && x.Tokens[other].CodeSpanID != x.Tokens[i].CodeSpanID
}

// startsClause reports whether only symbols or a label precede token i in its clause.
func (x *blockExtractor) startsClause(i int) bool {
	for ; x.SameClause(i-1, i) && !x.Tokens[i-1].HasColon; i-- {
		// In UTF-8, arrows and dingbats start with 0xE2, and emoji with 0xF0.
		if first := x.Word(i - 1)[0]; first != 0xE2 && first < 0xF0 {
			return false
		}
	}
	return true
}

// endsClause reports whether token i is the last of its clause or line.
func (x *blockExtractor) endsClause(i int) bool {
	return !x.SameClause(i, i+1) || x.Matches(fillerWords, i+1) && !x.SameClause(i, i+2) ||
		strings.Contains(x.Text[x.Tokens[i].End:x.Tokens[i+1].Start], "\n") && x.Raw(i + 1)[0] < 'a'
}

// startsBlock reports whether token i starts the block or the value of its label.
func (x *blockExtractor) startsBlock(i int) bool { return i == 0 || i <= 3 && x.Tokens[i-1].HasColon }

// followsLabel reports whether a colon or a table cell separator directly precedes token i.
func (x *blockExtractor) followsLabel(i int) bool {
	return i > 0 && (x.Tokens[i-1].HasColon || strings.Contains(x.Text[x.Tokens[i-1].End:x.Tokens[i].Start], "|"))
}

// isAsserted reports whether a state at token i is a statement, and not a condition, a question or a quotation.
func (x *blockExtractor) isAsserted(i int) bool {
	token := x.Tokens[i]
	return x.isMeasured ||
		!x.isCode && !x.isPlanned && !token.IsStruck && !token.IsQuoted && !x.occursBefore(conditionalWords, i) && !x.isQuestion(i)
}

// isAssertedNow is isAsserted for a state that is not in the past tense.
func (x *blockExtractor) isAssertedNow(i int) bool {
	return x.isAsserted(i) && (x.isMeasured || !x.occursBefore(pastTenseWords, i))
}

func (x *blockExtractor) isQuestion(i int) bool {
	for end := i + maxTokenDistance; x.SameSentence(i, i+1) && i < end; {
		i++
	}
	return strings.HasPrefix(strings.TrimLeft(x.Text[x.Tokens[i].End:], "`*)"), "?")
}

// isPastedStatus reports whether the block is pasted command output that shows the state of the checkout.
func (x *blockExtractor) isPastedStatus() bool {
	return x.isCode && x.isStatusSection() && !x.isPlanned
}

// statesCheckout reports whether token i asserts the current state, in prose or in pasted output.
func (x *blockExtractor) statesCheckout(i int) bool { return x.isAssertedNow(i) || x.isPastedStatus() }

func (x *blockExtractor) isNearOtherRepo(i int) bool {
	if !x.Contains(repoNouns) {
		return false
	}
	first, last := i, i
	for first > i-maxTokenDistance && x.SameSentence(first-1, i) {
		first--
	}
	for last < i+maxTokenDistance && x.SameSentence(last+1, i) {
		last++
	}
	return namesOtherRepo(x.TokenizedText, first, last)
}

// namesOtherRepo is true for "the docs repo" and "upstream" in tokens first to last, but not for "the repo" or a "Repo:" field.
func namesOtherRepo(text *document.TokenizedText, first, last int) bool {
	for i := first; i <= last && text.Contains(repoNouns); i++ {
		if !text.Matches(repoNouns, i) || text.Tokens[i].CodeSpanID != 0 {
			continue
		}
		switch word := text.Word(i); {
		case strings.HasPrefix(word, "repo"):
			if text.SameClause(i-1, i) && !text.Tokens[i-1].HasColon && !text.Matches(ownRepoQualifiers, i-1) {
				return true
			}
		case word != "upstream" || !text.Tokens[i].HasColon && !text.Matches(branchUpstreamQualifiers, i-1):
			return true
		}
	}
	return false
}

// findColumn returns the type of the table column that contains token i.
func (x *blockExtractor) findColumn(i int) byte {
	if x.columns == "" {
		return otherColumn
	}
	offset := int(x.Tokens[i].Start)
	if offset < x.pipeCountOffset || x.pipeCountOffset == 0 {
		x.pipeCount, x.pipeCountOffset = 0, min(1, offset)
	}
	skipped := x.Text[x.pipeCountOffset:offset]
	x.pipeCount, x.pipeCountOffset = x.pipeCount+strings.Count(skipped, "|")-strings.Count(skipped, `\|`), offset
	if x.pipeCount < len(x.columns) {
		return x.columns[x.pipeCount]
	}
	return otherColumn
}

// findLinePrefix returns the text from the start of the line to token i, and whether that is short enough to be complete.
func (x *blockExtractor) findLinePrefix(i int) (prefix string, isComplete bool) {
	const maxPrefixLength = 24
	start := int(x.Tokens[i].Start)
	text := x.Text[max(start-maxPrefixLength, 0):start]
	newline := strings.LastIndexByte(text, '\n')
	return strings.TrimSpace(text[newline+1:]), newline >= 0 || start <= maxPrefixLength
}

func (x *blockExtractor) findCodeSpanStartingAt(i int) (document.CodeSpan, bool) {
	code, ok := x.CodeSpanAt(i)
	return code, ok && code.First == i
}

// isWholeCodeSpan reports whether token i is the only token of a code span.
func (x *blockExtractor) isWholeCodeSpan(i int) bool {
	code, ok := x.findCodeSpanStartingAt(i)
	return ok && code.Last == i
}

// isInCommand reports whether token i is one of several in a code span.
func (x *blockExtractor) isInCommand(i int) bool {
	return x.Tokens[i].CodeSpanID != 0 && !x.isWholeCodeSpan(i)
}

// isNonEnglish reports whether the sentence around token i is not in English, so that its state words cannot be parsed.
func (x *blockExtractor) isNonEnglish(i int) bool {
	if x.Shapes&document.NotASCII == 0 && !x.Contains(nonEnglishWords) {
		return false
	}
	for other := max(i-maxTokenDistance, 0); other <= i+maxTokenDistance && other < len(x.Tokens); other++ {
		isProse := x.Tokens[other].CodeSpanID == 0 && !x.Tokens[other].IsQuoted && !strings.Contains(x.Raw(other), "/")
		if other != i && isProse && x.SameSentence(other, i) &&
			(x.Matches(nonEnglishWords, other) || strings.ContainsFunc(x.Raw(other), isNonEnglishLetter)) {
			return true
		}
	}
	return false
}

// isNonEnglishLetter excludes Latin-1 and Greek letters, which English text borrows.
func isNonEnglishLetter(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.IsLetter(r) && !unicode.Is(unicode.Greek, r)
}
