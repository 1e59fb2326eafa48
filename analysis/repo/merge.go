package repo

import (
	"fmt"
	"slices"
	"strings"

	"handoff/analysis/fact"
	"handoff/snippets"
)

// FindRef returns the full name and the commit of a local branch, a remote-tracking branch or a tag. Both are empty if there is none.
func FindRef(refs *fact.RefsInfo, name string) (ref, sha string) {
	if branch, ok := refs.Local[name]; ok {
		return "refs/heads/" + name, branch.SHA
	}
	if sha, ok := refs.Tracking[name]; ok {
		return "refs/remotes/" + name, sha
	}
	for _, remote := range refs.Remotes {
		if sha, ok := refs.Tracking[remote.Name+"/"+name]; ok {
			return "refs/remotes/" + remote.Name + "/" + name, sha
		}
	}
	if sha, ok := refs.Tags[name]; ok {
		return "refs/tags/" + name, sha
	}
	return "", ""
}

// WorkBranch returns the branch that the handoff names, or else the checked-out branch.
func (r *Context) WorkBranch() fact.Fact[string] {
	if r.Handoff.Stated.Branch != "" {
		return fact.Of(r.Handoff.Stated.Branch)
	}
	if !r.Checkout.OK() {
		return fact.PropagateFailure[string](r.Checkout)
	}
	head := r.Head()
	if head.OK() && (head.Value.Branch == "" || r.IsUnavailable()) {
		return fact.Unavailable[string]("the handoff does not say which branch it means")
	}
	return fact.Derive(head.Value.Branch, head)
}

// BranchStatus is the status of the branch that the handoff names, which is the root cause of many mismatches.
type BranchStatus struct {
	IsPending bool
	// IsSwitched is true if another branch is checked out.
	IsSwitched bool
	// Landed describes the merge, as in "Landed in #42", if the branch is merged and checked out in no worktree.
	Landed string
}

// BranchStatus returns the status of the branch that the handoff names.
func (r *Context) BranchStatus() BranchStatus { return r.branchStatus.get(r, r.findBranchStatus) }

func (r *Context) findBranchStatus() BranchStatus {
	branch := r.Handoff.Stated.Branch
	if branch == "" || !r.Checkout.OK() {
		return BranchStatus{}
	}
	head, refs := r.Head(), r.Refs()
	if head.OK() && head.Value.Branch == branch {
		return BranchStatus{}
	}
	worktrees := r.Worktrees()
	status := BranchStatus{
		IsPending:  head.IsPending() || refs.IsPending() || worktrees.IsPending(),
		IsSwitched: head.Value.Branch != "" && !r.IsUnavailable(),
	}
	isCheckedOut := slices.ContainsFunc(worktrees.Value, func(worktree fact.Worktree) bool { return worktree.Branch == branch })
	if !refs.OK() || !worktrees.OK() || branch == refs.Value.DefaultBranch || isCheckedOut {
		return status
	}
	merge := r.FindMerge(branch, refs.Value.DefaultBranch, &refs.Value)
	status.IsPending = merge.IsPending()
	if merge.Value.IsMerged {
		status.Landed = "Landed " + merge.Value.Location
	}
	return status
}

// Merge says whether the commits of a branch, or one commit, are in a target.
type Merge struct {
	IsMerged bool
	// Location follows "merged", as in "in #42". It is also set for an unmerged branch whose last known commit is in the target.
	Location string
	// HasUnmergedCommits is true if the branch exists and is ahead of the target. MayBeMerged is as in fact.MergeStatusInfo.
	HasUnmergedCommits, MayBeMerged bool
}

// FindMerge searches git history, and then the forge, for a merge of branch into target, which is as in fact.Reachable.
func (r *Context) FindMerge(branch, target string, refs *fact.RefsInfo) fact.Fact[Merge] {
	_, sha := FindRef(refs, branch)
	tip, exists := fact.Of(sha), sha != ""
	if !exists {
		tip = r.findStatedTip(branch)
	}
	if tip.IsPending() {
		return fact.Fact[Merge]{}
	}
	name := strings.TrimPrefix(strings.TrimPrefix(target, "refs/remotes/"), "refs/tags/")
	local, inTarget := fact.Get(r, fact.MergeStatus{Root: r.Root(), Branch: branch, Tip: tip.Value, Target: target}), "in "+name
	switch {
	case local.IsPending():
		return fact.Fact[Merge]{}
	case local.Value.Merged:
		return fact.Of(Merge{IsMerged: true, Location: describeMergeLocation(&local.Value, inTarget)})
	case local.Value.Contained && !exists:
		// The last known commit may be only the branch point, unless the handoff's commit was merged too.
		if own := r.HandoffCommit(); own.IsPending() {
			return fact.Fact[Merge]{}
		} else if own.Value.SHA != "" {
			reachable := r.IsInTarget(own.Value.SHA, target)
			return fact.Derive(Merge{IsMerged: reachable.Value, Location: inTarget}, reachable)
		}
	}
	switch pulls, _ := r.FindBranchPulls(branch); {
	case pulls.IsPending():
		return fact.Fact[Merge]{}
	case len(pulls.Value) > 0 && isMergedAt(&pulls.Value[0], exists, tip.Value) && strings.TrimPrefix(name, "origin/") == refs.DefaultBranch:
		return fact.Of(Merge{IsMerged: true, Location: fmt.Sprintf("in #%d", pulls.Value[0].Number)})
	case local.Value.Contained:
		return fact.Of(Merge{Location: inTarget})
	}
	return fact.Derive(Merge{HasUnmergedCommits: exists, MayBeMerged: local.Value.MayBeMerged}, local)
}

// findStatedTip returns the stated HEAD as the last known commit of the missing branch, or "" if that commit was on another branch.
func (r *Context) findStatedTip(branch string) fact.Fact[string] {
	stated := &r.Handoff.Stated
	if branch != stated.Branch || stated.Head == "" {
		return fact.Of("")
	}
	head, own, hasBranch, hasHead := r.Object(stated.Head), r.HandoffCommit(), r.IsTextCommitted(branch), r.IsTextCommitted(stated.Head)
	// A name that was typed after the stated HEAD was committed has no relation to that commit.
	isUnrelated := fact.Derive(hasHead.Value && !hasBranch.Value, hasBranch)
	if hasBranch.Value {
		isUnrelated = r.wasCommittedOnOtherBranch(&own.Value, branch)
	}
	if head.IsPending() || isUnrelated.IsPending() {
		return fact.Fact[string]{}
	} else if isUnrelated.Value {
		return fact.Of("")
	}
	return fact.Of(head.Value.Commit.SHA)
}

// IsInTarget queries whether the commit sha is an ancestor of target, which is as in fact.Reachable.
func (r *Context) IsInTarget(sha, target string) fact.Fact[bool] {
	return fact.Get(r, fact.Reachable{Root: r.Root(), SHA: sha, From: fact.TargetRefs, Target: target})
}

// FindCommitMerge searches target for the commit sha. Location is set, as in " as 4be91c0", if target has a rewritten copy of it.
func (r *Context) FindCommitMerge(sha, target string) fact.Fact[Merge] {
	if contained := r.IsInTarget(sha, target); contained.Value || !contained.OK() {
		return fact.Derive(Merge{IsMerged: contained.Value}, contained)
	}
	status := fact.Get(r, fact.MergeStatus{Root: r.Root(), Tip: sha, Target: target})
	merge := Merge{IsMerged: status.Value.Merged, MayBeMerged: status.Value.MayBeMerged}
	if merge.IsMerged {
		merge.Location = " as " + snippets.AbbreviateSHA(status.Value.MergeCommit.SHA)
	}
	return fact.Derive(merge, status)
}

// isMergedAt reports whether pull is merged and its branch has no later commits.
func isMergedAt(pull *fact.PullInfo, branchExists bool, tip string) bool {
	return pull.State == fact.Merged && (!branchExists || pull.HeadSHA == tip || pull.HeadSHA == "")
}

func describeMergeLocation(merge *fact.MergeStatusInfo, fallback string) string {
	switch {
	case merge.PullNumber > 0:
		return fmt.Sprintf("in #%d", merge.PullNumber)
	case merge.MergeCommit.SHA != "":
		return "in " + snippets.AbbreviateSHA(merge.MergeCommit.SHA)
	}
	return fallback
}
