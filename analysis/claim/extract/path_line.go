package extract

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

var (
	lineLabels       = phrase.Named("extract.line_labels")
	lineSuffixes     = phrase.Named("extract.line_suffixes")
	lineLeadWords    = phrase.Named("extract.line_lead_words")
	lineRangeWords   = phrase.Named("extract.line_range_words")
	linePrepositions = phrase.Named("extract.line_prepositions")
)

// LineRange is one cited line or range. Its spans cover the digits of First and Last, and are equal for one line.
type LineRange struct {
	First, Last         int
	FirstSpan, LastSpan document.Span
}

// ParseLineRanges parses the list at the start of text, such as "12", "12-L30" or "12,40-50".
func ParseLineRanges(text string) (ranges []LineRange) {
	for offset, previous := 0, 0; ; {
		first, span := parseLineNumber(text, offset)
		// In "line 10, 30 tests fail", the second number is a count.
		if first <= previous || previous > 0 && text[offset-1] == ' ' && startsWithWord(text[span.End:]) {
			return ranges
		}
		cited := LineRange{first, first, span, span}
		if last, lastSpan := parseLineNumber(text, skipRangeSeparator(text, span.End)); last >= first {
			cited.Last, cited.LastSpan = last, lastSpan
		}
		ranges, previous = append(ranges, cited), cited.Last
		rest, isList := strings.CutPrefix(text[cited.LastSpan.End:], ",")
		if !isList {
			return ranges
		}
		offset = len(text) - len(strings.TrimPrefix(rest, " "))
	}
}

func parseLineNumber(text string, offset int) (int, document.Span) {
	if strings.HasPrefix(text[offset:], "L") {
		offset++
	}
	numeral := leadingDigits(text[offset:])
	number, _ := parseNumber(numeral)
	return number, document.Span{Start: offset, End: offset + len(numeral)}
}

// skipRangeSeparator returns the offset after the dash or the word such as "to" at offset, or len(text) if there is none.
func skipRangeSeparator(text string, offset int) int {
	rest := text[offset:]
	// A GitHub link can have columns: "#L10C5-L20C8".
	if column, ok := strings.CutPrefix(rest, "C"); ok {
		rest = strings.TrimLeft(column, digits)
	}
	if after := strings.TrimLeft(rest, "-–—~〜～"); after != rest {
		return len(text) - len(after)
	}
	if after, ok := cutWord(lineRangeWords, strings.TrimPrefix(rest, " ")); ok {
		return len(text) - len(strings.TrimPrefix(after, " "))
	}
	return len(text)
}

func startsWithWord(text string) bool {
	first, _ := utf8.DecodeRuneInString(strings.TrimPrefix(text, " "))
	return unicode.IsLetter(first)
}

// cutWord removes the longest word of set from the start of text. It works on text and not on tokens, because
// a label can be part of a token, as in "a.go:line", and scripts without spaces join it to the next word.
func cutWord(set phrase.Set, text string) (rest string, ok bool) {
	const maxWordBytes = 16
	dictionary, rest := phrase.Load(), text
	for end, r := range text {
		if end > maxWordBytes || !unicode.IsLetter(r) {
			break
		}
		end += utf8.RuneLen(r)
		if dictionary.SingleWordSets(dictionary.ID(strings.ToLower(text[:end]))).Has(set) {
			rest, ok = text[end:], true
		}
	}
	return rest, ok
}

// findLinesAfter returns the span of the line numbers that follow a file name which ends at offset. It is empty if there are none.
func findLinesAfter(text string, offset int) document.Span {
	const punctuation, maxLeadWords = " ,:(（)—–-~|`*\"'", 2
	rest := strings.TrimLeft(text[offset:], "`*")
	if strings.HasPrefix(rest, ":") || strings.HasPrefix(rest, "#L") {
		if span := findNumbers(text, strings.TrimPrefix(rest[1:], "~")); span.End > 0 {
			return span
		}
	}
	for range maxLeadWords + 1 {
		rest = strings.TrimLeft(rest, punctuation)
		if span := findLabeledLines(text, rest); span.End > 0 {
			return span
		}
		rest, _ = cutWord(lineLeadWords, rest)
	}
	return document.Span{}
}

// findLabeledLines returns the span of the numbers in "line 10", "L10-20", "第10行" or "10行目" at the start of rest, a suffix of text.
func findLabeledLines(text, rest string) document.Span {
	if after, ok := cutWord(lineLabels, rest); ok {
		return findNumbers(text, strings.TrimLeft(after, ". ~`"))
	}
	after, isOrdinal := strings.CutPrefix(rest, "第")
	span := findNumbers(text, strings.TrimPrefix(after, " "))
	unit := strings.TrimPrefix(text[span.End:], " ")
	// Without the ordinal prefix, "10行" is a count of lines.
	if _, hasSuffix := cutWord(lineSuffixes, unit); hasSuffix || isOrdinal && strings.HasPrefix(unit, "行") {
		return span
	}
	return document.Span{}
}

// findNumbers returns the span in text of the ranges that start rest, a suffix of text.
func findNumbers(text, rest string) document.Span {
	ranges := ParseLineRanges(rest)
	if len(ranges) == 0 {
		return document.Span{}
	}
	end := ranges[len(ranges)-1].LastSpan.End
	// "l10n" is a word, and the C of "L10C5" starts a column.
	if end < len(rest) && rest[end] >= 'a' && rest[end] <= 'z' {
		return document.Span{}
	}
	return document.Span{End: end}.Shift(len(text) - len(rest))
}

// findLinesBefore returns the span of the numbers in "lines 10-20 of", before the path at token i.
func (x *blockExtractor) findLinesBefore(i int) document.Span {
	const maxReferenceTokens = 4
	for first := i - 2; first >= i-1-maxReferenceTokens && x.SameSentence(first, i) && x.Matches(linePrepositions, i-1); first-- {
		if span := findLabeledLines(x.Text, x.Text[x.Tokens[first].Start:]); span.End == int(x.Tokens[i-2].End) {
			return span
		}
	}
	return document.Span{}
}

// findLineReference returns the lines that are cited for c, whose file name ends at offset nameEnd of the block.
func (x *blockExtractor) findLineReference(c *candidate, nameEnd int) (reference claim.LineReference) {
	span := findLinesAfter(x.Text, nameEnd)
	// In "a.go, line 10 of b.go", the line belongs to the second file.
	if next := x.TokenAfter(span.End); span.Start > c.Span.End && x.Matches(linePrepositions, next) && strings.Contains(x.Raw(next+1), ".") {
		span = document.Span{}
	}
	if span.End == 0 {
		span = x.findLinesBefore(c.first)
	}
	if span.End == 0 {
		return reference
	}
	numbers := x.Text[span.Start:span.End]
	reference = claim.LineReference{Line: ParseLineRanges(numbers)[0].First, Numbers: numbers, Offset: span.Start - c.Span.Start}
	next := x.TokenAfter(FindReferenceEnd(x.TokenizedText, max(span.End, c.Span.End)))
	if x.Word(next) == "was" && x.Matches(lineLabels, next+1) {
		previous := findLabeledLines(x.Text, x.Text[x.Tokens[next+1].Start:])
		reference.PreviousNumbers = x.Text[previous.Start:previous.End]
	}
	return reference
}

// FindReferenceEnd returns the offset in text after the token that contains or ends at offset, with its code span or link.
// It includes the unit of "10行目".
func FindReferenceEnd(text *document.TokenizedText, offset int) int {
	i := min(text.TokenAfter(offset-1), len(text.Tokens)-1)
	end := int(text.Tokens[i].End)
	if code, ok := text.CodeSpanAt(i); ok {
		end = code.OuterSpan.End
	} else if text.Tokens[i].IsLinkTarget {
		end += strings.IndexByte(text.Text[end:], ')') + 1
	} else if unit := text.Raw(i + 1); unit != "" && unit[0] >= utf8.RuneSelf && int(text.Tokens[i+1].Start) == end {
		end += len(unit)
	}
	return end
}
