package document

import "strings"

// Label is a name at the start of a block: "Branch:", "**Branch:**", "**Next steps**".
type Label struct {
	// Name is the span of the label without markup, and ValueOffset the offset of the text after it.
	Name             Span
	ValueOffset      int
	IsBold, HasColon bool
}

const (
	maxLabelBytes      = 80
	maxPlainLabelWords = 5
)

// Label returns the label of b with document offsets, and whether b has one.
func (b *Block) Label() (Label, bool) {
	if b.Kind != Paragraph && b.Kind != Item && b.Kind != FrontMatter || !b.tokenized.hasLabel {
		return Label{}, false
	}
	label := b.tokenized.label
	label.Name, label.ValueOffset = label.Name.Shift(b.Start), label.ValueOffset+b.Start
	return label, true
}

func parseLabel(text string) (Label, bool) {
	// An emoji can precede the label.
	start := len(text) - len(strings.TrimLeftFunc(text, func(r rune) bool { return r == ' ' || isSymbol(r) }))
	prefix := text[start:min(len(text), start+maxLabelBytes)]
	prefix, _, _ = strings.Cut(prefix, "\n")
	var label Label
	if strings.HasPrefix(prefix, "**") || strings.HasPrefix(prefix, "__") {
		length := strings.Index(prefix[2:], prefix[:2])
		if length <= 0 {
			return label, false
		}
		inner := strings.TrimRight(prefix[2:2+length], " ")
		name := strings.TrimRight(inner, ":：")
		rest := text[start+length+4:]
		value := strings.TrimLeft(strings.TrimLeft(rest, " "), ":：")
		label = Label{Span{start + 2, start + 2 + len(name)}, len(text) - len(value), true,
			name != inner || len(value) < len(strings.TrimLeft(rest, " "))}
	} else {
		colon := strings.IndexByte(prefix, ':')
		value := colon + 1
		if fullWidthColon := strings.Index(prefix, "："); fullWidthColon >= 0 && (colon < 0 || fullWidthColon < colon) {
			colon, value = fullWidthColon, fullWidthColon+len("：")
		} else if colon > 0 && start+value < len(text) && text[start+value] > ' ' {
			return label, false
		}
		if colon <= 0 || strings.ContainsAny(prefix[:colon], "`[*") || countWords(prefix[:colon]) > maxPlainLabelWords {
			return label, false
		}
		label = Label{Span{start, start + colon}, start + value, false, true}
	}
	label.ValueOffset = len(text) - len(strings.TrimLeft(text[label.ValueOffset:], " \t\n"))
	return label, label.Name.End > label.Name.Start
}

func countWords(text string) (count int) {
	for range strings.FieldsSeq(text) {
		count++
	}
	return count
}

// Label returns the label with offsets relative to Text, and whether there is one.
func (p *TokenizedText) Label() (Label, bool) { return p.label, p.hasLabel }
