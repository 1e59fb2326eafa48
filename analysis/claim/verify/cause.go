package verify

import (
	"fmt"
	"slices"

	"handoff/analysis/claim"
)

// The values of Drift.Cause that several kinds of claim share.
const (
	causeLanded    = "landed"
	causeCheckout  = "checkout"
	causeRewritten = "rewritten"
	causeLost      = "lost"
	causeOwnPull   = "own pull request"
	causePush      = "push"
	causeTree      = "tree"
)

// mergeConsequences are the mismatches that merging the handoff's branch can cause in any claim.
var mergeConsequences = []claim.Mismatch{claim.CommitRewritten, claim.CommitUnreachable, claim.WorktreeGone, claim.PushStateDiffers}

// assignRootCause attributes a mismatch to the merge of the handoff's branch, or to a switch to another branch, if it follows from that.
func (v *Verifier) assignRootCause(c *claim.Claim, verdict claim.Verdict) claim.Verdict {
	drift, branch := verdict.Drift, v.repo.Handoff.Stated.Branch
	isOwnBranch := c.Kind == claim.Branch && (c.ID == branch || c.ID == "" || c.ID == "origin/"+branch)
	dependsOnCheckout := isOwnBranch || c.Kind == claim.Evidence || drift.Mismatch == claim.HeadMoved || drift.Mismatch == claim.TreeDiffers
	if !dependsOnCheckout && drift.Cause != causeOwnPull && !slices.Contains(mergeConsequences, drift.Mismatch) {
		return verdict
	}
	switch status, isPrimary := v.repo.BranchStatus(), isOwnBranch && c.State == claim.Current; {
	case status.IsPending:
		return pending
	case status.Landed != "" && isPrimary:
		detail := fmt.Sprintf("%s: %s is merged, and checked out nowhere", status.Landed, c.ID)
		return differs(claim.WorkLanded, causeLanded, detail).WithBadge("landed").WithResolvedID(verdict.ResolvedID)
	case status.Landed != "":
		drift.Cause, drift.IsSecondary = causeLanded, true
	case status.IsSwitched && dependsOnCheckout:
		drift.Cause, drift.IsSecondary = causeCheckout, !isPrimary
	}
	return verdict
}
