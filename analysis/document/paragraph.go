package document

import (
	"strings"

	"github.com/yuin/goldmark/v2/text"
)

// addParagraph adds lines as blocks, split at each nonstandard list marker, label or tag. If marker is set, the first block is an Item.
func (b *builder) addParagraph(lines []text.Segment, scope ancestry, marker Span) {
	itemScope := scope
	for first := 0; first < len(lines); {
		end := first + 1
		line := b.getLineText(lines[first])
		for !isTag(line) && end < len(lines) && !startsBlock(b.getLineText(lines[end]), b.getLineText(lines[end-1])) {
			end++
		}
		span := b.getSegmentsSpan(lines[first:end], 0)
		switch markerLength := getCustomMarkerLength(line); {
		case first == 0 && marker != Span{}:
			scope.parent = b.addItem(marker, span, scope)
			itemScope = scope
		case isTag(line):
			b.addBlock(Tag, span, ancestry{})
			scope, itemScope = ancestry{}, ancestry{}
		case markerLength > 0:
			scope.parent = b.addItem(Span{span.Start, span.Start + markerLength}, b.trimSpan(Span{span.Start + markerLength, span.End}), itemScope)
		default:
			b.addBlock(Paragraph, span, scope)
			if scope.parent != nil {
				scope.parent.OuterSpan.End = span.End
			}
		}
		first = end
	}
}

func (b *builder) getLineText(line text.Segment) string {
	return strings.TrimSpace(b.source[b.baseOffset+line.Start : b.baseOffset+line.Stop])
}

func (b *builder) addItem(marker, content Span, scope ancestry) *Block {
	checkbox := strings.ToLower(b.source[content.Start:min(content.Start+len("[ ] "), content.End)])
	checkbox = strings.TrimRight(checkbox, " \t\n")
	if checkbox == "[ ]" || checkbox == "[x]" {
		content = b.trimSpan(Span{content.Start + len(checkbox), content.End})
	}
	item := b.addBlock(Item, content, scope)
	item.Marker, item.OuterSpan.Start, item.IsChecked, item.IsUnchecked = marker, marker.Start, checkbox == "[x]", checkbox == "[ ]"
	item.IsOrdered = strings.ContainsAny(b.source[marker.End-1:marker.End], ".)")
	return item
}

func startsBlock(line, previous string) bool {
	if getCustomMarkerLength(line) > 0 || isTag(line) {
		return true
	}
	// A label in lower case or after a comma is the continuation of a wrapped sentence.
	label, ok := parseLabel(line)
	return ok && label.HasColon && !strings.HasSuffix(previous, ",") && (label.IsBold || line[0] >= 'A' && line[0] <= 'Z')
}

// getCustomMarkerLength returns the length of the "•" or "A." marker that starts line, or 0. CommonMark does not define these markers.
func getCustomMarkerLength(line string) int {
	if strings.HasPrefix(line, "•") {
		return len("•")
	}
	if len(line) > 3 && line[0] >= 'A' && line[0] <= 'Z' && (line[1] == '.' || line[1] == ')') && (line[2] == ' ' || line[2] == '\t') {
		return 2
	}
	return 0
}

func isTag(line string) bool {
	if len(line) < 3 || line[0] != '<' || line[len(line)-1] != '>' {
		return false
	}
	name := strings.TrimPrefix(line[1:len(line)-1], "/")
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return r != '_' && r != '-' && (r >= 0x80 || !isLetter(byte(r)))
	})
}
