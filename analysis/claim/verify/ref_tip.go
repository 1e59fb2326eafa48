package verify

import (
	"cmp"
	"fmt"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
	"handoff/snippets"
)

func (v *Verifier) verifyHead(c *claim.Claim, stated *fact.Commit) claim.Verdict {
	if v.repo.IsUnavailable() {
		return unknown(v.repo.UnavailableReason)
	}
	switch head := v.repo.Head(); {
	case !head.OK():
		return verdictFromMissingFact(head)
	case head.Value.SHA == "":
		return unknown("the checked-out branch has no commit yet")
	default:
		return v.verifyTip(c, stated, "HEAD", head.Value.SHA)
	}
}

// verifyRefTip verifies that c.Ref, which is at the commit tip, is at stated.
func (v *Verifier) verifyRefTip(c *claim.Claim, stated *fact.Commit, tip string, refs *fact.RefsInfo) claim.Verdict {
	// The name of a branch also means its upstream, if the local branch only lags behind that.
	upstream := cmp.Or(refs.Local[c.Ref].Upstream, "origin/"+c.Ref)
	if tip != stated.SHA && refs.Tracking[upstream] == stated.SHA {
		if since := v.repo.Range(stated.SHA, tip); since.IsPending() {
			return pending
		} else if since.OK() && since.Value.Ahead == 0 {
			return holds("it is " + upstream)
		}
	}
	return v.verifyTip(c, stated, c.Ref, tip)
}

// verifyTip compares stated with tip, the commit of the ref called name.
func (v *Verifier) verifyTip(c *claim.Claim, stated *fact.Commit, name, tip string) claim.Verdict {
	if tip == stated.SHA {
		return holds("it is " + name)
	}
	since, own := v.repo.Range(stated.SHA, tip), v.repo.HandoffCommit()
	if own.IsPending() || v.repo.Head().IsPending() {
		return pending
	} else if !since.OK() {
		return verdictFromMissingFact(since)
	}
	if since.Value.Behind == 0 && own.Value.SHA == tip {
		if onlyHandoff := v.onlyRecordsHandoff(stated.SHA, tip, since.Value.Ahead); onlyHandoff.IsPending() {
			return pending
		} else if onlyHandoff.Value {
			return holds("it was " + name + " until this handoff was committed")
		}
	}
	actual := snippets.AbbreviateSHA(tip)
	if c.Kind == claim.Commit {
		actual = abbreviateLike(tip, c)
	}
	verdict := reportMove(name, c.ID, actual, &since.Value)
	if branch := strings.TrimPrefix(name, "origin/"); name != "HEAD" && branch != v.repo.Head().Value.Branch {
		verdict.Drift.Cause = "ref " + branch
	}
	if c.Ambiguity.HasAny(claim.LabelledAsBaseline) && since.Value.Behind == 0 {
		// The field is still true, so there is nothing to correct.
		verdict.Drift.Ambiguity |= claim.BaselineIsAncestor
	} else if c.IsID() && c.Kind == claim.Commit {
		verdict = verdict.WithCorrection(c.Span, actual)
	}
	if !c.Ambiguity.HasAny(claim.ResolvedByBaseline) {
		return verdict
	}
	held := v.repo.WasTip(c, stated, &since.Value)
	if name == "HEAD" && !isTrueOrPending(held) {
		held = v.repo.WasCheckedOut(c, stated.SHA)
	}
	return withBaselineResult(verdict, held)
}

// withBaselineResult records in verdict, which must have a Drift, whether its claim held when it was written.
func withBaselineResult(verdict claim.Verdict, held fact.Fact[bool]) claim.Verdict {
	if held.IsPending() {
		return pending
	}
	verdict.Drift.HeldAtBaseline = held.Value
	return verdict
}

func reportMove(name, stated, actual string, distance *fact.RangeInfo) claim.Verdict {
	cause, badge, change := causeRewritten, "rewritten", "is "+actual+", which does not contain it (rebased, amended or switched)"
	switch ahead, behind := snippets.FormatCount(distance.Ahead, "commit"), snippets.FormatCount(distance.Behind, "commit"); {
	case distance.Behind == 0:
		cause, badge, change = "head", "+"+ahead, fmt.Sprintf("has moved forward by %s to %s", ahead, actual)
	case distance.Ahead == 0 && name == "HEAD":
		cause, badge, change = causeLost, "-"+behind, fmt.Sprintf("was rolled back by %s to %s", behind, actual)
	case distance.Ahead == 0 || name != "HEAD":
		cause, badge, change = "head", "at "+actual, "is at "+actual+", which does not contain it"
	}
	return differs(claim.HeadMoved, cause, fmt.Sprintf("%s is listed as %s but %s", name, stated, change)).WithBadge(badge)
}

// onlyRecordsHandoff reports whether the commitCount commits between from and to, the handoff's own commit, only record the handoff.
func (v *Verifier) onlyRecordsHandoff(from, to string, commitCount int) fact.Fact[bool] {
	if commitCount == 1 {
		return fact.Of(true)
	}
	diff := v.repo.Diff(from, to)
	return fact.Derive(diff.OK() && len(v.repo.ExcludeHandoffFiles(diff.Value)) == 0, diff)
}

// verifyCommitRelation verifies a commit that exists and has a relation to a ref. Its existence is verified as for a plain mention.
func (v *Verifier) verifyCommitRelation(c *claim.Claim, commit *fact.Commit) claim.Verdict {
	refs := v.repo.Refs()
	_, tip := repo.FindRef(&refs.Value, c.Ref)
	switch {
	case !refs.OK():
		return verdictFromMissingFact(refs)
	case c.State == claim.RefTip && c.Ref == "HEAD":
		return v.verifyHead(c, commit)
	case c.State == claim.RefTip && tip != "":
		return v.verifyRefTip(c, commit, tip, &refs.Value)
	}
	verdict, isRewritten := unknown(unparsedStateReason), false
	if c.State.IsMerge() {
		verdict, isRewritten = v.verifyCommitMerged(c, commit.SHA, &refs.Value)
	} else if c.State == claim.RefTip {
		verdict = reportMissingTarget(c)
	}
	if isRewritten || !c.IsID() || c.Kind != claim.Commit || verdict.Drift != nil {
		return verdict
	}
	if mention := v.verifyReachable(withoutRelation(c), commit.SHA); mention.Drift != nil || mention.Result == claim.Pending {
		return mention
	}
	return verdict
}

// verifyTagIsTip verifies that c.Ref is at the tag c.ID, whose commit is sha.
func (v *Verifier) verifyTagIsTip(c *claim.Claim, sha string) claim.Verdict {
	object := v.repo.Object(sha)
	if !object.OK() {
		return verdictFromMissingFact(object)
	}
	return v.verifyCommitRelation(c, &object.Value.Commit)
}

// withoutRelation returns c, or a copy of it that asserts at most that its id exists.
func withoutRelation(c *claim.Claim) *claim.Claim {
	if !c.State.IsRelation() {
		return c
	}
	mention := *c
	mention.State = claim.Mentioned
	if c.Kind == claim.Branch || c.State == claim.Merged && c.Ambiguity.HasAny(claim.MentionsRewrite) {
		mention.State = claim.NotAsserted
	}
	return &mention
}
