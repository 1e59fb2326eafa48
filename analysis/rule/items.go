package rule

import (
	"slices"
	"sort"

	"handoff/analysis/claim"
	"handoff/analysis/contract"
	"handoff/analysis/document"
)

// item is one entry of a section: a list item with its nested blocks, a table row, or a paragraph.
type item struct {
	*document.Block
	part *contract.Part
	// blocks holds Block, followed by its nested blocks, code blocks and continuation lines.
	blocks []*document.Block
	// contextBlocks also apply to the item: the section name, subheading, introduction and table header. Each may be nil.
	contextBlocks [4]*document.Block
}

// listItems returns the authored entries of part, which may be nil, except those that answer "none".
func (p *Pass) listItems(part *contract.Part) []item {
	if cached, ok := p.itemsByPart[part]; ok || part == nil {
		return cached
	}
	content := part.Content()
	hasList := slices.ContainsFunc(part.Body, func(block *document.Block) bool {
		return (block.Kind == document.Item || block.Kind == document.Row) && !p.hasState(block, stateMeasured)
	})
	var items []item
	var heading, intro *document.Block
	for index := 0; index < len(content); {
		block, blocks := content[index], p.takeItemBlocks(part, content[index:])
		index += len(blocks)
		switch {
		case block.Kind == document.Heading:
			heading, intro = block, nil
		case (block.Kind == document.Paragraph || block == part.StartBlock) && (hasList || block.IsQuoted):
			intro = block
		case isCode(block) || isHeaderRow(block) || !p.isAuthored(block) || isNoneAnswer(part, block):
		case findFirstToken(part, block) < len(block.Tokenized().Tokens) && !slices.ContainsFunc(blocks, p.isUnfilled):
			items = append(items, item{block, part, blocks, [...]*document.Block{part.StartBlock, heading, intro, block.HeaderRow}})
		}
	}
	p.itemsByPart[part] = items
	return items
}

func (p *Pass) isContinuation(block, first, previous *document.Block) bool {
	return block.Start < first.OuterSpan.End || first.Kind != document.Heading && block.Kind == document.Code ||
		first.Kind == document.Paragraph && block.Kind == document.Paragraph && p.Doc.LineIndex(block.Start) == p.Doc.LineIndex(previous.End)+1
}

// newItem returns the item for block and its nested blocks, independent of any section.
func (p *Pass) newItem(block *document.Block) item {
	return item{Block: block, blocks: p.Doc.Subtree(block), contextBlocks: [4]*document.Block{block.Parent, block.HeaderRow}}
}

// hasBlock reports whether predicate is true for one of it.blocks or it.contextBlocks.
func (it *item) hasBlock(predicate func(*document.Block) bool) bool {
	return slices.ContainsFunc(it.blocks, predicate) ||
		slices.ContainsFunc(it.contextBlocks[:], func(block *document.Block) bool { return block != nil && predicate(block) })
}

// findItemSpan returns the span for a finding about the whole item: its first line, without any section label.
func (p *Pass) findItemSpan(it *item) document.Span {
	span := p.findFirstLine(it.Block)
	if it.part != nil && it.Block == it.part.StartBlock {
		span.Start = min(it.part.Value.Start, span.End)
	}
	return span
}

// findFilledPart returns the part with role, or nil if it is absent, is empty, answers "none" or contains an unfilled hint.
func (p *Pass) findFilledPart(role contract.Role) *contract.Part {
	part := p.Parts.FindByRole(role)
	if part == nil || slices.ContainsFunc(part.Content(), p.isUnfilled) {
		return nil
	}
	if blocks := listNonEmptyBlocks(part, 1); len(blocks) == 0 || isNoneAnswer(part, blocks[0]) {
		return nil
	}
	return part
}

// listBlocks returns the content blocks of the parts with roles.
func (p *Pass) listBlocks(roles ...contract.Role) []*document.Block {
	var blocks []*document.Block
	for _, role := range roles {
		if part := p.Parts.FindByRole(role); part != nil {
			blocks = append(blocks, part.Content()...)
		}
	}
	return blocks
}

// listHeaderBlocks returns the blocks before the first section, and those of the Meta section.
func (p *Pass) listHeaderBlocks() []*document.Block {
	const maxBlocks = 50
	end := min(len(p.Doc.Blocks), maxBlocks)
	if parts := p.listTopLevelParts(); len(parts) > 0 {
		end = min(end, parts[0].StartBlock.Index)
	}
	return slices.Concat(p.Doc.Blocks[:end], p.listBlocks(contract.Meta))
}

// listClaims returns the claims in blocks, which must be consecutive, including those that verification discarded.
func (p *Pass) listClaims(blocks ...*document.Block) []claim.Claim {
	return sliceByBlocks(p.Claims, blocks, func(c *claim.Claim) int { return c.Block.Index })
}

// listVerified returns the verified claims in blocks, which must be consecutive.
func (p *Pass) listVerified(blocks ...*document.Block) []claim.Verified {
	return sliceByBlocks(p.Verified, blocks, func(c *claim.Verified) int { return c.Block.Index })
}

// findVerified returns the verification result for c, or nil.
func (p *Pass) findVerified(c *claim.Claim) *claim.Verified {
	verified := p.listVerified(c.Block)
	index := sort.Search(len(verified), func(i int) bool { return verified[i].Span.Start >= c.Span.Start })
	for ; index < len(verified) && verified[index].Span.Start == c.Span.Start; index++ {
		if verified[index].Claim == c {
			return &verified[index]
		}
	}
	return nil
}

func sliceByBlocks[T any](sorted []T, blocks []*document.Block, blockIndex func(*T) int) []T {
	if len(blocks) == 0 {
		return nil
	}
	findStart := func(block int) int {
		return sort.Search(len(sorted), func(i int) bool { return blockIndex(&sorted[i]) >= block })
	}
	return sorted[findStart(blocks[0].Index):findStart(blocks[len(blocks)-1].Index+1)]
}

// matchIDKinds returns a predicate that reports whether a block has an id of one of kinds.
func (p *Pass) matchIDKinds(kinds ...claim.Kind) func(*document.Block) bool {
	return func(block *document.Block) bool {
		claims := p.listClaims(block)
		for i := range claims {
			if c := &claims[i]; c.IsID() && !c.LabeledAsOtherID && (c.KindIsExplicit || c.Kind != claim.Path) && slices.Contains(kinds, c.Kind) {
				return true
			}
		}
		return false
	}
}

// takeItemBlocks returns the prefix of blocks, which are in part, that forms one item.
func (p *Pass) takeItemBlocks(part *contract.Part, blocks []*document.Block) []*document.Block {
	end := 1
	for blocks[0] != part.StartBlock && end < len(blocks) && p.isContinuation(blocks[end], blocks[0], blocks[end-1]) {
		end++
	}
	return blocks[:end]
}

// hasRole reports whether the part that contains block has one of roles. The header has the role Meta.
func (p *Pass) hasRole(block *document.Block, roles ...contract.Role) bool {
	if part := p.Parts.PartAt(block.Start); part != nil {
		return slices.Contains(roles, part.Role)
	}
	return slices.Contains(roles, contract.Meta)
}
