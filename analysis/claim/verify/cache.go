package verify

import (
	"slices"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
)

// VerdictCache carries verdicts from one version of a text to the next, so that a keystroke
// verifies only the claims that it changes. It serves one goroutine and one unchanging set of facts.
type VerdictCache struct {
	key                            cacheKey
	uncommittedPaths, relatedFiles []string
	claims                         []claim.Claim
	// verdicts is parallel to claims, with nil for a claim that was skipped.
	verdicts []*claim.Verdict
}

// cacheKey holds the comparable inputs that all verdicts share.
type cacheKey struct {
	checkout           fact.Fact[fact.CheckoutInfo]
	unavailableReason  string
	stated             repo.Work
	contractIsExplicit bool
}

// beginVersion resets cache for claims, and returns its previous content if the shared inputs are unchanged.
func (cache *VerdictCache) beginVersion(v *Verifier, claims []claim.Claim) (previous VerdictCache) {
	if cache == nil {
		return previous
	}
	handoff := &v.repo.Handoff
	key := cacheKey{v.repo.Checkout, v.repo.UnavailableReason, handoff.Stated, v.contractIsExplicit}
	if cache.key == key && slices.Equal(cache.uncommittedPaths, handoff.UncommittedPaths) &&
		slices.Equal(cache.relatedFiles, handoff.RelatedFiles) {
		previous = *cache
	}
	*cache = VerdictCache{key, handoff.UncommittedPaths, handoff.RelatedFiles, claims, make([]*claim.Verdict, len(claims))}
	return previous
}

func (cache *VerdictCache) storeVerdict(index int, verdict *claim.Verdict) {
	if cache != nil {
		cache.verdicts[index] = verdict
	}
}

// lookupVerdict returns the cached verdict for claims[i], or nil.
// A claim before an edit keeps its index from the start, and one after it keeps its index from the end.
func (cache *VerdictCache) lookupVerdict(claims []claim.Claim, i int) *claim.Verdict {
	// Its verdict depends on the handoff's headings, which are in other blocks.
	if claims[i].IsOwnAnchor() {
		return nil
	}
	for _, index := range [...]int{i, i + len(cache.claims) - len(claims)} {
		if index < 0 || index >= len(cache.claims) || cache.verdicts[index] == nil || !isEqualExceptOffset(cache.claims[index], &claims[i]) {
			continue
		}
		// A correction contains offsets, so it cannot be reused.
		if verdict := cache.verdicts[index]; verdict.Drift == nil || verdict.Drift.Correction == nil {
			return verdict
		}
	}
	return nil
}

func isEqualExceptOffset(cached claim.Claim, current *claim.Claim) bool {
	// An edit to the block can change the baseline of its lines.
	if before, after := cached.Block, current.Block; before.Kind != after.Kind || before.IsUnchecked != after.IsUnchecked ||
		before.Text() != after.Text() {
		return false
	}
	delta := current.Span.Start - cached.Span.Start
	cached.Block, cached.Span, cached.StateSpan = current.Block, cached.Span.Shift(delta), cached.StateSpan.Shift(delta)
	return cached == *current
}
