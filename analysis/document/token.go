package document

import (
	"sort"
	"strings"
	"sync"
	"sync/atomic"

	"handoff/analysis/phrase"
)

// Token is a word, an id or a symbol, without enclosing punctuation.
type Token struct {
	Start, End int32
	// CodeSpanID is 1 plus the index in TokenizedText.CodeSpans of the enclosing code span, or 0.
	CodeSpanID int32
	// sentence and clause are indexes within the block. A comma, dash, parenthesis or pipe ends a clause. Each line of code is a sentence.
	sentence, clause int32
	word             phrase.WordID
	Shape            Shape
	// startsSequence is true if a phrase of several words starts at this token.
	startsSequence bool
	// IsStruck is true inside ~~, IsQuoted inside double quotes, and InBrackets inside parentheses.
	IsStruck, IsQuoted, InBrackets bool
	// HasColon is true if a colon follows the token, and IsLinkTarget if it is a link destination.
	HasColon, IsLinkTarget bool
}

// Shape is a bit set of the character classes in a token, other than ASCII letters. It is 0 for most words.
type Shape uint8

// The character classes.
const (
	Digit Shape = 1 << iota
	// Slash is a slash or backslash, and Joiner a hyphen or underscore.
	Slash
	Dot
	Joiner
	NotASCII
	OtherPunctuation
)

// CodeSpan is inline code. It contains tokens First to Last, or none if Last < First.
type CodeSpan struct {
	Span
	OuterSpan   Span
	First, Last int
}

// TokenizedText holds the data that depends only on the text of a block, so that document versions can share it.
type TokenizedText struct {
	Text      string
	Tokens    []Token
	CodeSpans []CodeSpan
	Comments  []Span
	// Shapes is the union of the Shape of all Tokens.
	Shapes Shape

	// lower is Text with ASCII letters in lower case, which preserves offsets.
	lower                string
	inCode, inRow        bool
	hasComment, hasLabel bool
	label                Label
	dictionary           *phrase.Dictionary
	// presentSets holds the phrase sets that occur in Text. bitsetBuffer avoids its allocation for up to 256 sets.
	presentSets  phrase.Bitset
	bitsetBuffer [4]uint64
	memos        []atomic.Value
	once         sync.Once
}

type textKey struct {
	text          string
	inCode, inRow bool
}

func newTokenizedText(key textKey) *TokenizedText {
	// The clone prevents a shared block from retaining the text of an entire document version.
	p := &TokenizedText{Text: strings.Clone(key.text), inCode: key.inCode, inRow: key.inRow}
	p.hasComment = strings.Contains(p.Text, "<!--")
	p.label, p.hasLabel = parseLabel(p.Text)
	return p
}

// Tokenize tokenizes text that is not part of a document, such as a file name.
func Tokenize(text string) *TokenizedText {
	p := newTokenizedText(textKey{text: text})
	p.once.Do(p.scanTokens)
	return p
}

// Raw returns the source text of token i, or "" if i is out of range.
func (p *TokenizedText) Raw(i int) string {
	if i < 0 || i >= len(p.Tokens) {
		return ""
	}
	return p.Text[p.Tokens[i].Start:p.Tokens[i].End]
}

// Word returns token i in lower case, or "" if i is out of range.
func (p *TokenizedText) Word(i int) string {
	if i < 0 || i >= len(p.Tokens) {
		return ""
	}
	return p.lower[p.Tokens[i].Start:p.Tokens[i].End]
}

// FirstWordIndex returns the index of the first token that starts with an ASCII letter, or 0 if there is none.
func (p *TokenizedText) FirstWordIndex() int {
	for i, token := range p.Tokens {
		if c := p.lower[token.Start]; c >= 'a' && c <= 'z' {
			return i
		}
	}
	return 0
}

// Span returns the span of tokens first to last, relative to Text.
func (p *TokenizedText) Span(first, last int) Span {
	return Span{int(p.Tokens[first].Start), int(p.Tokens[last].End)}
}

// TokenAfter returns the index of the first token that ends after offset.
func (p *TokenizedText) TokenAfter(offset int) int {
	return sort.Search(len(p.Tokens), func(i int) bool { return int(p.Tokens[i].End) > offset })
}

// SameSentence reports whether tokens i and j exist and are in the same sentence.
func (p *TokenizedText) SameSentence(i, j int) bool {
	return min(i, j) >= 0 && max(i, j) < len(p.Tokens) && p.Tokens[i].sentence == p.Tokens[j].sentence
}

// SameClause reports whether tokens i and j exist and are in the same clause.
func (p *TokenizedText) SameClause(i, j int) bool {
	return p.SameSentence(i, j) && p.Tokens[i].clause == p.Tokens[j].clause
}

// CodeSpanAt returns the code span that contains token i.
func (p *TokenizedText) CodeSpanAt(i int) (CodeSpan, bool) {
	if i < 0 || i >= len(p.Tokens) || p.Tokens[i].CodeSpanID == 0 {
		return CodeSpan{}, false
	}
	return p.CodeSpans[p.Tokens[i].CodeSpanID-1], true
}

// CodeText returns the rendered content of code, with pipes unescaped in a table row.
func (p *TokenizedText) CodeText(code CodeSpan) string {
	text := p.Text[code.Start:code.End]
	if p.inRow {
		return strings.ReplaceAll(text, `\|`, "|")
	}
	return text
}
