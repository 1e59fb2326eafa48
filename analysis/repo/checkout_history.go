package repo

import (
	"slices"
	"time"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
)

// listHeadsAt returns what was checked out at instant, from the reflog. Its times are whole seconds, so there can be several.
// The list is empty if the reflog starts after instant.
func (r *Context) listHeadsAt(instant time.Time) fact.Fact[[]fact.HeadInfo] {
	reflog, head := fact.Get(r, fact.HeadReflog{Root: r.Root()}), r.Head()
	second, branch := instant.Truncate(time.Second), head.Value.Branch
	var heads []fact.HeadInfo
	for _, entry := range reflog.Value {
		if !entry.Time.After(second) {
			heads = append(heads, fact.HeadInfo{SHA: entry.SHA, Branch: branch})
		}
		if entry.Time.Before(second) {
			break
		}
		if entry.PreviousBranch != "" {
			branch = entry.PreviousBranch
		}
	}
	return fact.Derive(heads, fact.Combine(reflog.Meta(), head.Meta()))
}

// WasCheckedOut reports whether the branch or commit called id was checked out when the line of c was written.
func (r *Context) WasCheckedOut(c *claim.Claim, id string) fact.Fact[bool] {
	baseline := r.FindLineBaseline(c)
	if !baseline.OK() || baseline.Value.Source == WorkingTree {
		return fact.Derive(false, baseline)
	}
	heads := r.listHeadsAt(baseline.Value.Time)
	return fact.Derive(slices.ContainsFunc(heads.Value, func(head fact.HeadInfo) bool { return head.SHA == id || head.Branch == id }), heads)
}

// WasTip reports whether a ref was at stated when the line of c was written. since is the range from stated to the ref.
func (r *Context) WasTip(c *claim.Claim, stated *fact.Commit, since *fact.RangeInfo) fact.Fact[bool] {
	baseline := r.FindLineBaseline(c)
	if !baseline.OK() || baseline.Value.Source == WorkingTree || stated.CommittedAt.After(baseline.Value.Time) {
		return fact.Derive(false, baseline)
	}
	if baseline.Value.Source == CommittedLine {
		if commit := r.Object(baseline.Value.SHA); !commit.OK() || slices.Contains(commit.Value.Commit.Parents, stated.SHA) {
			return fact.Derive(commit.OK(), commit)
		}
	}
	isNewer := func(commit fact.Commit) bool { return commit.CommittedAt.After(baseline.Value.Time) }
	hasOtherParents := func(commit fact.Commit) bool { return !slices.Contains(commit.Parents, stated.SHA) }
	children := slices.DeleteFunc(slices.Clone(since.Commits), hasOtherParents)
	return fact.Of(len(children) > 0 && len(slices.DeleteFunc(children, isNewer)) == 0)
}

// wasCommittedOnOtherBranch reports whether the reflog shows that commit was made here, and never mentions branch.
func (r *Context) wasCommittedOnOtherBranch(commit *fact.Commit, branch string) fact.Fact[bool] {
	reflog := fact.Get(r, fact.HeadReflog{Root: r.Root()})
	isCreation := func(entry fact.ReflogEntry) bool { return entry.SHA == commit.SHA && entry.IsCommit }
	leavesBranch := func(entry fact.ReflogEntry) bool { return entry.PreviousBranch == branch }
	return fact.Derive(slices.ContainsFunc(reflog.Value, isCreation) && !slices.ContainsFunc(reflog.Value, leavesBranch), reflog)
}
