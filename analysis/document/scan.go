package document

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"handoff/analysis/pathutil"
)

// scanner splits a block into tokens. next holds the attributes of the next token.
type scanner struct {
	*TokenizedText
	next             Token
	parenthesisDepth int
	// unclosed holds the delimiters that do not occur in the remaining text, which keeps the scan linear.
	unclosed []string
}

// scanBuffer holds reusable buffers, so that each block retains only exact-size copies.
type scanBuffer struct {
	lower  []byte
	tokens []Token
}

var scanBufferPool = sync.Pool{New: func() any { return new(scanBuffer) }}

// byteShapes and lowerBytes map each byte to its Shape and its ASCII lower case.
var byteShapes, lowerBytes = func() (table [256]Shape, lowerTable [256]byte) {
	for i := range table {
		c := byte(i)
		lowerTable[c] = c
		switch {
		case isLetter(c):
			lowerTable[c] |= 0x20
		case c >= utf8.RuneSelf:
			table[c] = NotASCII
		case c >= '0' && c <= '9':
			table[c] = Digit
		case c == '/' || c == '\\':
			table[c] = Slash
		case c == '.':
			table[c] = Dot
		case c == '-' || c == '_':
			table[c] = Joiner
		default:
			table[c] = OtherPunctuation
		}
	}
	return table, lowerTable
}()

func (p *TokenizedText) scanTokens() {
	buffer, _ := scanBufferPool.Get().(*scanBuffer)
	defer scanBufferPool.Put(buffer)
	buffer.lower = append(buffer.lower[:0], p.Text...)
	for i, c := range buffer.lower {
		buffer.lower[i] = lowerBytes[c]
	}
	p.lower, p.Tokens, p.memos = string(buffer.lower), buffer.tokens[:0], make([]atomic.Value, memoCount)
	s := scanner{TokenizedText: p}
	for offset := 0; offset < len(p.Text); {
		// Fast path for ASCII letters followed by a space.
		if end := skipLetters(p.Text, offset); end > offset && end < len(p.Text) && p.Text[end] == ' ' {
			s.appendToken(offset, end, 0)
			offset = end + 1
		} else {
			offset = s.scanNext(offset)
		}
	}
	buffer.tokens, p.Tokens = p.Tokens, slices.Clone(p.Tokens)
	p.indexPhrases()
}

// scanNext consumes the token or delimiter at offset, and returns the offset after it.
func (s *scanner) scanNext(offset int) int {
	r, size := utf8.DecodeRuneInString(s.Text[offset:])
	switch r {
	case ' ', '\t', '*', '[', '‘', '’':
	case '\n':
		if s.inCode {
			s.endSentence()
		}
	case '`':
		return s.scanCodeSpan(offset)
	case '"', '“', '”':
		canOpen := r == '“' || r == '"' && !s.next.IsQuoted
		s.next.IsQuoted = canOpen && (s.hasClosingDelimiter(offset+size, `"`) || s.hasClosingDelimiter(offset+size, "”"))
	case '(', '（':
		s.parenthesisDepth++
		s.next.clause++
	case ')', '）':
		s.parenthesisDepth = max(s.parenthesisDepth-1, 0)
		s.next.clause++
	case ']':
		return s.scanLinkTarget(offset + 1)
	case ',', '|', '—', '–', '，', '、':
		s.next.clause++
	case ';', '·', '。', '；':
		s.endSentence()
	case '：':
		s.applyPunctuation(":")
	default:
		return s.scanMarkupOrWord(offset, r, size)
	}
	return offset + size
}

func (s *scanner) scanMarkupOrWord(offset int, r rune, size int) int {
	rest := s.Text[offset:]
	switch {
	case r == '\\' && len(rest) > 1 && rest[1] != '\\' && strings.IndexByte(asciiPunctuation, rest[1]) >= 0:
		return offset + 2
	case r == '~' && strings.HasPrefix(rest, "~~"):
		s.next.IsStruck = !s.next.IsStruck && s.hasClosingDelimiter(offset+2, "~~")
		return offset + 2
	case r == '<' && !s.inCode && strings.HasPrefix(rest, "<!--") && s.hasClosingDelimiter(offset+4, "-->"):
		end := offset + 4 + strings.Index(rest[4:], "-->") + len("-->")
		s.Comments = append(s.Comments, Span{offset, end})
		return end
	case r >= utf8.RuneSelf && !isWordRune(r):
		if isSymbol(r) && !unicode.In(r, unicode.Mn, unicode.Cf) {
			s.emitToken(offset, offset+size)
		}
		return offset + size
	}
	end := max(s.findWordEnd(offset), offset+size)
	s.scanWord(offset, end)
	return end
}

const asciiPunctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

func (s *scanner) hasClosingDelimiter(offset int, delimiter string) bool {
	if slices.Contains(s.unclosed, delimiter) {
		return false
	}
	if strings.Contains(s.Text[offset:], delimiter) {
		return true
	}
	s.unclosed = append(s.unclosed, delimiter)
	return false
}

func (s *scanner) endSentence() {
	s.next.sentence++
	s.next.clause++
}

func (s *scanner) emitToken(start, end int) {
	var shape Shape
	for _, c := range []byte(s.Text[start:end]) {
		shape |= byteShapes[c]
	}
	s.Shapes |= shape
	s.appendToken(start, end, shape)
}

func (s *scanner) appendToken(start, end int, shape Shape) {
	s.Tokens = append(s.Tokens, s.next)
	token := &s.Tokens[len(s.Tokens)-1]
	token.Start, token.End, token.Shape, token.InBrackets = int32(start), int32(end), shape, s.parenthesisDepth > 0
}

func skipLetters(text string, offset int) int {
	for offset < len(text) && byteShapes[text[offset]] == 0 {
		offset++
	}
	return offset
}

// findWordEnd returns the end offset of the word or id at start. Text in a script without spaces is split from an adjacent id, except
// inside a path.
func (s *scanner) findWordEnd(start int) int {
	text := s.Text
	first, _ := utf8.DecodeRuneInString(text[start:])
	startsUnspaced, inPath := isUnspacedScript(first), false
	for offset := start; offset < len(text); offset++ {
		switch c := text[offset]; {
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(text[offset:])
			isApostrophe := r == '’' && offset+size < len(text) && isLetter(text[offset+size])
			inPath = isUnspacedScript(r) && offset > start && (inPath || text[offset-1] == '/')
			if !isApostrophe && (!isWordRune(r) || isUnspacedScript(r) != startsUnspaced && !inPath) {
				return offset
			}
			offset += size - 1
		case startsUnspaced:
			return findFileNameEnd(text, offset)
		case byteShapes[c]&^(Digit|Joiner) == 0:
		case c == '.':
			inPath = false
		case isWordDelimiter(text, offset):
			length := measureBracketedSegment(text, offset)
			if length == 0 {
				return offset
			}
			offset += length - 1
		}
	}
	return len(text)
}

const maxFileNameBytes = 256

// findFileNameEnd returns the end of a file name, such as "設計/概要.md", whose first word in a script without spaces ends at offset.
// It returns offset if no file name continues there.
func findFileNameEnd(text string, offset int) int {
	if strings.IndexByte("./_", text[offset]) < 0 {
		return offset
	}
	rest := text[offset:min(offset+maxFileNameBytes, len(text))]
	dot := strings.IndexFunc(rest, func(r rune) bool { return !isWordRune(r) && !strings.ContainsRune("/_-", r) })
	if dot < 0 || rest[dot] != '.' {
		return offset
	}
	end := skipLetters(text, offset+dot+1)
	if !pathutil.HasKnownExtension(text[offset-1 : end]) {
		return offset
	}
	if strings.HasPrefix(text[end:], ":") {
		end = len(text) - len(strings.TrimLeft(text[end+1:], "0123456789-"))
	}
	return end
}

// measureBracketedSegment returns the length of the "[id]" or "(group)" at offset inside a path, as web frameworks name routes, or 0.
func measureBracketedSegment(text string, offset int) int {
	if offset == 0 || text[offset-1] != '/' || text[offset] != '[' && text[offset] != '(' {
		return 0
	}
	rest := text[offset:min(offset+maxFileNameBytes, len(text))]
	length := strings.IndexAny(rest, "]) \n`/")
	if length < 0 || rest[length] != ']' && rest[length] != ')' {
		return 0
	}
	after := strings.TrimPrefix(rest[length+1:], "]")
	if !strings.HasPrefix(after, "/") && (len(after) < 2 || after[0] != '.' || !isLetter(after[1])) {
		return 0
	}
	return len(rest) - len(after)
}

// isWordDelimiter reports whether the ASCII character at offset ends a word.
func isWordDelimiter(text string, offset int) bool {
	c, rest := text[offset], text[offset:]
	return c <= ' ' || strings.IndexByte("`\"()[],;|", c) >= 0 || c == '*' && !isGlobWildcard(text, offset) ||
		strings.HasPrefix(rest, "~~") || strings.HasPrefix(rest, "<!--") ||
		c == '\\' && len(rest) > 1 && strings.IndexByte("`\"[]|*<", rest[1]) >= 0
}

// isGlobWildcard reports whether the asterisk at offset is a wildcard, as in src/*.go, and not an emphasis marker.
func isGlobWildcard(text string, offset int) bool {
	after := strings.TrimLeft(text[offset:min(offset+4, len(text))], "*")
	return strings.HasPrefix(after, "/") || len(after) > 1 && after[0] == '.' && isLetter(after[1]) ||
		offset > 0 && text[offset-1] == '/' && !strings.HasPrefix(text[offset:], "**")
}

// scanWord emits the text from start to end without its enclosing punctuation, which can end a clause or a sentence.
func (s *scanner) scanWord(start, end int) {
	run := s.Text[start:end]
	if isLetter(run[0]) && isLetter(run[len(run)-1]) {
		s.emitToken(start, end)
		return
	}
	switch run {
	case "-", "--":
		s.next.clause++
		return
	case ">":
		return
	}
	trimmed := strings.TrimRight(run, ".:!?'")
	suffix := run[len(trimmed):]
	inner := strings.TrimLeft(trimmed, "'")
	if strings.HasPrefix(inner, "<http") {
		inner = inner[1:]
	}
	start += len(trimmed) - len(inner)
	if strings.HasPrefix(inner, "http") {
		inner = strings.TrimSuffix(inner, ">")
	}
	// Underscores that enclose a word are emphasis markers, but are part of a file name.
	if unwrapped := strings.Trim(inner, "_"); !strings.ContainsAny(unwrapped, "./") {
		start, inner = start+len(inner)-len(strings.TrimLeft(inner, "_")), unwrapped
	}
	if inner != "" {
		s.emitToken(start, start+len(inner))
	}
	if word := s.lower[start : start+len(inner)]; word != "e.g" && word != "i.e" && word != "vs" {
		s.applyPunctuation(suffix)
	}
}

func (s *scanner) applyPunctuation(punctuation string) {
	switch {
	case strings.Contains(punctuation, ":") && len(s.Tokens) > 0:
		s.Tokens[len(s.Tokens)-1].HasColon = true
	case strings.ContainsAny(punctuation, ".!?"):
		s.endSentence()
	}
}

// scanLinkTarget emits the link destination at offset, if any, as one token, and returns the offset after it.
func (s *scanner) scanLinkTarget(offset int) int {
	const maxTargetBytes = 2048
	rest := s.Text[offset:min(offset+maxTargetBytes, len(s.Text))]
	if !strings.HasPrefix(rest, "(") {
		return offset
	}
	start, length := 1, measureDestination(rest[1:])
	if strings.HasPrefix(rest, "(<") {
		start, length = 2, strings.IndexAny(rest[2:], ">\n")
	}
	closing := strings.IndexByte(rest[start+max(length, 0):], ')')
	if length <= 0 || closing < 0 {
		return offset
	}
	s.emitToken(offset+start, offset+start+length)
	s.Tokens[len(s.Tokens)-1].IsLinkTarget = true
	return offset + start + length + closing + 1
}

// measureDestination returns the length of the link destination that starts text, or -1. It may have balanced or escaped parentheses.
func measureDestination(text string) int {
	for offset, depth := 0, 0; offset < len(text); offset++ {
		switch c := text[offset]; {
		case c == ' ' || c == '\n' || c == ')' && depth == 0:
			return offset
		case c == '\\':
			offset++
		case c == '(':
			depth++
		case c == ')':
			depth--
		}
	}
	return -1
}

// scanCodeSpan consumes the text from the backtick run at open to the next run of the same length, and returns the offset after it.
func (s *scanner) scanCodeSpan(open int) int {
	start := len(s.Text) - len(strings.TrimLeft(s.Text[open:], "`"))
	fence := s.Text[open:start]
	for end := start; !slices.Contains(s.unclosed, fence); {
		next := strings.Index(s.Text[end:], fence)
		if next < 0 {
			s.unclosed = append(s.unclosed, fence)
			break
		}
		end += next
		after := len(s.Text) - len(strings.TrimLeft(s.Text[end:], "`"))
		if after-end == len(fence) {
			s.addCodeSpan(Span{start, end}, Span{open, after})
			return after
		}
		end = after
	}
	return start
}

// addCodeSpan splits inner only at whitespace, because brackets and asterisks can be part of a name in code.
func (s *scanner) addCodeSpan(inner, outer Span) {
	if inner.End-inner.Start > 2 && s.Text[inner.Start] == ' ' && s.Text[inner.End-1] == ' ' {
		inner = Span{inner.Start + 1, inner.End - 1}
	}
	code := CodeSpan{Span: inner, OuterSpan: outer, First: len(s.Tokens)}
	s.next.CodeSpanID = int32(len(s.CodeSpans) + 1)
	for offset := inner.Start; offset < inner.End; offset++ {
		start := offset
		for offset < inner.End && s.Text[offset] > ' ' {
			offset++
		}
		field := s.Text[start:offset]
		unquoted := strings.TrimLeft(field, `"'`)
		if token := strings.TrimRight(unquoted, `"',;:`); token != "" {
			start += len(field) - len(unquoted)
			s.emitToken(start, start+len(token))
			s.Tokens[len(s.Tokens)-1].HasColon = strings.HasSuffix(field, ":")
		}
	}
	s.next.CodeSpanID, code.Last = 0, len(s.Tokens)-1
	s.CodeSpans = append(s.CodeSpans, code)
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func isWordRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
}

// isSymbol reports whether r is an emoji, an arrow, a joiner or a variation selector.
func isSymbol(r rune) bool {
	return r >= utf8.RuneSelf && unicode.In(r, unicode.So, unicode.Sm, unicode.Cf, unicode.Variation_Selector)
}

func isUnspacedScript(r rune) bool {
	return r >= 0x0E00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana, unicode.Thai))
}
