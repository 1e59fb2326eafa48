// Package extract finds the claims in a handoff from its text alone, and records why each may be ambiguous.
// Each kind of claim has one file, which defines its Extractor.
package extract

import (
	"slices"
	"sync/atomic"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/timestamp"
)

// MaxClaims is the maximum number of claims in one file.
const MaxClaims = 20_000

// Extractor finds the claims of one kind. Every field is optional.
type Extractor struct {
	// extractID is called for each token that has one of shapes, until an extractor adds a claim.
	shapes    document.Shape
	extractID func(x *blockExtractor, token int)
	// extractState reads the state of the claim at index, after all ids in the block are known.
	extractState func(x *blockExtractor, index int)
	// extractStatements adds the claims that are words and not ids, such as "clean".
	extractStatements func(x *blockExtractor)
	// extractCode adds the claims that are read from whole code spans or lines of code, and may overlap other claims.
	extractCode func(x *blockExtractor)
	// selectChecks returns the ambiguity checks that apply to a claim.
	selectChecks func(c *claim.Claim) []ambiguityCheck
}

// Pipeline runs extractors in order, and caches their result for each block.
type Pipeline struct {
	extractors []*Extractor
	byKind     map[claim.Kind]*Extractor
	blockMemo  document.Memo[scope, []claim.Claim]
}

// NewPipeline must be called only to initialize a package-level variable.
func NewPipeline() *Pipeline {
	p := &Pipeline{byKind: map[claim.Kind]*Extractor{}}
	p.blockMemo = document.NewMemo(p.extractBlock)
	return p
}

// Add appends the extractor of kind.
func (p *Pipeline) Add(kind claim.Kind, extractor *Extractor) {
	p.extractors, p.byKind[kind] = append(p.extractors, extractor), extractor
}

// Claims returns the claims of doc in text order. It stops once it has more than MaxClaims.
func (p *Pipeline) Claims(doc *document.Document, layout Layout) []claim.Claim {
	walker := newScopeWalker(doc, layout)
	scopes, measuredAt := make([]scope, len(doc.Blocks)), map[int]timestamp.Partial{}
	for i, block := range doc.Blocks {
		scopes[i] = walker.buildScope(block)
		if scopes[i].isMeasured {
			measuredAt[i] = walker.Measured[0].When
		}
	}
	blockClaims := make([][]claim.Claim, len(doc.Blocks))
	var claimCount atomic.Int64
	doc.ForEachBlock(func(block *document.Block) {
		if block.Kind != document.Comment && claimCount.Load() <= MaxClaims {
			blockClaims[block.Index] = p.blockMemo.Get(block, scopes[block.Index])
			claimCount.Add(int64(len(blockClaims[block.Index])))
		}
	})
	claims := slices.Concat(blockClaims...)
	rest := claims
	for i, block := range doc.Blocks {
		for j := range blockClaims[i] {
			c := &rest[j]
			c.Block, c.Span, c.StateSpan = block, c.Span.Shift(block.Start), c.StateSpan.Shift(block.Start)
			if c.InMeasuredBlock && c.Kind != claim.Time {
				c.When = measuredAt[i]
			}
		}
		rest = rest[len(blockClaims[i]):]
	}
	for _, kind := range []claim.Kind{claim.Branch, claim.Commit, claim.Worktree} {
		selectCurrent(claims, kind)
	}
	mergeMentions(claims)
	return claims
}
