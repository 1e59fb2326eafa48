package verify

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
	"handoff/snippets"
)

// Worktree verifies a worktree's path, a stash entry, and that the working tree is clean or dirty.
var Worktree = &Handler{(*Verifier).verifyWorktree, (*Verifier).describeWorktree, formatWorktreeRecheck, linkResolvedID}

const statusRecheckCommand = "git status -sb"

const worktreeGoneConsequence = ", so its HEAD, changes and processes are unknown"

func (v *Verifier) verifyWorktree(c *claim.Claim) claim.Verdict {
	switch {
	case v.repo.OrphanedWorktree != "" && c.State == claim.Current && c.ID == v.repo.Handoff.Stated.Worktree:
		return differs(claim.WorktreeGone, "worktree", "worktree "+c.ID+" has lost its .git entry"+worktreeGoneConsequence).WithBadge("gone")
	case !v.repo.Checkout.OK():
		return verdictFromMissingFact(v.repo.Checkout)
	case c.IsStash():
		return v.verifyStash(c)
	case c.ID != "":
		return v.verifyWorktreePath(c)
	case c.MayBeExternal:
		return unknown(otherRepositoryReason)
	case v.repo.IsUnavailable():
		return unknown(v.repo.UnavailableReason)
	}
	status := v.repo.CompleteStatus()
	if !status.OK() {
		return verdictFromMissingFact(status)
	}
	verdict := v.verifyTreeState(c, status.Value.Changes)
	// Only the author can rewrite a longer wording.
	if verdict.Drift != nil && !strings.EqualFold(c.Text, string(c.State)) {
		verdict.Drift.Correction = nil
	}
	return verdict
}

func (v *Verifier) verifyTreeState(c *claim.Claim, allChanges []fact.Change) claim.Verdict {
	switch paths := repo.ChangePaths(v.repo.ExcludeHandoffFiles(allChanges)); {
	case c.State == claim.Clean && len(paths) == 0:
		return holds("the working tree is clean")
	case c.State == claim.Clean:
		detail := "the working tree is listed as clean but has " + snippets.FormatCount(len(paths), "changed file") + ": " +
			snippets.FormatList(paths)
		verdict := differs(claim.TreeDiffers, causeTree, detail).WithBadge(fmt.Sprintf("%d changed", len(paths)))
		// Other notes are often updated with the handoff, and committed with it.
		hasOtherFile := slices.ContainsFunc(paths, func(path string) bool { return filepath.Ext(path) != ".md" })
		verdict.Drift.Ambiguity.AddIf(!hasOtherFile && !c.InMeasuredBlock, claim.OnlyMarkdownChanged)
		return verdict.WithCorrection(c.StateSpan, "dirty")
	case len(paths) > 0 || len(allChanges) > 0 && !c.InMeasuredBlock:
		return holds("the working tree has " + snippets.FormatCount(len(allChanges), "changed file"))
	}
	switch committed, head := v.repo.HandoffCommitChanges(), v.repo.Head(); {
	case committed.IsPending() || head.IsPending():
		return pending
	case len(committed.Value) > 0 && head.Value.SHA == v.repo.HandoffCommit().Value.SHA:
		return holds("its changes were committed together with this handoff")
	}
	return differs(claim.TreeDiffers, causeTree, "the working tree is listed as dirty but is clean").
		WithBadge("clean").WithCorrection(c.StateSpan, "clean")
}

func (v *Verifier) verifyWorktreePath(c *claim.Claim) claim.Verdict {
	path, entry, parent := v.repo.ExpandLocal(c.ID), fact.Of(fact.FileInfo{}), fact.Of(fact.FileInfo{})
	if path != "" {
		entry, parent = v.repo.Stat(path), v.repo.Stat(filepath.Dir(path))
	}
	switch {
	case !entry.OK():
		return verdictFromMissingFact(entry)
	case entry.Value.Exists && c.State == claim.Current && v.repo.IsUnavailable():
		return unknown(v.repo.UnavailableReason).WithResolvedID(path)
	case entry.Value.Exists && c.State == claim.Current:
		return holds("it exists, and is the checkout that claims are verified against").WithResolvedID(path)
	case entry.Value.Exists:
		return exists("it exists").WithResolvedID(path)
	case c.State != claim.Current:
		return unknown("it does not exist on this machine")
	case !parent.OK():
		return verdictFromMissingFact(parent)
	}
	// Every machine has a home directory and /tmp, so an existing parent proves nothing for a handoff that was fetched.
	if fromRemote := v.repo.IsHandoffFromRemote(); fromRemote.IsPending() {
		return pending
	} else if parent.Value.Exists && !fromRemote.Value {
		return differs(claim.WorktreeGone, "worktree", "worktree "+c.ID+" no longer exists"+worktreeGoneConsequence).WithBadge("gone")
	}
	detail := "worktree " + c.ID + " is on another machine" + worktreeGoneConsequence
	verdict := differs(claim.WorktreeGone, "worktree", detail).WithBadge("elsewhere")
	verdict.Drift.Ambiguity = claim.OnOtherMachine
	return verdict
}

func (v *Verifier) describeWorktree(c *claim.Verified, description *Description) {
	if !v.repo.Checkout.OK() || v.repo.IsUnavailable() || c.State != claim.Current && c.IsID() {
		return
	}
	if head := v.repo.Head().Value; head.Branch != "" && head.SHA != "" {
		description.addLine("on %s at %s", head.Branch, snippets.AbbreviateSHA(head.SHA))
	} else if head.SHA != "" {
		description.addLine("detached at %s", snippets.AbbreviateSHA(head.SHA))
	}
	status := v.repo.CompleteStatus()
	if changes := v.repo.ExcludeHandoffFiles(status.Value.Changes); len(changes) > 0 {
		description.addLine("changed: %s", snippets.FormatList(repo.ChangePaths(changes)))
	} else if status.OK() {
		description.addLine("no uncommitted changes")
	}
	if status.Value.Operation != "" {
		description.addLine("a %s is in progress", status.Value.Operation)
	}
}

func formatWorktreeRecheck(c *claim.Verified) string {
	switch {
	case c.IsStash():
		return "git stash list"
	case c.IsID():
		return "git worktree list"
	}
	return statusRecheckCommand
}
