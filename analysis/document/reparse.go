package document

import (
	"slices"
	"sort"
	"strings"
)

// FindChangedSpan returns the span of after that remains when the common prefix and suffix with before are removed.
func FindChangedSpan(before, after string) Span {
	// Comparing chunks is many times faster than comparing single bytes.
	const chunkSize = 256
	start := 0
	for _, step := range []int{chunkSize, 1} {
		for start+step <= min(len(before), len(after)) && before[start:start+step] == after[start:start+step] {
			start += step
		}
	}
	before, after = before[start:], after[start:]
	for _, step := range []int{chunkSize, 1} {
		for step <= len(before) && step <= len(after) && before[len(before)-step:] == after[len(after)-step:] {
			before, after = before[:len(before)-step], after[:len(after)-step]
		}
	}
	return Span{start, start + len(after)}
}

// isAnchor reports whether block starts in the first column and is an ATX heading, a list item, or a paragraph after an empty line.
// An anchor closes all open blocks, so the text before it and the text from it can be parsed independently.
func (d *Document) isAnchor(block *Block) bool {
	before, text := d.Text[:block.OuterSpan.Start], d.Slice(block.OuterSpan)
	if block.Parent != nil || block.IsQuoted || text == "" || before != "" && !strings.HasSuffix(before, "\n") {
		return false
	}
	switch block.Kind {
	case Heading:
		return text[0] == '#' && block.OuterSpan.Start < block.Start
	case Item:
		return strings.ContainsAny(text[:1], "-*+0123456789")
	case Paragraph:
		return strings.HasSuffix(before, "\n\n") || strings.HasSuffix(before, "\n\r\n")
	default:
		return false
	}
}

// findAnchors returns the indexes of the anchors before and after the span edited. first is below minIndex, and last is
// len(d.Blocks), if there is no such anchor.
func (d *Document) findAnchors(edited Span, minIndex int) (first, last int) {
	firstLinePrecedesEdit := func(block *Block) bool { return d.Line(d.LineIndex(block.OuterSpan.Start)).End < edited.Start-1 }
	first = sort.Search(len(d.Blocks), func(i int) bool { return d.Blocks[i].End >= edited.Start })
	for first >= minIndex && (first == len(d.Blocks) || !d.isAnchor(d.Blocks[first]) || !firstLinePrecedesEdit(d.Blocks[first])) {
		first--
	}
	last = max(first+1, minIndex)
	for last < len(d.Blocks) && (!d.isAnchor(d.Blocks[last]) || d.Blocks[last].OuterSpan.Start <= edited.End) {
		last++
	}
	return first, last
}

// reparse parses only the text between the anchors that enclose the edit, and copies the other blocks from previous.
// It returns false if the edit affects blocks outside the anchors.
func (b *builder) reparse(previous *Document) bool {
	old := previous.Blocks
	b.doc.Blocks = slices.Grow(b.doc.Blocks, len(old)+1)
	changed, lengthDelta := FindChangedSpan(previous.Text, b.doc.Text), len(b.doc.Text)-len(previous.Text)
	if b.doc.bodyStart != previous.bodyStart || changed.Start < b.doc.bodyStart {
		return false
	}
	frontMatterCount := len(b.doc.Blocks)
	first, last := previous.findAnchors(Span{changed.Start, changed.End - lengthDelta}, frontMatterCount)
	span := Span{b.doc.bodyStart, len(b.source)}
	if first >= frontMatterCount {
		span.Start = old[first].OuterSpan.Start
	}
	first = max(first, frontMatterCount)
	if last < len(old) {
		span.End = b.doc.WholeLines(EmptySpan(old[last].OuterSpan.Start + lengthDelta)).End
	}

	b.copyBlocks(old[frontMatterCount:first], 0)
	b.cacheTexts(old[first:min(last+1, len(old))])
	b.parseSpan(span)
	if last == len(old) {
		return true
	}
	// The first line of the closing anchor is parsed only to verify that no unclosed fence or comment contains it.
	closingIndex := slices.IndexFunc(b.doc.Blocks[first:], func(block *Block) bool {
		return block.OuterSpan.Start == old[last].OuterSpan.Start+lengthDelta && block.Kind == old[last].Kind && b.doc.isAnchor(block)
	})
	if closingIndex < 0 {
		return false
	}
	b.doc.Blocks = b.doc.Blocks[:first+closingIndex]
	b.copyBlocks(old[last:], lengthDelta)
	return true
}

// copyBlocks appends copies of the unchanged blocks, shifted by offset.
func (b *builder) copyBlocks(blocks []*Block, offset int) {
	copies := make([]Block, len(blocks))
	findCopy := func(old *Block) *Block {
		if old == nil {
			return nil
		}
		return &copies[old.Index-blocks[0].Index]
	}
	for i, old := range blocks {
		block := &copies[i]
		*block = *old
		block.Index, block.Parent, block.HeaderRow = len(b.doc.Blocks), findCopy(old.Parent), findCopy(old.HeaderRow)
		block.Span, block.OuterSpan = old.Shift(offset), old.OuterSpan.Shift(offset)
		if old.Kind == Item {
			block.Marker = old.Marker.Shift(offset)
		}
		if offset != 0 && old.Cells != nil {
			block.Cells = slices.Clone(old.Cells)
			for j, cell := range old.Cells {
				block.Cells[j] = cell.Shift(offset)
			}
		}
		b.doc.Blocks = append(b.doc.Blocks, block)
	}
}

// cacheTexts makes the TokenizedText of each of blocks reusable by a new block with the same text.
func (b *builder) cacheTexts(blocks []*Block) {
	for _, block := range blocks {
		b.textCache[textKey{block.Text(), block.Kind == Code, block.Kind == Row}] = block.tokenized
	}
}
