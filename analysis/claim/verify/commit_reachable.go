package verify

import (
	"fmt"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/snippets"
)

// verifyReachable verifies that the existing commit sha is on a branch or tag, and has not been reverted.
func (v *Verifier) verifyReachable(c *claim.Claim, sha string) claim.Verdict {
	reachable := v.repo.IsReachable(sha, fact.AnyRef)
	reverted, isReverted := v.verifyNotReverted(c, sha)
	switch {
	case !reachable.OK():
		return verdictFromMissingFact(reachable)
	case reachable.Value && isReverted:
		return reverted
	case reachable.Value:
		return exists("the commit exists")
	case c.State == claim.NotAsserted:
		return exists("it exists, but is no longer on any branch")
	}
	successor, committed := fact.Get(v.repo, fact.Successor{Root: v.repo.Root(), SHA: sha}), v.repo.IsTextCommitted(c.Text)
	if successor.IsPending() || committed.IsPending() {
		return pending
	}
	if c.Ambiguity.HasAny(claim.MentionsRewrite) {
		// The text cannot be describing a rewrite that came after it.
		baseline := v.repo.FindLineBaseline(c)
		if !baseline.OK() || !successor.Value.Commit.CommittedAt.After(baseline.Value.Time) {
			return unknownUnlessPending(baseline, "it is on no branch or tag; the text may be describing that rewrite")
		}
	}
	detail := fmt.Sprintf("commit %s is on no branch or tag, so its work may be lost", c.Text)
	verdict := differs(claim.CommitUnreachable, causeLost, detail).WithBadge("unreachable")
	if replacement, how := abbreviateLike(successor.Value.Commit.SHA, c), successor.Value.RewriteKind; replacement != "" {
		verdict = differs(claim.CommitRewritten, causeRewritten, fmt.Sprintf("commit %s was %s as %s", c.Text, how, replacement)).
			WithBadge(how).WithCorrection(c.Span, replacement)
		verdict.Drift.IsSecondary = true
	}
	verdict.Drift.Ambiguity.AddIf(committed.Value, claim.HandoffIsCommitted)
	return verdict
}

// verifyNotReverted decides the verdict of the existing commit sha if it was reverted, or if that could not be measured.
func (v *Verifier) verifyNotReverted(c *claim.Claim, sha string) (verdict claim.Verdict, isDecided bool) {
	if c.State == claim.NotAsserted || c.InPastText || c.Ambiguity.HasAny(claim.MentionsRevert) {
		return verdict, false
	}
	revert := fact.Get(v.repo, fact.Revert{Root: v.repo.Root(), SHA: sha, Since: v.repo.Object(c.ID).Value.Commit.CommittedAt.Unix()})
	if revert.Value.SHA == "" {
		return verdictFromMissingFact(revert), !revert.OK()
	}
	description := "reverted by " + snippets.AbbreviateSHA(revert.Value.SHA)
	baseline := v.repo.FindLineBaseline(c)
	if baseline.Value.SHA == "" {
		return unknownUnlessPending(baseline, "it was "+description+", possibly before this was written"), true
	}
	switch since := v.repo.Range(baseline.Value.SHA, revert.Value.SHA); {
	case !since.OK():
		return verdictFromMissingFact(since), true
	case since.Value.Ahead == 0:
		return exists("it exists, and was " + description + " before this was written"), true
	}
	return differs(claim.CommitReverted, "revert "+revert.Value.SHA, "commit "+c.Text+" was "+description).WithBadge("reverted"), true
}
