// Package document parses markdown into a flat list of blocks, maps offsets to positions, and describes file changes.
package document

import (
	"iter"
	"sort"
	"strings"
	"sync"

	"handoff/analysis/parallel"
)

// Span is a range of byte offsets; End is exclusive.
type Span struct{ Start, End int }

// Contains reports whether other lies within s.
func (s Span) Contains(other Span) bool { return s.Start <= other.Start && other.End <= s.End }

// Touches reports whether s and other overlap or are adjacent.
func (s Span) Touches(other Span) bool { return s.Start <= other.End && other.Start <= s.End }

// Shift returns s moved by offset bytes.
func (s Span) Shift(offset int) Span { return Span{s.Start + offset, s.End + offset} }

// EmptySpan returns the empty span at offset.
func EmptySpan(offset int) Span { return Span{offset, offset} }

// Kind is the type of a block.
type Kind uint8

// The values of Kind.
const (
	Paragraph Kind = iota
	Heading
	// Item is the first paragraph of a list item, including lines that start with "•" or "A.".
	Item
	// Row is a table row or header row.
	Row
	Code
	// Comment is a block-level HTML comment.
	Comment
	// Tag is an XML-style tag alone on its line, opening or closing.
	Tag
	// FrontMatter is a line of front matter.
	FrontMatter
)

// Block is the unit of tokenization and caching. A line that starts with a label starts a new block, so each header field is one.
type Block struct {
	Kind Kind
	// Index is the index in Document.Blocks.
	Index int
	// Span covers the content, without heading markers, list marker, checkbox or fences.
	Span
	// OuterSpan includes that markup, and the nested blocks of an Item.
	OuterSpan Span
	Level     int
	// Marker is the span of the bullet or number of an Item.
	Marker Span
	// IsOrdered is true for a numbered or lettered Item. IsChecked and IsUnchecked are both false if it has no checkbox.
	IsOrdered, IsChecked, IsUnchecked bool
	IsQuoted                          bool
	// Parent is the enclosing Item, or nil.
	Parent *Block
	// Cells holds the cell spans of a Row. HeaderRow is the header row of its table, or nil for the header row itself.
	Cells     []Span
	HeaderRow *Block

	tokenized *TokenizedText
}

// Text returns the content, with whitespace normalized by normalizeWhitespace.
func (b *Block) Text() string { return b.tokenized.Text }

// Tokenized returns the tokens of the block, and scans them on first use. Their offsets are relative to Start.
func (b *Block) Tokenized() *TokenizedText {
	b.tokenized.once.Do(b.tokenized.scanTokens)
	return b.tokenized
}

// TokenSpan returns the document span of tokens first to last.
func (b *Block) TokenSpan(first, last int) Span {
	return b.Tokenized().Span(first, last).Shift(b.Start)
}

// Document is one version of a text. It is safe for concurrent use.
type Document struct {
	*Lines
	// Blocks is in source order.
	Blocks []*Block
	// bodyStart is the offset after the front matter.
	bodyStart int
	// newBlockCount is the number of blocks that were not reused from the previous version.
	newBlockCount int
	memoized      sync.Map
}

// ForEachBlock calls visit for each block, in parallel if at least minParallelBlocks blocks have no cached results.
func (d *Document) ForEachBlock(visit func(*Block)) {
	const minParallelBlocks = 100
	batchSize := minParallelBlocks / 4
	if d.newBlockCount < minParallelBlocks {
		batchSize = len(d.Blocks) + 1
	}
	parallel.ForEach(len(d.Blocks), batchSize, func(i int) { visit(d.Blocks[i]) })
}

// Slice returns the text of span.
func (d *Document) Slice(span Span) string { return d.Text[span.Start:span.End] }

// LineNumber returns the line on which span starts, counting from 1.
func (d *Document) LineNumber(span Span) int { return d.LineIndex(span.Start) + 1 }

// BlockAt returns the block whose Span contains or ends at offset, or nil.
func (d *Document) BlockAt(offset int) *Block {
	index := sort.Search(len(d.Blocks), func(i int) bool { return d.Blocks[i].End >= offset })
	if index < len(d.Blocks) && d.Blocks[index].Start <= offset {
		return d.Blocks[index]
	}
	return nil
}

// Subtree returns block and its descendants.
func (d *Document) Subtree(block *Block) []*Block {
	end := block.Index + 1
	for end < len(d.Blocks) && d.Blocks[end].Start < block.OuterSpan.End {
		end++
	}
	return d.Blocks[block.Index:end]
}

// RootItem returns the outermost ancestor of b, or b if it has no Parent.
func (b *Block) RootItem() *Block {
	for b.Parent != nil {
		b = b.Parent
	}
	return b
}

// Title returns the first heading, or nil if more than maxPreambleBlocks content blocks precede it.
func (d *Document) Title() *Block {
	const maxPreambleBlocks = 3
	preambleCount := 0
	for _, block := range d.Blocks {
		switch block.Kind {
		case Heading:
			return block
		case FrontMatter, Comment:
		default:
			if preambleCount++; preambleCount > maxPreambleBlocks {
				return nil
			}
		}
	}
	return nil
}

// FrontMatterValue returns the unquoted value of the top-level front matter key, or "".
func (d *Document) FrontMatterValue(key string) string {
	for _, block := range d.Blocks {
		if block.Kind != FrontMatter {
			break
		}
		if name, value, ok := strings.Cut(block.Text(), ":"); ok && strings.EqualFold(strings.TrimRight(name, " \t"), key) {
			return strings.Trim(value, " \t\"'“”‘’")
		}
	}
	return ""
}

// Comments yields the span and remaining text of each HTML comment outside code whose text starts with prefix, ignoring case.
func (d *Document) Comments(prefix string) iter.Seq2[Span, string] {
	return func(yield func(Span, string) bool) {
		for _, block := range d.Blocks {
			if block.Kind == Code || !block.tokenized.hasComment {
				continue
			}
			for _, comment := range block.Tokenized().Comments {
				text := strings.TrimSpace(block.Text()[comment.Start+len("<!--") : comment.End-len("-->")])
				if len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix) &&
					!yield(comment.Shift(block.Start), strings.TrimSpace(text[len(prefix):])) {
					return
				}
			}
		}
	}
}
