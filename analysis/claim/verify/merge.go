package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
)

// resolveMergeTarget returns the target of c as fact.Reachable.Target names it, or "" if the repository has no such ref.
func resolveMergeTarget(c *claim.Claim, refs *fact.RefsInfo) string {
	switch ref, _ := repo.FindRef(refs, c.Ref); {
	case ref == "" && (c.Ref == "" || isRemoteNoun(c.Ref) || c.Ref == "default"):
		return refs.DefaultBranch
	case ref == "refs/remotes/"+c.Ref || strings.HasPrefix(ref, "refs/tags/") || ref == "":
		return ref
	}
	return c.Ref
}

func reportMissingTarget(c *claim.Claim) claim.Verdict {
	return unknown("there is no " + cmp.Or(c.Ref, "default branch") + " in this clone to compare with")
}

// verifyBranchMerged verifies that a branch is, or is not, merged into c.Ref.
func (v *Verifier) verifyBranchMerged(c *claim.Claim, refs *fact.RefsInfo) claim.Verdict {
	id := cmp.Or(c.ID, v.repo.Handoff.Stated.Branch)
	name, target := strings.TrimPrefix(id, "origin/"), resolveMergeTarget(c, refs)
	ref, tip := repo.FindRef(refs, id)
	switch isSelfMerge := name == refs.DefaultBranch || name == target; {
	case !c.IsID() && (id == "" || isSelfMerge):
		return unknown("the text does not say which branch it means")
	case isSelfMerge || strings.HasPrefix(ref, "refs/tags/"):
		return exists("it exists")
	case target == "" && c.Ref != "":
		return reportMissingTarget(c)
	}
	merge := v.repo.FindMerge(name, target, refs)
	detail := fmt.Sprintf("branch %s is listed as not merged but was merged %s", id, merge.Value.Location)
	switch {
	case !merge.OK():
		return verdictFromMissingFact(merge)
	case c.State == claim.Merged && merge.Value.Location != "":
		return holds("it was merged " + merge.Value.Location)
	case c.State == claim.Merged:
		return v.reportNotMerged(c, "branch "+id, tip, merge.Value.MayBeMerged)
	case merge.Value.IsMerged && ref == "":
		return differs(claim.BranchGone, "branch "+name, detail+", and no longer exists")
	case merge.Value.IsMerged:
		return withMergeCorrection(differs(claim.BranchMerged, "branch "+name, detail).WithBadge("merged"), c)
	case ref == "" && c.IsID():
		return v.verifyMissingBranch(c, refs)
	case ref == "":
		return unknown("there is no branch " + id + " in this clone")
	case merge.Value.HasUnmergedCommits:
		return holds("it is not merged")
	}
	return unknown("it has no commits of its own")
}

// verifyCommitMerged verifies that the commit sha, or a squashed or rebased copy of it, is or is not in c.Ref.
func (v *Verifier) verifyCommitMerged(c *claim.Claim, sha string, refs *fact.RefsInfo) (verdict claim.Verdict, isRewritten bool) {
	target := resolveMergeTarget(c, refs)
	if target == "" {
		return reportMissingTarget(c), false
	}
	merge := v.repo.FindCommitMerge(sha, target)
	switch name := cmp.Or(c.Ref, target); {
	case !merge.OK():
		return verdictFromMissingFact(merge), false
	case merge.Value.IsMerged && c.State == claim.Merged:
		return holds("it is in " + name + merge.Value.Location), merge.Value.Location != ""
	case merge.Value.IsMerged:
		detail := fmt.Sprintf("commit %s is listed as not merged but is in %s%s", c.ID, name, merge.Value.Location)
		return withMergeCorrection(differs(claim.BranchMerged, "merge "+sha, detail).WithBadge("merged"), c), false
	case c.State == claim.Unmerged:
		return holds("it is not in " + name), false
	}
	return v.reportNotMerged(c, "commit "+c.ID, sha, merge.Value.MayBeMerged), false
}

// reportNotMerged returns the verdict for subject, which is said to be merged while no merge of its commit tip was found.
func (v *Verifier) reportNotMerged(c *claim.Claim, subject, tip string, mayBeMerged bool) claim.Verdict {
	refs := v.repo.Refs().Value
	notFound := "no merge of it into " + cmp.Or(c.Ref, refs.DefaultBranch) + " was found"
	// Without a stated target, it may have been merged into any other branch.
	if tip == "" || c.Ref == "" {
		return unknown(notFound)
	}
	if mayBeMerged {
		return unknown(notFound + "; it may have been merged in part, or squashed with edits")
	}
	baseline, commit, pushed := v.repo.FindLineBaseline(c), v.repo.Object(tip), v.repo.IsReachable(tip, fact.RemoteRefs)
	switch inputs := fact.Combine(baseline.Meta(), commit.Meta(), pushed.Meta()); {
	case !inputs.OK():
		return unknownUnlessPending(inputs, notFound)
	case c.Kind == claim.Branch && commit.Value.Commit.CommittedAt.After(baseline.Value.Time):
		return unknown(notFound + "; it has commits that are newer than the text")
	case pushed.Value && refs.FetchedAt.Before(commit.Value.Commit.CommittedAt):
		return unknown(notFound + "; it may have been merged on the remote since the last fetch")
	}
	detail := fmt.Sprintf("%s is listed as merged into %s, which does not contain it", subject, c.Ref)
	return differs(claim.BranchMerged, subject, detail).WithBadge("not merged")
}

// withMergeCorrection offers to negate a plain "not merged". Only the author can rewrite another wording.
func withMergeCorrection(verdict claim.Verdict, c *claim.Claim) claim.Verdict {
	span := c.StateSpan.Shift(-c.Block.Start)
	if slices.Contains([]string{"not merged", "not yet merged", "unmerged"}, strings.ToLower(c.Block.Text()[span.Start:span.End])) {
		return verdict.WithCorrection(c.StateSpan, "merged")
	}
	return verdict
}
