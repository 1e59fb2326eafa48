package verify

import (
	"fmt"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/snippets"
)

// Commit verifies that a commit exists, is reachable, is HEAD or is pushed.
var Commit = &Handler{(*Verifier).verifyCommit, (*Verifier).describeCommit, formatCommitRecheck, linkForgePage("commit")}

// couldBeCommit reports whether c is labeled as a commit, or has no label and looks like one.
func couldBeCommit(c *claim.Claim) bool {
	return c.KindIsExplicit || !c.LabeledAsOtherID && claim.LooksLikeCommitID(c.ID)
}

// abbreviateLike shortens sha to the length of c's id.
func abbreviateLike(sha string, c *claim.Claim) string { return sha[:min(len(sha), len(c.ID))] }

func (v *Verifier) verifyCommit(c *claim.Claim) claim.Verdict {
	object := fact.PropagateFailure[fact.ObjectInfo](v.repo.Checkout)
	switch {
	case c.State.IsCI():
		return v.verifyChecks(c)
	case object.OK() && c.State.IsPush():
		return v.verifyPushState(c)
	case object.OK():
		object = v.repo.Object(c.ID)
	}
	switch commit := object.Value.Commit; {
	case object.State == fact.Unknown && couldBeCommit(c):
		return verdictFromMissingFact(object).WithResolvedID(c.ID)
	case !object.OK():
		return verdictFromMissingFact(object)
	case object.Value.Type == fact.AmbiguousObject:
		return unknown("more than one object starts with " + c.ID).WithResolvedID(c.ID)
	case object.Value.Type == fact.OtherObject:
		return notAClaim
	case object.Value.Type == fact.NoObject && !c.IsID():
		return notAClaim
	case object.Value.Type == fact.NoObject:
		return v.verifyMissingCommit(withoutRelation(c))
	default:
		return v.verifyCommitState(c, &commit).WithResolvedID(commit.SHA)
	}
}

func (v *Verifier) verifyCommitState(c *claim.Claim, commit *fact.Commit) claim.Verdict {
	if c.State != claim.Current && !c.State.IsRelation() || c.InPastText {
		return v.verifyReachable(withoutRelation(c), commit.SHA)
	}
	if c.MayBeExternal {
		return unknown(otherRepositoryReason)
	}
	if c.State == claim.Current {
		return v.verifyHead(c, commit)
	}
	return v.verifyCommitRelation(c, commit)
}

func (v *Verifier) formatCommit(commit fact.Commit) string {
	age := snippets.FormatAge(commit.CommittedAt, v.repo.Now)
	return fmt.Sprintf("%s “%s”, by %s %s", snippets.AbbreviateSHA(commit.SHA), commit.Subject, commit.Author, age)
}

// formatRemovalCommit returns the phrase that follows a verb such as "deleted" or "renamed".
func (v *Verifier) formatRemovalCommit(commit fact.Commit) string {
	return "in " + snippets.AbbreviateSHA(commit.SHA) + " " + snippets.FormatAge(commit.CommittedAt, v.repo.Now)
}

func (v *Verifier) describeCommit(c *claim.Verified, description *Description) {
	if !v.repo.Checkout.OK() {
		return
	}
	commit := v.repo.Object(c.ID).Value.Commit
	if commit.SHA == "" {
		return
	}
	description.addLine("%s", v.formatCommit(commit))
	if size := fact.Get(v.repo, fact.CommitSize{Root: v.repo.Root(), SHA: commit.SHA}); size.OK() {
		description.addLine("%s, +%d −%d", snippets.FormatCount(size.Value.FileCount, "file"), size.Value.AddedLines, size.Value.RemovedLines)
	}
	var attributes []string
	addAttribute := func(condition fact.Fact[bool], ifTrue, ifFalse string) {
		if condition.OK() {
			attributes = append(attributes, map[bool]string{true: ifTrue, false: ifFalse}[condition.Value])
		}
	}
	refs, head := v.repo.Refs().Value, v.repo.Head().Value
	if len(refs.Remotes) > 0 {
		addAttribute(v.repo.IsReachable(commit.SHA, fact.RemoteRefs), "pushed", "local only")
	}
	if refs.DefaultBranch != "" {
		addAttribute(v.repo.IsReachable(commit.SHA, fact.DefaultRefs), "in "+refs.DefaultBranch, "not in "+refs.DefaultBranch)
	}
	if head.SHA == commit.SHA {
		attributes = append(attributes, "checked out")
	} else if head.SHA != "" {
		since := v.repo.Range(commit.SHA, head.SHA)
		addAttribute(fact.Derive(since.Value.Behind == 0, since), snippets.FormatCount(since.Value.Ahead, "commit")+" since",
			"not in the checked-out history")
	}
	if len(attributes) > 0 {
		description.addLine("%s", strings.Join(attributes, "; "))
	}
}

func formatCommitRecheck(c *claim.Verified) string {
	switch {
	case c.State.IsCI():
		return ciRecheckCommand
	case c.State == claim.Current:
		return "git log --oneline " + c.ID + "^..HEAD"
	}
	return "git show --stat " + c.ID
}
