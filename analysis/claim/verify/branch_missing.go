package verify

import (
	"cmp"
	"fmt"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
)

// verifyMissingBranch verifies a name that is no ref in this clone.
func (v *Verifier) verifyMissingBranch(c *claim.Claim, refs *fact.RefsInfo) claim.Verdict {
	if c.State == claim.Gone {
		return holds("it is gone")
	}
	if c.State != claim.Current {
		if files := v.repo.TrackedFiles(); files.IsPending() {
			return pending
		} else if files.OK() && len(files.Value.FindBySuffix(c.ID)) > 0 {
			verdict := v.verifyPath(c)
			verdict.ActualKind = cmp.Or(verdict.ActualKind, claim.Path)
			return verdict
		}
	}
	remote, name, _ := strings.Cut(c.ID, "/")
	switch {
	case remote != "origin" && remote != "upstream":
		name = c.ID
	case !repo.HasRemote(refs, remote):
		return unknown("this clone has no remote called " + remote)
	case name == "HEAD" || name == refs.DefaultBranch:
		return unknown("this clone has not fetched it")
	}
	if c.State == claim.NotAsserted {
		return unknown("no such branch in this clone; described as planned or past")
	}
	if external := v.mayBeExternal(c); external.Value || !external.OK() {
		return unknownUnlessPending(external, "no such branch in this clone; "+otherRepositoryReason)
	}
	return v.verifyUnfetchedBranch(c, name, refs)
}

// verifyUnfetchedBranch searches the forge, and then history, for the missing branch c. name is its id without a remote.
func (v *Verifier) verifyUnfetchedBranch(c *claim.Claim, name string, refs *fact.RefsInfo) claim.Verdict {
	repos := v.repo.ForgeRepos()
	for _, forgeRepo := range repos.Value {
		if tip := fact.Get(v.repo, fact.ForgeBranch{Repo: forgeRepo, Branch: name}); tip.IsPending() {
			return pending
		} else if tip.Value != "" {
			return exists(fmt.Sprintf("it is on %s, though not fetched", forgeRepo))
		}
	}
	if v.repo.Checkout.Value.IsShallow {
		return unknown("not in this shallow clone, which may not have every branch")
	}
	if narrow := fact.Get(v.repo, fact.NarrowFetch{Root: v.repo.Root()}); isTrueOrPending(narrow) {
		return unknownUnlessPending(narrow, "not in this single-branch clone, which does not fetch every branch")
	}
	if c.InPastText {
		return differs(claim.BranchGone, "branch "+name, "branch "+c.ID+" no longer exists").WithBadge("gone")
	}
	switch merge := v.repo.FindMerge(name, refs.DefaultBranch, refs); {
	case merge.IsPending() || repos.IsPending():
		return pending
	case merge.Value.IsMerged:
		return v.reportMergedBranch(c, name, merge.Value.Location)
	case merge.Value.Location != "":
		detail := "branch " + c.ID + " no longer exists; its last known commit is " + merge.Value.Location
		return differs(claim.BranchGone, "branch "+name, detail).WithBadge("gone")
	}
	return v.reportUntracedBranch(c, name, refs)
}

func (v *Verifier) reportMergedBranch(c *claim.Claim, name, location string) claim.Verdict {
	if c.State == claim.Mentioned && c.Ambiguity.HasAny(claim.UncertainContext) && !v.contractIsExplicit {
		if committed := v.repo.IsTextCommitted(c.ID); isTrueOrPending(committed) {
			return unknownUnlessPending(committed, "it was merged "+location+" and deleted; the text may be describing that")
		}
	}
	return differs(claim.BranchGone, "branch "+name, "branch "+c.ID+" no longer exists; it was merged "+location).WithBadge("merged, gone")
}

// reportUntracedBranch returns the verdict for a branch that nothing shows to have existed in this repository.
func (v *Verifier) reportUntracedBranch(c *claim.Claim, name string, refs *fact.RefsInfo) claim.Verdict {
	verdict := differs(claim.BranchGone, "branch "+name, "branch "+c.ID+" does not exist; no merge of it was found").WithBadge("gone")
	if c.State == claim.Current {
		return verdict
	}
	if len(refs.Remotes) > 0 {
		if committed := v.repo.IsTextCommitted(c.ID); committed.Value || !committed.OK() {
			return unknownUnlessPending(committed, "no such branch or merge in this clone; it may belong to another clone or repository")
		}
	}
	// A name with no trace is most often a planned branch, which a remote-tracking branch cannot be.
	if c.State == claim.Mentioned && name != c.ID && c.InCode {
		verdict.Drift.Mismatch = claim.RemoteBranchMissing
	}
	verdict.Drift.Ambiguity.AddIf(c.State == claim.Mentioned, claim.NoTraceOfBranch)
	return v.withSubmoduleAmbiguity(verdict)
}
