package rule

import (
	"slices"
	"strings"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
)

// matchPhrase returns a predicate that reports whether a block contains one of phrases, including in code and quotes.
func matchPhrase(phrases phrase.Set) func(*document.Block) bool {
	return func(block *document.Block) bool { return block.Tokenized().Contains(phrases) }
}

func hasPhrase(blocks []*document.Block, phrases phrase.Set) bool {
	return slices.ContainsFunc(blocks, matchPhrase(phrases))
}

func hasCode(block *document.Block) bool {
	return isCode(block) || len(block.Tokenized().CodeSpans) > 0
}

func isCode(block *document.Block) bool { return block.Kind == document.Code }

var (
	noneWord = phrase.Named("rule.none_word")
	negation = phrase.Named("rule.negation")
)

// matchNone returns the last token index of a noneWord that starts at token i, unless "of" follows it.
func matchNone(text *document.TokenizedText, i int) (int, bool) {
	last, ok := text.MatchAt(noneWord, i)
	return last, ok && text.Word(last+1) != "of"
}

func isNoneAnswer(part *contract.Part, block *document.Block) bool {
	_, ok := matchNone(block.Tokenized(), findFirstToken(part, block))
	return ok
}

// maxTokenDistance limits how far from a token the search for a related phrase extends.
const maxTokenDistance = 12

// isPrecededBy reports whether one of phrases starts at most maxTokenDistance tokens before token i, in the same clause.
func isPrecededBy(text *document.TokenizedText, i int, phrases phrase.Set) bool {
	for index := i - 1; index >= i-maxTokenDistance && text.SameClause(index, i); index-- {
		if text.Matches(phrases, index) {
			return true
		}
	}
	return false
}

// isNearPhrase reports whether one of phrases starts within maxTokenDistance tokens of token i, in the same sentence.
func isNearPhrase(text *document.TokenizedText, i int, phrases phrase.Set) bool {
	for index := i - maxTokenDistance; index <= i+maxTokenDistance; index++ {
		if text.SameSentence(index, i) && text.Matches(phrases, index) {
			return true
		}
	}
	return false
}

// findAffirmed returns the first match of phrases in block that is neither negated nor conditional. A code block has none.
func findAffirmed(block *document.Block, phrases phrase.Set) (document.Span, bool) {
	if text := block.Tokenized(); text.Contains(phrases) && block.Kind != document.Code {
		for first, last := range text.FindAll(phrases) {
			if _, isNegated := matchNone(text, last+1); !isNegated && !isPrecededBy(text, first, negation) {
				return block.TokenSpan(first, last), true
			}
		}
	}
	return document.Span{}, false
}

// findFirstAffirmed returns the result of findAffirmed for the first authored block in blocks that has a match.
func (p *Pass) findFirstAffirmed(blocks []*document.Block, phrases phrase.Set) (document.Span, bool) {
	for _, block := range blocks {
		if span, ok := findAffirmed(block, phrases); ok && p.isAuthored(block) {
			return span, true
		}
	}
	return document.Span{}, false
}

// findToken returns the index of the token of block at which span starts.
func findToken(block *document.Block, span document.Span) int {
	return block.Tokenized().TokenAfter(span.Start - block.Start)
}

// newTokenFinder returns a memoized function that lists the indexes of a block's tokens for which predicate is true.
func newTokenFinder(predicate func(*document.TokenizedText, int) bool) func(*document.Block) []int {
	return newBlockMemo(func(text *document.TokenizedText) (indexes []int) {
		for i := range text.Tokens {
			if predicate(text, i) {
				indexes = append(indexes, i)
			}
		}
		return indexes
	})
}

// newBlockMemo returns a function that caches the result of compute per block. Call it only to initialize a package-level variable.
func newBlockMemo[T any](compute func(*document.TokenizedText) T) func(*document.Block) T {
	memo := document.NewMemo(func(text *document.TokenizedText, _ struct{}) T { return compute(text) })
	return func(block *document.Block) T { return memo.Get(block, struct{}{}) }
}

const digits = "0123456789"

func isNumber(word string) bool { return word != "" && strings.Trim(word, digits) == "" }

// isOneOf reports whether word is in list, which is separated by spaces.
func isOneOf(word, list string) bool {
	for span := range findOccurrences(list, word) {
		if (span.Start == 0 || list[span.Start-1] == ' ') && (span.End == len(list) || list[span.End] == ' ') {
			return true
		}
	}
	return false
}

// joinAlternatives formats names as "a, b or c".
func joinAlternatives(names []string) string {
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}

func hasSubstring(blocks []*document.Block, substring string) bool {
	return slices.ContainsFunc(blocks, func(block *document.Block) bool { return strings.Contains(block.Text(), substring) })
}

func containsAny(text string, substrings ...string) bool {
	return slices.ContainsFunc(substrings, func(substring string) bool { return strings.Contains(text, substring) })
}

func hasDigit(block *document.Block) bool { return strings.ContainsAny(block.Text(), digits) }

// isLabelPosition reports whether token i is at the start of text or of a clause, or is next to a colon.
func isLabelPosition(text *document.TokenizedText, i int) bool {
	return i <= 1 || !text.SameClause(i-1, i) || text.Tokens[i-1].HasColon || text.Tokens[i].HasColon
}
