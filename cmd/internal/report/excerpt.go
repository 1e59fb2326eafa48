package report

import (
	"fmt"
	"sort"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"

	"handoff/analysis/document"
	"handoff/analysis/note"
	"handoff/analysis/redact"
	"handoff/snippets"
)

// Limits on the characters of an excerpt before, in and after its span.
const (
	maxPrefixLength = 60
	maxSpanLength   = 100
	maxSuffixLength = 40
)

// maskedText is a document's text with its secrets masked.
type maskedText struct {
	*document.Lines
	masks []mask
}

// mask is a secret's span in the original text and in the masked text.
type mask struct{ original, masked document.Span }

func newMaskedText(doc *document.Document) *maskedText {
	var masks []mask
	var text strings.Builder
	copied := 0
	for _, secret := range note.ScanSecrets(doc) {
		text.WriteString(doc.Text[copied:secret.Start])
		masked := document.Span{Start: text.Len(), End: text.Len() + len(redact.Mask)}
		masks = append(masks, mask{document.Span{Start: secret.Start, End: secret.End}, masked})
		text.WriteString(redact.Mask)
		copied = secret.End
	}
	return &maskedText{document.NewLines(text.String() + doc.Text[copied:]), masks}
}

// mapOffset returns the offset in the masked text twice, or the bounds of the mask that contains it.
func (m *maskedText) mapOffset(offset int) (before, after int) {
	i := sort.Search(len(m.masks), func(i int) bool { return m.masks[i].original.Start >= offset })
	if i == 0 {
		return offset, offset
	}
	previous := m.masks[i-1]
	if offset < previous.original.End {
		return previous.masked.Start, previous.masked.End
	}
	offset += previous.masked.End - previous.original.End
	return offset, offset
}

// splitLine splits the first line of span, which indexes the original text, at span. A secret that overlaps span is in body.
func (m *maskedText) splitLine(span document.Span) (prefix, body, suffix string) {
	start, _ := m.mapOffset(span.Start)
	_, end := m.mapOffset(span.End)
	line := m.Line(m.LineIndex(min(start, len(m.Text))))
	start = min(max(start, line.Start), line.End)
	end = min(max(end, start), line.End)
	return m.Text[line.Start:start], m.Text[start:end], m.Text[end:line.End]
}

// formatExcerpt returns the first line of span, and a line of carets that underlines span.
func (m *maskedText) formatExcerpt(span document.Span) (source, carets string) {
	prefix, body, suffix := m.splitLine(span)
	if utf8.RuneCountInString(body) > maxSpanLength {
		suffix = ""
	}
	prefix = snippets.EscapeLine(strings.TrimPrefix(truncateStart(prefix, maxPrefixLength), "\uFEFF"))
	body = snippets.EscapeLine(truncateEnd(body, maxSpanLength))
	return prefix + body + snippets.EscapeLine(truncateEnd(suffix, maxSuffixLength)),
		strings.Repeat(" ", uniseg.StringWidth(prefix)) + strings.Repeat("^", max(1, uniseg.StringWidth(body)))
}

// truncateEnd keeps the first maxLength characters of text. Unlike snippets.Truncate, it does not scan the rest.
func truncateEnd(text string, maxLength int) string {
	if head := fmt.Sprintf("%.*s", maxLength, text); head != text {
		return head + "…"
	}
	return text
}

// truncateStart keeps the last maxLength characters of text.
func truncateStart(text string, maxLength int) string {
	if tail := []rune(text[max(0, len(text)-(maxLength+1)*utf8.UTFMax):]); len(tail) > maxLength {
		return "…" + string(tail[len(tail)-maxLength:])
	}
	return text
}
