package note

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"handoff/analysis/document"
	"handoff/analysis/fact"
)

const (
	markerName = "handoff-measured"
	// MarkerVersion is the format of the markers that this release writes.
	MarkerVersion = "v1"
)

// Marker holds the fields of a measured block's opening comment. None contains text from the repository or the forge.
type Marker struct {
	Version, Kind string
	// MeasuredAt is the time of the latest measurement. WrittenAt and Head are from the first measurement.
	MeasuredAt, WrittenAt time.Time
	Head                  string
}

// MeasuredBlock is a block between markers.
type MeasuredBlock struct {
	Marker
	// Span includes the markers, and Body excludes them.
	document.Span
	Body document.Span
	// HasEditedWords is true if the letters and digits of Body do not match the sum field. See also HasEditedMarks.
	HasEditedWords bool

	// marksSum is the marker's marks field, which is empty in a block that was written without it.
	marksSum string
}

// WrapBody returns body between an opening and a closing marker.
func (m Marker) WrapBody(body string) string {
	head := ""
	if m.Head != "" {
		head = " head=" + m.Head
	}
	return fmt.Sprintf("<!-- %s %s %s at=%s written=%s%s %s -->\n\n%s\n\n<!-- /%s -->",
		markerName, MarkerVersion, m.Kind, m.MeasuredAt.Format(time.RFC3339), m.WrittenAt.Format(time.RFC3339),
		head, formatChecksums(body, 0), body, markerName)
}

// parseMeasuredBlocks returns the measured blocks of doc, and the spans of the unpaired markers.
func parseMeasuredBlocks(doc *document.Document) (blocks []MeasuredBlock, unpaired []document.Span) {
	var open *MeasuredBlock
	sum := ""
	for span, text := range doc.Comments("") {
		fields := strings.Fields(text)
		switch {
		case len(fields) >= 3 && fields[0] == markerName:
			if open != nil {
				unpaired = append(unpaired, open.Span)
			}
			open = &MeasuredBlock{Span: span}
			open.Marker, sum, open.marksSum = parseMarker(fields[1:])
		case text == "/"+markerName && open == nil:
			unpaired = append(unpaired, span)
		case text == "/"+markerName:
			open.Body, open.End = document.Span{Start: open.End, End: span.Start}, span.End
			open.HasEditedWords = computeChecksum(extractWords(doc.Slice(open.Body))) != sum
			blocks, open = append(blocks, *open), nil
		}
	}
	if open != nil {
		unpaired = append(unpaired, open.Span)
	}
	return blocks, unpaired
}

func parseMarker(fields []string) (marker Marker, sum, marksSum string) {
	marker.Version, marker.Kind = fields[0], fields[1]
	for _, field := range fields[2:] {
		switch key, value, _ := strings.Cut(field, "="); key {
		case "at":
			marker.MeasuredAt, _ = time.Parse(time.RFC3339, value)
		case "written":
			marker.WrittenAt, _ = time.Parse(time.RFC3339, value)
		case "head":
			if fact.IsObjectID(value) {
				marker.Head = value
			}
		case "sum":
			sum = value
		case "marks":
			marksSum = value
		}
	}
	return marker, sum, marksSum
}

var checksumFields = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`sum=\w+(\s+marks=\w+)?`) })

func computeChecksum(text string) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text)))
}

// formatChecksums returns the marker fields for a body that is nested in quoteDepth block quotes.
func formatChecksums(body string, quoteDepth int) string {
	return "sum=" + computeChecksum(extractWords(body)) + " marks=" + computeChecksum(normalizeMarkdown(joinLines(body, quoteDepth)))
}

// extractWords returns the letters and digits of text.
func extractWords(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}

// joinLines returns body as one line per list item, with "-" as the bullet and without the markers of quoteDepth block quotes.
func joinLines(body string, quoteDepth int) string {
	var joined strings.Builder
	for line := range strings.FieldsFuncSeq(body, func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		for range quoteDepth {
			line = strings.TrimSpace(strings.TrimPrefix(line, ">"))
		}
		if len(line) > 1 && strings.ContainsAny(line[:1], "-*+") && strings.ContainsAny(line[1:2], " \t") {
			line = "\n-" + line[1:]
		}
		joined.WriteString(line + " ")
	}
	return joined.String()
}

// normalizeMarkdown removes what formatters vary: white space, backslash escapes, `_` for `*`, and the length of backtick and dash runs.
// Its output is stored as a checksum, so it must never change.
func normalizeMarkdown(text string) string {
	var normalized []rune
	isEscaped := false
	for index, r := range text {
		isEscaped = !isEscaped && r == '\\' && strings.ContainsAny(text[index+1:min(index+2, len(text))], "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~")
		isRepeat := (r == '`' || r == '-') && index > 0 && rune(text[index-1]) == r
		switch {
		case isEscaped, isRepeat, unicode.IsSpace(r):
		case r == '_':
			normalized = append(normalized, '*')
		default:
			normalized = append(normalized, r)
		}
	}
	return string(normalized)
}

func (m *MeasuredBlock) getQuoteDepth(doc *document.Document) int {
	return strings.Count(doc.Text[doc.Line(doc.LineIndex(m.Start)).Start:m.Start], ">")
}

// HasEditedMarks reports whether the block's marks or punctuation were edited, or a remark was added to its opening marker.
func (m *MeasuredBlock) HasEditedMarks(doc *document.Document) bool {
	const positionalFieldCount = 3
	fields := strings.Fields(strings.ReplaceAll(doc.Text[m.Start+len("<!--"):m.Body.Start-len("-->")], ">", ""))
	if slices.ContainsFunc(fields[min(positionalFieldCount, len(fields)):], func(field string) bool { return !strings.Contains(field, "=") }) {
		return true
	}
	items := joinLines(doc.Slice(m.Body), m.getQuoteDepth(doc))
	if m.marksSum == "" {
		return !matchesLegacyGrammar(items)
	}
	return computeChecksum(normalizeMarkdown(items)) != m.marksSum
}

// UpdateChecksums returns the edit that makes the opening marker match the body after edits, which are sorted.
// It returns nil if no edit is inside the body, or if one overlaps a marker.
func (m *MeasuredBlock) UpdateChecksums(doc *document.Document, edits []document.Edit) []document.Edit {
	body := document.FileChange{Base: doc.Slice(m.Body)}
	for _, edit := range edits {
		if m.Body.Contains(edit.Span) {
			body.Edits = append(body.Edits, document.Edit{Span: edit.Shift(-m.Body.Start), Text: edit.Text})
		} else if edit.Start < m.End && edit.End > m.Start {
			return nil
		}
	}
	match := checksumFields().FindStringIndex(doc.Text[m.Start:m.Body.Start])
	if match == nil || len(body.Edits) == 0 {
		return nil
	}
	fields := formatChecksums(body.Apply(), m.getQuoteDepth(doc))
	// A marks field would certify edits inside literals, which only a refresh detects.
	if m.marksSum == "" && matchesLegacyGrammar(joinLines(body.Apply(), m.getQuoteDepth(doc))) {
		fields, _, _ = strings.Cut(fields, " ")
	}
	return []document.Edit{{Span: document.Span{Start: match[0], End: match[1]}.Shift(m.Start), Text: fields}}
}
