package note

import (
	"slices"
	"strings"
	"unicode/utf8"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/phrase"
	"handoff/snippets"
)

var (
	blockerWords     = phrase.Named("note.blocker_words")
	prohibitionWords = phrase.Named("note.prohibition_words")
	noneWords        = phrase.Named("note.none_words")
	unfinishedWords  = phrase.Named("note.unfinished_words")
	perishableWords  = phrase.Named("note.perishable_words")
	waitingWords     = phrase.Named("note.waiting_words")
)

// isOpen reports whether block is content that is current, not marked as done, and neither a placeholder nor "none".
func (n *Note) isOpen(block *document.Block) bool {
	isContent := block.Kind == document.Paragraph || block.Kind == document.Code || block.Kind == document.Item || block.HeaderRow != nil
	if !isContent || n.IsPast(block.Start) || n.isMarkedDone(block) {
		return false
	}
	valueOffset := block.Start
	if label, ok := block.Label(); ok && label.HasColon {
		valueOffset = label.ValueOffset
	}
	value := strings.TrimSpace(n.Doc.Text[valueOffset:block.End])
	return (value != "" || len(n.Doc.Subtree(block)) > 1) && !strings.HasPrefix(value, snippets.HintPrefix) && !isNoneValue(value)
}

// isMarkedDone reports whether block has a checked task box or is struck through.
func (n *Note) isMarkedDone(block *document.Block) bool {
	return block.Kind == document.Item && strings.ContainsAny(n.Doc.Text[min(block.Marker.End, block.Start):block.Start], "xX") ||
		strings.HasPrefix(block.Text(), "~~") && strings.HasSuffix(block.Text(), "~~")
}

// isNoneValue reports whether the first clause of value is only a phrase such as "none" or "none known".
func isNoneValue(value string) bool {
	text := document.Tokenize(value)
	last, ok := text.MatchAt(noneWords, 0)
	return ok && (!text.SameClause(last, last+1) || text.Tokens[last].HasColon || text.Word(last+1) == "known")
}

// listOpenBlocks returns the open top-level blocks of part that are outside measured blocks.
func (n *Note) listOpenBlocks(part *contract.Part) []*document.Block {
	return slices.DeleteFunc(slices.Clone(part.Content()), func(block *document.Block) bool {
		isNested := block.Parent != nil && block.Parent != part.StartBlock && block.Parent != part.StartBlock.Parent
		return isNested || !n.isOpen(block) || n.MeasuredBlockAt(block.Start) != nil
	})
}

func isItem(block *document.Block) bool {
	return block.Kind == document.Item || block.Kind == document.Row
}

// ListOpenSteps returns the blocks that describe remaining work, in document order.
func (n *Note) ListOpenSteps() (steps []*document.Block) {
	for _, part := range n.Parts {
		if part.Role != contract.FirstTask && part.Role != contract.Steps {
			continue
		}
		isProse := part.Role == contract.FirstTask || !slices.ContainsFunc(part.Body, isItem)
		for _, block := range n.listOpenBlocks(part) {
			if isProse || isItem(block) || block.Tokenized().Matches(unfinishedWords, 0) {
				steps = append(steps, block)
			}
		}
	}
	slices.SortFunc(steps, func(a, b *document.Block) int { return a.Index - b.Index })
	return slices.Compact(steps)
}

// FindFirstActions returns the span of the first action, or of each candidate if the steps are unordered.
func (n *Note) FindFirstActions() (candidates []document.Span) {
	for _, role := range []contract.Role{contract.FirstTask, contract.Steps, contract.Resume} {
		for _, part := range n.Parts {
			if part.Role == role {
				candidates = append(candidates, n.findFirstActionsInPart(part)...)
			}
		}
		if len(candidates) > 0 {
			break
		}
	}
	slices.SortFunc(candidates, func(a, b document.Span) int { return a.Start - b.Start })
	return slices.Compact(candidates)
}

func (n *Note) findFirstActionsInPart(part *contract.Part) (spans []document.Span) {
	blocks := n.listOpenBlocks(part)
	items := slices.DeleteFunc(slices.Clone(blocks), func(block *document.Block) bool { return !isItem(block) })
	if part.Role == contract.Steps && slices.ContainsFunc(part.Body, isItem) {
		blocks = items
	}
	switch {
	case len(blocks) == 0:
		return nil
	case blocks[0].Kind == document.Item && !blocks[0].IsOrdered && !blocks[0].IsUnchecked:
		// Each item of an unordered list is a candidate.
		blocks = items
	case isItem(blocks[0]) || len(blocks) == 1:
		blocks = blocks[:1]
	default:
		return []document.Span{{Start: blocks[0].OuterSpan.Start, End: blocks[len(blocks)-1].OuterSpan.End}}
	}
	for _, block := range blocks {
		spans = append(spans, n.SubtreeSpan(block))
	}
	return spans
}

// SubtreeSpan returns the span of block's content and its descendants.
func (n *Note) SubtreeSpan(block *document.Block) document.Span {
	if block.Kind == document.Item {
		return document.Span{Start: block.Start, End: max(block.End, block.OuterSpan.End)}
	}
	return block.Span
}

// ListBlockers returns the open blocks that state a blocker or a prohibition.
func (n *Note) ListBlockers() (blockers []*document.Block) {
	// heading is the heading or label under which every block is a blocker, or nil.
	var heading *document.Block
	for _, block := range n.Doc.Blocks {
		text := block.Tokenized()
		switch {
		case isHeadingOrLabel(block):
			heading = nil
			if text.Mentions(blockerWords) || text.Mentions(prohibitionWords) {
				heading = block
			}
			continue
		case block.Kind == document.Code || len(blockers) > 0 && blockers[len(blockers)-1].OuterSpan.Contains(block.Span):
			continue
		case block.Kind == document.Paragraph && block.Parent == nil && heading != nil && heading.Kind != document.Heading:
			heading = nil
		}
		if (heading != nil || hasSentencePrefix(text, blockerWords) || hasSentencePrefix(text, prohibitionWords)) && n.isOpen(block) {
			blockers = append(blockers, block)
		}
	}
	return blockers
}

func isHeadingOrLabel(block *document.Block) bool {
	label, hasLabel := block.Label()
	return block.Kind == document.Heading || block.Kind == document.Paragraph && hasLabel && label.ValueOffset == block.End
}

func hasSentencePrefix(text *document.TokenizedText, phrases phrase.Set) bool {
	for first := range text.FindAll(phrases) {
		if first == 0 || !text.SameSentence(first-1, first) || text.Tokens[first-1].HasColon || first == 1 && text.Word(0)[0] >= utf8.RuneSelf {
			return true
		}
	}
	return false
}

// ListWaitingItems returns the perishable items that await a response or are about to expire.
func (n *Note) ListWaitingItems() (items []*document.Block) {
	for _, block := range n.Doc.Blocks {
		part := n.Parts.PartAt(block.Start)
		isLive := part != nil && part.Role == contract.Live && block.Start < part.End
		if (isLive || block.RootItem().Tokenized().Mentions(perishableWords)) && block.Tokenized().Mentions(waitingWords) && n.isOpen(block) {
			items = append(items, block.RootItem())
		}
	}
	return slices.Compact(items)
}
