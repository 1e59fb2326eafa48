// Package severity holds the one table that decides when a mismatch is info and not a warning.
package severity

import (
	"slices"

	"handoff/analysis/claim"
)

// Contracts selects the handoffs that a Downgrade applies to.
type Contracts uint8

// The selections. A contract is implicit if neither the author nor the settings chose it.
const (
	ImplicitContract Contracts = iota
	AnyContract
)

// Downgrade lowers Mismatches from warning to info for a claim that has Reason.
type Downgrade struct {
	Reason     claim.Ambiguity
	Mismatches []claim.Mismatch
	Contracts  Contracts
	// Explanation follows "because" in hovers, JSON output and the documentation.
	Explanation string
}

type mismatches = []claim.Mismatch

var checkoutMismatches = mismatches{
	claim.BranchDiffers, claim.BranchGone, claim.HeadMoved, claim.TreeDiffers, claim.PushStateDiffers, claim.WorktreeGone,
	claim.PullStateDiffers, claim.CIStateDiffers,
}

// Downgrades is the severity table. The first row that matches gives the explanation.
var Downgrades = []Downgrade{
	{claim.RepositoryHasSubmodules, mismatches{claim.BranchGone, claim.RemoteBranchMissing}, AnyContract,
		"the repository has submodules, and the id may belong to one"},
	{claim.HandoffIsCommitted, mismatches{claim.CommitUnreachable}, AnyContract,
		"the handoff is committed, and the commit may have been squashed with it"},
	{claim.OnOtherMachine, mismatches{claim.WorktreeGone}, AnyContract, "the worktree seems to be on another machine"},
	{claim.OutsideStatusSection, append(mismatches{claim.ProcessGone}, checkoutMismatches...), ImplicitContract,
		"the claim is not in the header or in a section about the current state"},
	{claim.LongParagraph, checkoutMismatches, ImplicitContract, "the claim is in a long paragraph, which may describe an earlier state"},
	{claim.MayDescribeOtherWork, checkoutMismatches, ImplicitContract, "the claim may describe another branch, pull request or checkout"},
	{claim.OtherLanguage, checkoutMismatches, ImplicitContract, "the sentence is not in English, so its tense was not read"},
	{claim.MentionedInPassing, mismatches{claim.BranchGone}, ImplicitContract, "the branch is only mentioned, outside the next steps"},
	{claim.CompetingClaims, mismatches{claim.BranchGone}, ImplicitContract, "the handoff labels several branches as current"},
	{claim.NoTraceOfBranch, mismatches{claim.BranchGone}, ImplicitContract, "git has no trace of the branch, so it may be planned"},
	{claim.RepositoryLabel, mismatches{claim.WorktreeGone}, ImplicitContract,
		"the path is labelled as the repository, so it may be the author's own clone"},
	{claim.OnlyMarkdownChanged, mismatches{claim.TreeDiffers}, ImplicitContract, "only markdown files have changed"},
	{claim.BaselineIsAncestor, mismatches{claim.HeadMoved}, ImplicitContract,
		"a field such as git_commit records the commit at which the handoff was written, and HEAD contains it"},
	{claim.MayBeExternalID, mismatches{claim.CommitMissing}, ImplicitContract, "the id may be another project's commit, or not a commit"},
	{claim.HandoffIsCommitted, mismatches{claim.CommitRewritten}, ImplicitContract,
		"the handoff is committed, so it may have been written in another clone"},
	{claim.ParentDirectoryMissing, mismatches{claim.RequiredPathMissing}, ImplicitContract,
		"the parent directory is missing too, so the path may be another project's"},
	{claim.BareFileName, mismatches{claim.RequiredPathMissing, claim.PathExists}, ImplicitContract,
		"the file name has no directory, so it may mean another file"},
	{claim.MayBeElsewhere, mismatches{claim.RequiredPathMissing}, ImplicitContract, "the text may locate the file on another branch or host"},
	{claim.RecentDeletion, mismatches{claim.PathMissing}, ImplicitContract, "the text is as new as the deletion, so it may be reporting it"},
}

// FindDowngrade returns the row that lowers the mismatch of verified to info, or nil.
func FindDowngrade(verified *claim.Verified, contractIsExplicit bool) *Downgrade {
	if verified.Drift == nil {
		return nil
	}
	reasons := verified.Ambiguity | verified.Drift.Ambiguity
	if verified.Drift.HeldAtBaseline {
		reasons &^= claim.ResolvedByBaseline
	}
	for i := range Downgrades {
		row := &Downgrades[i]
		applies := row.Contracts == AnyContract || !contractIsExplicit
		if applies && reasons.HasAny(row.Reason) && slices.Contains(row.Mismatches, verified.Drift.Mismatch) {
			return row
		}
	}
	return nil
}
