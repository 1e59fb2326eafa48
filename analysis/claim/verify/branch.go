package verify

import (
	"fmt"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
	"handoff/snippets"
)

// Branch verifies that a branch or tag exists, is checked out, is merged or is pushed.
var Branch = &Handler{(*Verifier).verifyBranch, (*Verifier).describeBranch, formatBranchRecheck, noLink}

func (v *Verifier) verifyBranch(c *claim.Claim) claim.Verdict {
	switch {
	case c.State.IsCI():
		return v.verifyChecks(c)
	case !v.repo.Checkout.OK():
		return verdictFromMissingFact(v.repo.Checkout)
	case c.State.IsPush():
		return v.verifyPushState(c)
	}
	refs := v.repo.Refs()
	ref, sha := repo.FindRef(&refs.Value, c.ID)
	switch {
	case !refs.OK():
		return verdictFromMissingFact(refs)
	case ref == "" && !c.KindIsExplicit:
		return notAClaim
	case c.MayBeExternal && (ref != "" || c.State != claim.Mentioned && c.State != claim.NotAsserted):
		return unknown(otherRepositoryReason).WithResolvedID(ref)
	case c.State == claim.Current:
		return v.verifyCurrentBranch(c, ref, &refs.Value).WithResolvedID(ref)
	case c.State.IsMerge():
		return v.verifyBranchMerged(c, &refs.Value).WithResolvedID(ref)
	case ref == "":
		return v.verifyMissingBranch(withoutRelation(c), &refs.Value)
	case c.State == claim.RefTip:
		return v.verifyTagIsTip(c, sha).WithResolvedID(ref)
	case c.State == claim.Unparsed:
		return unknown(unparsedStateReason).WithResolvedID(ref)
	case c.State == claim.Gone:
		return unknown("it still exists here, as " + ref).WithResolvedID(ref)
	default:
		return exists("it exists").WithResolvedID(ref)
	}
}

func (v *Verifier) verifyCurrentBranch(c *claim.Claim, ref string, refs *fact.RefsInfo) claim.Verdict {
	head := v.repo.Head()
	switch {
	case !head.OK():
		return verdictFromMissingFact(head)
	case head.Value.Branch == c.ID && !v.repo.IsUnavailable():
		return holds("it is checked out")
	case ref == "" && head.Value.SHA == "":
		return unknown("the repository has no commit yet")
	}
	held := fact.Of(false)
	if c.Ambiguity.HasAny(claim.ResolvedByBaseline) {
		held = v.repo.WasCheckedOut(c, c.ID)
	}
	status := v.repo.BranchStatus()
	if c.Ambiguity.HasAny(claim.MayNotBeCheckedOut) && !held.Value && !status.IsPending && status.Landed == "" {
		return unknownUnlessPending(held, "it is not checked out; it may be planned, or belong to another checkout")
	}
	verdict := exists("")
	if ref == "" {
		verdict = v.verifyMissingBranch(c, refs)
	}
	if verdict.Result.IsConfirmed() {
		verdict = v.reportOtherBranch(c, head.Value.Branch)
	}
	if verdict.Drift == nil {
		return verdict
	}
	return withBaselineResult(verdict, held)
}

// reportOtherBranch returns the verdict for a current branch that exists while the branch called actual is checked out.
func (v *Verifier) reportOtherBranch(c *claim.Claim, actual string) claim.Verdict {
	switch status := v.repo.BranchStatus(); {
	case status.IsPending:
		return pending
	case status.Landed != "" && c.ID == v.repo.Handoff.Stated.Branch:
		// assignRootCause reports the merge.
	case v.repo.IsUnavailable():
		return unknown(v.repo.UnavailableReason)
	case actual == "":
		return unknown("HEAD is detached, so no branch is checked out")
	}
	verdict := differs(claim.BranchDiffers, causeCheckout, fmt.Sprintf("the branch is listed as %s but %s is checked out", c.ID, actual))
	for _, worktree := range v.repo.Worktrees().Value {
		if worktree.Branch == c.ID {
			verdict.Detail += "; it is checked out in " + worktree.Path
		}
	}
	return withNameCorrection(verdict.WithBadge("on "+actual), c, actual)
}

func (v *Verifier) describeBranch(c *claim.Verified, description *Description) {
	if c.ResolvedID == "" {
		return
	}
	refs := v.repo.Refs().Value
	_, tip := repo.FindRef(&refs, c.ID)
	if tip == "" {
		return
	}
	if object := v.repo.Object(tip); object.OK() {
		description.addLine("at %s", v.formatCommit(object.Value.Commit))
	}
	for _, worktree := range v.repo.Worktrees().Value {
		if worktree.Branch == c.ID {
			description.addLine("checked out in %s", worktree.Path)
		}
	}
	for _, base := range slices.Compact([]string{refs.Local[c.ID].Upstream, refs.DefaultBranch}) {
		if _, sha := repo.FindRef(&refs, base); sha != "" && base != c.ID {
			if distance := v.repo.Range(sha, tip); distance.OK() {
				description.addLine("%d ahead of %s, %d behind", distance.Value.Ahead, base, distance.Value.Behind)
			}
		}
	}
	if name := strings.TrimPrefix(c.ID, "origin/"); name != refs.DefaultBranch && !strings.HasPrefix(c.ResolvedID, "refs/tags/") {
		if merge := fact.Get(v.repo, fact.MergeStatus{Root: v.repo.Root(), Branch: name, Tip: tip}).Value; merge.Squashed {
			description.addLine("squash-merged as %s", snippets.AbbreviateSHA(merge.MergeCommit.SHA))
		} else if merge.Merged {
			description.addLine("merged into %s", refs.DefaultBranch)
		}
	}
}

func formatBranchRecheck(c *claim.Verified) string {
	switch {
	case c.State.IsCI():
		return ciRecheckCommand
	case c.IsID():
		return snippets.QuoteShell("git", "branch", "--all", "-vv", "--list", "*"+c.ID)
	}
	return statusRecheckCommand
}
