package document

import (
	"sort"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// Encoding is the code unit in which columns are counted.
type Encoding uint8

// The values of Encoding. UTF32 counts code points.
const (
	UTF16 Encoding = iota
	UTF8
	UTF32
)

func (e Encoding) countColumns(text string) int {
	if e == UTF8 {
		return len(text)
	}
	count := utf8.RuneCountInString(text)
	if e == UTF16 && count < len(text) {
		for _, r := range text {
			count += utf16.RuneLen(r) - 1
		}
	}
	return count
}

// Position is a zero-based line and column.
type Position struct{ Line, Column int }

// Lines maps between offsets and positions. LF, CRLF and a lone CR each end a line.
type Lines struct {
	Text   string
	starts []int

	checkpointsOnce sync.Once
	checkpoints     []checkpoint
}

// NewLines indexes the line starts of text.
func NewLines(text string) *Lines {
	lines := &Lines{Text: text, starts: make([]int, 1, strings.Count(text, "\n")+1)}
	offset := 0
	for line := range strings.Lines(normalizeLineEndings(text)) {
		offset += len(line)
		if strings.HasSuffix(line, "\n") {
			lines.starts = append(lines.starts, offset)
		}
	}
	return lines
}

// normalizeLineEndings converts each line ending in text to LF, and preserves byte offsets.
func normalizeLineEndings(text string) string {
	if strings.IndexByte(text, '\r') < 0 {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", " \n"), "\r", "\n")
}

// LineCount returns the number of lines, excluding the empty line after a final line ending.
func (l *Lines) LineCount() int {
	if l.starts[len(l.starts)-1] == len(l.Text) {
		return len(l.starts) - 1
	}
	return len(l.starts)
}

// LineIndex returns the zero-based index of the line that contains offset.
func (l *Lines) LineIndex(offset int) int { return sort.SearchInts(l.starts, max(offset, 0)+1) - 1 }

// Line returns the span of line without its line ending, or the empty span at the end of Text if line is out of range.
func (l *Lines) Line(line int) Span {
	if line >= len(l.starts) {
		return EmptySpan(len(l.Text))
	}
	span := Span{l.starts[line], len(l.Text)}
	if line+1 < len(l.starts) {
		span.End = span.Start + len(strings.TrimRight(l.Text[span.Start:l.starts[line+1]], "\r\n"))
	}
	return span
}

// WholeLines expands span to line boundaries, including the last line ending.
func (l *Lines) WholeLines(span Span) Span {
	return Span{l.Line(l.LineIndex(span.Start)).Start, l.Line(l.LineIndex(span.End) + 1).Start}
}

// Newline returns the first line ending in Text, or LF if there is none.
func (l *Lines) Newline() string {
	if len(l.starts) < 2 {
		return "\n"
	}
	return l.Text[l.Line(0).End:l.starts[1]]
}

// Position converts offset to a position in encoding.
func (l *Lines) Position(offset int, encoding Encoding) Position {
	line := l.LineIndex(offset)
	span := l.Line(line)
	offset = min(max(offset, 0), span.End)
	if offset-span.Start <= checkpointInterval {
		return Position{line, encoding.countColumns(l.Text[span.Start:offset])}
	}
	return Position{line, l.countColumnsBefore(offset, encoding) - l.countColumnsBefore(span.Start, encoding)}
}

// checkpointInterval is the number of bytes between checkpoints, which bound the cost of Position on a long line.
const checkpointInterval = 512

// checkpoint holds the length of a prefix of the text in each Encoding. The UTF8 length is the byte offset.
type checkpoint [UTF32 + 1]int

func (l *Lines) countColumnsBefore(offset int, encoding Encoding) int {
	l.checkpointsOnce.Do(func() {
		var current checkpoint
		for runeOffset := range l.Text {
			if runeOffset >= len(l.checkpoints)*checkpointInterval {
				segment := l.Text[current[UTF8]:runeOffset]
				for unit := range current {
					current[unit] += Encoding(unit).countColumns(segment)
				}
				l.checkpoints = append(l.checkpoints, current)
			}
		}
	})
	last := l.checkpoints[sort.Search(len(l.checkpoints), func(i int) bool { return l.checkpoints[i][UTF8] > offset })-1]
	return last[encoding] + encoding.countColumns(l.Text[last[UTF8]:offset])
}

// Offset converts position to a byte offset. The column is clamped to the end of the line, and rounded down to a character boundary.
func (l *Lines) Offset(position Position, encoding Encoding) int {
	span := l.Line(max(position.Line, 0))
	offset := span.Start
	for remaining := position.Column; offset < span.End; {
		_, size := utf8.DecodeRuneInString(l.Text[offset:span.End])
		if remaining -= encoding.countColumns(l.Text[offset : offset+size]); remaining < 0 {
			break
		}
		offset += size
	}
	return offset
}
