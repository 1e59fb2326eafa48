package extract

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"handoff/analysis/claim"
	"handoff/analysis/phrase"
)

// stateTable maps phrase sets to the states that they assert.
type stateTable []struct {
	state   claim.State
	phrases phrase.Set
}

// stateMatch is a state and the tokens that assert it. The zero value is no match.
type stateMatch struct {
	state       claim.State
	first, last int
}

func (m stateMatch) isFound() bool { return m.state != claim.Mentioned }

var (
	// Any other word after a state makes that state an adjective, as in "open questions".
	wordsAfterState = phrase.Named("extract.words_after_state")
	exceptionWords  = phrase.Named("extract.exception_words")
	copulas         = phrase.Named("extract.copulas")
)

// containsState reports whether any phrase of table occurs in the block.
func (x *blockExtractor) containsState(table stateTable) bool {
	for _, entry := range table {
		if x.Contains(entry.phrases) {
			return true
		}
	}
	return false
}

// matchLongestState returns the longest state of table that starts at token i.
func (x *blockExtractor) matchLongestState(table stateTable, i int) (match stateMatch) {
	for _, entry := range table {
		if last, ok := x.MatchAt(entry.phrases, i); ok && (!match.isFound() || last > match.last) {
			match = stateMatch{entry.state, i, last}
		}
	}
	return match
}

// matchState is matchLongestState for a state that is not used as an adjective.
func (x *blockExtractor) matchState(table stateTable, i int) stateMatch {
	match := x.matchLongestState(table, i)
	next := match.last + 1
	if !match.isFound() || x.endsClause(match.last) || x.Matches(wordsAfterState, next) || isDigit(x.Word(next)[0]) ||
		x.Matches(fillerWords, next) && x.Word(next)[0] >= utf8.RuneSelf {
		return match
	}
	return stateMatch{}
}

// findStateAfter returns the state that follows the claim at index: directly, or as its own clause before the next id of that kind.
func (x *blockExtractor) findStateAfter(index int, table stateTable) stateMatch {
	c, later := &x.claims[index], x.claims[index+1:]
	isAdjacent, canStartState := true, true
	for i := c.last + 1; i <= c.last+maxTokenDistance && x.SameSentence(i, c.last); i++ {
		if x.Tokens[i].IsLinkTarget || x.Tokens[i].IsQuoted {
			continue
		}
		// A state can start a new clause, or resume the main clause after a bracket.
		canStartState = canStartState || !x.SameClause(i-1, i) && !x.Tokens[i-1].HasColon
		for len(later) > 0 && later[0].last < i {
			later = later[1:]
		}
		if len(later) > 0 && later[0].first <= i {
			if isListed, isNewSubject := x.classifyLaterID(c, &later[0], i, isAdjacent); isListed {
				continue
			} else if isNewSubject {
				break
			}
		}
		if match := x.matchState(table, i); canStartState && match.isFound() && x.canDescribe(i, c) {
			return match
		}
		canStartState, isAdjacent = x.skipToken(i, c, canStartState, isAdjacent)
	}
	return stateMatch{}
}

// classifyLaterID reports whether other, at token i, continues a list that c starts, or is the subject of any later state.
func (x *blockExtractor) classifyLaterID(c, other *candidate, i int, isAdjacent bool) (isListed, isNewSubject bool) {
	isBracketed := x.Tokens[i].InBrackets
	if other.Kind == c.Kind {
		return isAdjacent && !isBracketed, true
	}
	isAttribute := other.Kind == claim.Time || other.Kind == claim.Commit || strings.Contains(other.Text, "://")
	return false, !isBracketed && x.columns == "" && !isAttribute && !isAdjacent
}

// canDescribe reports whether a state at token i can belong to c: it is not in a CI column, or outside the bracket that contains c.
func (x *blockExtractor) canDescribe(i int, c *candidate) bool {
	return x.findColumn(i) != ciColumn && (x.Tokens[i].InBrackets || !x.Tokens[c.last].InBrackets)
}

// skipToken updates the search state of findStateAfter for token i, which starts no state.
func (x *blockExtractor) skipToken(i int, c *candidate, canStartState, isAdjacent bool) (bool, bool) {
	switch {
	case x.isWord(i, "and", "&", "+"), i == c.last+1 && c.Kind == claim.Branch && x.Word(i) == "branch":
		return canStartState, isAdjacent
	case x.Matches(fillerWords, i) || strings.Contains(x.Raw(i), "://"):
		return canStartState, false
	}
	return false, isAdjacent && x.Tokens[i].InBrackets && !x.Tokens[c.last].InBrackets
}

func (x *blockExtractor) setState(c *candidate, match stateMatch) {
	c.State, c.StateSpan = match.state, x.Span(match.first, match.last)
}

// seemsToHaveState reports whether a copula, or a non-ASCII word, follows c.
func (x *blockExtractor) seemsToHaveState(c *candidate) bool {
	next := c.last + 1
	isNonASCIILetter := func(r rune) bool { return r > unicode.MaxASCII && unicode.IsLetter(r) }
	return x.SameClause(c.last, next) && x.Matches(copulas, next) && !x.isWord(next+1, "the", "a") ||
		x.SameSentence(c.last, next) && strings.ContainsFunc(x.Raw(next), isNonASCIILetter)
}

// findSubject returns the nearest claim of one of kinds, among the first count claims, that precedes token i, or nil.
func (x *blockExtractor) findSubject(count, i int, kinds ...claim.Kind) *candidate {
	end, _ := slices.BinarySearchFunc(x.claims[:count], i, func(c candidate, i int) int { return c.last - i })
	for index := end - 1; index >= max(end-maxTokenDistance, 0); index-- {
		if c := &x.claims[index]; slices.Contains(kinds, c.Kind) && !c.LabeledAsOtherID {
			return c
		}
	}
	return nil
}

// findSubjectInSentence is findSubject within the sentence of token i.
func (x *blockExtractor) findSubjectInSentence(count, i int, kinds ...claim.Kind) *candidate {
	if c := x.findSubject(count, i, kinds...); c != nil && x.SameSentence(c.last, i) {
		return c
	}
	return nil
}

// hasClaim reports whether one of the first maxTokenDistance claims satisfies predicate.
func (x *blockExtractor) hasClaim(predicate func(*candidate) bool) bool {
	for index := range min(len(x.claims), maxTokenDistance) {
		if predicate(&x.claims[index]) {
			return true
		}
	}
	return false
}
