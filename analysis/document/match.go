package document

import (
	"iter"
	"strings"

	"handoff/analysis/phrase"
)

// indexPhrases assigns each token its word id, and records which phrase sets occur in the text.
func (p *TokenizedText) indexPhrases() {
	dictionary := phrase.Load()
	p.dictionary, p.presentSets = dictionary, append(p.bitsetBuffer[:0], make([]uint64, dictionary.BitsetLength)...)
	for i := len(p.Tokens) - 1; i >= 0; i-- {
		token := &p.Tokens[i]
		word := p.lower[token.Start:token.End]
		if token.Shape&NotASCII != 0 {
			word = strings.ReplaceAll(word, "’", "'")
		}
		token.word = dictionary.ID(word)
		if token.word == 0 {
			continue
		}
		for index, bits := range dictionary.SingleWordSets(token.word) {
			p.presentSets[index] |= bits
		}
		if i+1 == len(p.Tokens) || p.Tokens[i+1].word == 0 {
			continue
		}
		for sequence := range dictionary.Sequences(token.word) {
			if sequence.Rest[0] == p.Tokens[i+1].word && p.findSequenceEnd(sequence, i) > i {
				p.presentSets.Add(sequence.Set)
				token.startsSequence = true
			}
		}
	}
}

// findSequenceEnd returns the last token of sequence, whose first word is token i, or i if the other words do not follow.
func (p *TokenizedText) findSequenceEnd(sequence *phrase.Sequence, i int) int {
	last := i
	for _, word := range sequence.Rest {
		if word == 0 {
			break
		}
		last++
		if !p.SameSentence(i, last) || p.Tokens[last].word != word {
			return i
		}
	}
	return last
}

// Contains reports whether a phrase of set occurs anywhere, including code spans and quotations.
func (p *TokenizedText) Contains(set phrase.Set) bool { return p.presentSets.Has(set) }

// MatchAt returns the last token of the longest phrase of set that starts at token i.
func (p *TokenizedText) MatchAt(set phrase.Set, i int) (last int, ok bool) {
	if !p.Contains(set) || i < 0 || i >= len(p.Tokens) {
		return 0, false
	}
	token := &p.Tokens[i]
	if p.dictionary.SingleWordSets(token.word).Has(set) {
		last, ok = i, true
	}
	if !token.startsSequence {
		return last, ok
	}
	for sequence := range p.dictionary.Sequences(token.word) {
		if sequence.Set != set {
			continue
		}
		if end := p.findSequenceEnd(sequence, i); end > i {
			last, ok = max(last, end), true
		}
	}
	return last, ok
}

// Matches reports whether a phrase of set starts at token i.
func (p *TokenizedText) Matches(set phrase.Set, i int) bool {
	_, ok := p.MatchAt(set, i)
	return ok
}

// MatchEndingAt returns the first token of the longest phrase of set that ends at token i.
func (p *TokenizedText) MatchEndingAt(set phrase.Set, i int) (first int, ok bool) {
	if !p.Contains(set) {
		return 0, false
	}
	for first = max(i-phrase.MaxWords+1, 0); first <= i; first++ {
		if last, ok := p.MatchAt(set, first); ok && last == i {
			return first, true
		}
	}
	return 0, false
}

// FindAll yields the first and last token of each phrase of set outside code spans, quotations and strike-through.
func (p *TokenizedText) FindAll(set phrase.Set) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) {
		if !p.Contains(set) {
			return
		}
		for first := 0; first < len(p.Tokens); first++ {
			token := &p.Tokens[first]
			if token.word == 0 || token.CodeSpanID != 0 || token.IsQuoted || token.IsStruck {
				continue
			}
			if last, ok := p.MatchAt(set, first); ok {
				if !yield(first, last) {
					return
				}
				first = last
			}
		}
	}
}

// FindFirst returns the first match that FindAll yields.
func (p *TokenizedText) FindFirst(set phrase.Set) (first, last int, ok bool) {
	for first, last := range p.FindAll(set) {
		return first, last, true
	}
	return 0, 0, false
}

// Mentions reports whether FindAll yields a match.
func (p *TokenizedText) Mentions(set phrase.Set) bool {
	_, _, ok := p.FindFirst(set)
	return ok
}
