package extract

import (
	"slices"
	"strings"
	"sync"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/phrase"
	"handoff/analysis/timestamp"
)

// candidate is a claim with the indexes of its first and last token.
type candidate struct {
	claim.Claim
	first, last int
}

// blockExtractor holds the state of extraction for one block. In its methods, i is a token index.
type blockExtractor struct {
	*document.TokenizedText
	scope
	claims []candidate
	// idCount is the number of claims that extractID added. They come first in claims, in text order.
	idCount int
	// pipeCount is the number of cell separators before the byte offset pipeCountOffset.
	pipeCount, pipeCountOffset int
	// firstParentKeyEnd is the offset of the first colon that ends a line of a code block, or -1.
	firstParentKeyEnd int
}

// extractorPool reuses the claims buffer, so that each block retains only an exactly sized slice.
var extractorPool = sync.Pool{New: func() any { return new(blockExtractor) }}

func (p *Pipeline) extractBlock(text *document.TokenizedText, s scope) []claim.Claim {
	x, _ := extractorPool.Get().(*blockExtractor)
	defer extractorPool.Put(x)
	*x = blockExtractor{TokenizedText: text, scope: s, claims: x.claims[:0], firstParentKeyEnd: -1}
	if s.isCode {
		x.firstParentKeyEnd = strings.Index(text.Text, ":\n")
	}
	for i := 0; i < len(x.Tokens); i++ {
		i = x.extractAt(p.extractors, i)
	}
	x.idCount = len(x.claims)
	for index := range x.idCount {
		if extractState := p.byKind[x.claims[index].Kind].extractState; extractState != nil {
			extractState(x, index)
		}
	}
	// A longer block is a narrative and not a status report.
	const maxReportTokens = 120
	for _, extractor := range p.extractors {
		if extractor.extractStatements != nil && len(x.Tokens) <= maxReportTokens {
			extractor.extractStatements(x)
		}
	}
	for _, extractor := range p.extractors {
		if extractor.extractCode != nil && (x.isCode || len(x.CodeSpans) > 0) && !x.isMeasured {
			extractor.extractCode(x)
		}
	}
	for index := range x.claims {
		if selectChecks := p.byKind[x.claims[index].Kind].selectChecks; selectChecks != nil && !x.isMeasured {
			x.runAmbiguityChecks(selectChecks(&x.claims[index].Claim), index)
		}
	}
	return x.finishClaims()
}

// extractAt tries extractors on token i, and returns the last token that was consumed.
func (x *blockExtractor) extractAt(extractors []*Extractor, i int) int {
	token := &x.Tokens[i]
	// In pasted text, a line such as "api repo:" applies to the lines below it.
	x.isExternal = x.isExternal || x.isCode && token.HasColon && namesOtherRepo(x.TokenizedText, i, i)
	// A quotation in a measured block is third-party text.
	if x.isMeasured && token.IsQuoted {
		return i
	}
	if code, ok := x.findCodeSpanStartingAt(i); ok && x.extractPathFromCodeSpan(code) {
		return code.Last
	}
	claimCount, shape := len(x.claims), x.classifyToken(i)
	for index := 0; shape != 0 && index < len(extractors); index++ {
		if extractors[index].shapes&shape == 0 {
			continue
		}
		extractors[index].extractID(x, i)
		if len(x.claims) > claimCount {
			return max(i, x.lastClaim().last)
		}
	}
	return i
}

// The shapes that can make a token an id. isProminent extends document.Shape with the token's position.
const (
	hasDigit                     = document.Digit
	hasSlashOrDot                = document.Slash | document.Dot
	hasJoiner                    = document.Joiner
	isProminent   document.Shape = 1 << 7
)

var idPrefixWords = phrase.Named("extract.id_prefix_words")

// classifyToken returns the shape of token i. It is prominent in backticks, in a table cell, and after a label or a command.
func (x *blockExtractor) classifyToken(i int) document.Shape {
	token := &x.Tokens[i]
	shape := token.Shape & (hasDigit | hasSlashOrDot | hasJoiner)
	if token.IsLinkTarget || token.CodeSpanID != 0 && x.isWholeCodeSpan(i) || x.Matches(monthNames, i) ||
		i > 0 && (x.Tokens[i-1].HasColon || x.Matches(idPrefixWords, i-1) || !x.SameClause(i-1, i) && x.followsLabel(i)) {
		shape |= isProminent
	}
	return shape
}

// lastClaim returns the claim that was added last, or nil.
func (x *blockExtractor) lastClaim() *candidate {
	if len(x.claims) == 0 {
		return nil
	}
	return &x.claims[len(x.claims)-1]
}

// addToken adds a claim on token i.
func (x *blockExtractor) addToken(kind claim.Kind, i int, id string) *candidate {
	return x.addSpan(kind, i, i, x.Span(i, i), id)
}

// addSubstring adds a claim on the bytes start to end of token i.
func (x *blockExtractor) addSubstring(kind claim.Kind, i, start, end int) *candidate {
	span := document.Span{Start: start, End: end}.Shift(int(x.Tokens[i].Start))
	return x.addSpan(kind, i, i, span, x.Text[span.Start:span.End])
}

// addStatement adds a claim that consists of the words of a state.
func (x *blockExtractor) addStatement(kind claim.Kind, match stateMatch) *candidate {
	c := x.addSpan(kind, match.first, match.last, x.Span(match.first, match.last), "")
	c.State, c.StateSpan, c.KindIsExplicit = match.state, c.Span, true
	return c
}

func (x *blockExtractor) addSpan(kind claim.Kind, first, last int, span document.Span, id string) *candidate {
	token := x.Tokens[first]
	x.claims = append(x.claims, candidate{claim.Claim{
		Kind: kind, Text: x.Text[span.Start:span.End], ID: id, Span: span, StateSpan: document.EmptySpan(span.End),
		InCode: token.CodeSpanID != 0 || token.IsLinkTarget || x.isCode, InPastText: x.isPast || token.IsStruck, InMeasuredBlock: x.isMeasured,
		MayBeExternal: !x.isMeasured && (x.isExternal || x.isNearOtherRepo(first)),
	}, first, last})
	return x.lastClaim()
}

// finishClaims gives each claim the time, job and repository of its block, and returns the claims in text order.
func (x *blockExtractor) finishClaims() []claim.Claim {
	if len(x.claims) == 0 {
		return nil
	}
	claims, blockTime, job := make([]claim.Claim, len(x.claims)), x.findBlockTime(), ""
	var nearbyRepo *fact.Repo
	for index := range x.claims {
		c := &x.claims[index]
		if job == "" && (c.Kind == claim.Process || c.Kind == claim.Port) {
			job = string(c.Kind) + c.ID
		}
		if index == 0 && c.Kind == claim.Path && !c.KindIsExplicit && x.isWholeCodeSpan(c.first) {
			nearbyRepo = parseRepo(c.Text)
		} else if nearbyRepo == nil {
			nearbyRepo = c.Repo
		}
		if c.Kind != claim.Time {
			c.When = blockTime
		}
		c.Job, c.NearbyRepo = job, nearbyRepo
		claims[index] = c.Claim
	}
	if len(claims) > x.idCount {
		slices.SortStableFunc(claims, func(a, b claim.Claim) int { return a.Span.Start - b.Span.Start })
	}
	return claims
}

// findBlockTime returns the time of day that the block states, if it states exactly one.
func (x *blockExtractor) findBlockTime() (blockTime timestamp.Partial) {
	for index := range x.claims {
		if c := &x.claims[index]; c.Kind == claim.Time && c.When.HasClock {
			if blockTime.HasClock {
				return timestamp.Partial{}
			}
			blockTime = c.When
		}
	}
	return blockTime
}
