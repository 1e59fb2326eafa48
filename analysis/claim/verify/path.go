package verify

import (
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/snippets"
)

// Path verifies that a file exists or does not, that it has uncommitted changes, and that a cited line or heading is still there.
var Path = &Handler{(*Verifier).verifyPath, (*Verifier).describePath, formatPathRecheck, linkResolvedID}

func (v *Verifier) verifyPath(c *claim.Claim) claim.Verdict {
	if c.IsOwnAnchor() {
		return v.verifyOwnAnchor(c)
	}
	found := v.locatePath(c)
	switch {
	case !found.OK():
		return verdictFromMissingFact(found)
	case found.Value.absolute == "":
		return v.verifyMissingPath(c, found.Value.candidates)
	}
	// A link does not abbreviate, so a file of that name in another directory may be its moved target.
	if len(found.Value.candidates) > 0 && (isLinkTarget(c) || strings.HasPrefix(c.ID, "./")) && c.State != claim.Gone && !c.RetiresID {
		if verdict, isDecided := v.verifyRemoval(c, found.Value.candidates); isDecided {
			return verdict
		}
	}
	return v.verifyExistingPath(c, &found.Value).WithResolvedID(found.Value.absolute)
}

func isLinkTarget(c *claim.Claim) bool {
	return c.Block.Tokenized().Tokens[c.FirstToken()].IsLinkTarget
}

func (v *Verifier) verifyExistingPath(c *claim.Claim, found *location) claim.Verdict {
	relative, isInside := v.repo.Rel(found.absolute)
	_, citesLine := c.Operand.(claim.LineReference)
	_, citesHeading := c.Operand.(claim.Anchor)
	switch {
	case found.isAmbiguous && (c.Operand != nil || slices.Contains([]claim.State{claim.Absent, claim.Gone, claim.Changed}, c.State)):
		return unknown("several files have that name")
	case c.State == claim.Absent:
		return differs(claim.PathExists, c.ID, c.ID+" is said not to exist yet, but it does").WithBadge("now exists")
	case c.State == claim.Gone:
		return v.verifyNotRemoved(c, found)
	case isInside && c.State == claim.Changed:
		return v.verifyChanged(c, relative)
	case found.isDangling && c.State == claim.RequiredReading:
		return differs(claim.PathMissing, c.ID, c.ID+" is a symbolic link whose target does not exist").WithBadge("missing")
	case found.isDangling:
		return unknown("it is a symbolic link whose target does not exist")
	case isInside && citesLine:
		return v.verifyLines(c, relative)
	case isInside && citesHeading:
		return v.verifyFileAnchor(c, relative)
	}
	return exists("it exists")
}

// verifyNotRemoved verifies a path that is said to be removed, and that exists.
func (v *Verifier) verifyNotRemoved(c *claim.Claim, found *location) claim.Verdict {
	relative, isInside := v.repo.Rel(found.absolute)
	if c.MayBeExternal || !isInside || relative == "" || v.repo.IsUnavailable() {
		return unknown("it exists here, but the text may describe another checkout or machine")
	}
	if ignored := v.repo.IsIgnored(relative); isTrueOrPending(ignored) {
		return unknownUnlessPending(ignored, "it exists, but git ignores it, so a program may have created it again")
	}
	verdict := differs(claim.PathExists, c.ID, c.ID+" is said to be removed, but it exists").WithBadge("exists")
	if len(found.candidates) > 0 {
		verdict.Detail += " at " + relative
		verdict.Drift.Ambiguity.AddIf(!strings.Contains(c.ID, "/"), claim.BareFileName)
	}
	return verdict
}

// verifyChanged verifies a file that is listed as having uncommitted changes.
func (v *Verifier) verifyChanged(c *claim.Claim, path string) claim.Verdict {
	if v.repo.IsUnavailable() {
		return unknown(v.repo.UnavailableReason)
	}
	status := v.repo.Status()
	if !status.OK() {
		return verdictFromMissingFact(status)
	}
	if change, ok := v.repo.FindChange(status.Value.Changes, path); ok {
		return holds("it is " + string(change.Kind))
	}
	committed, ignored, own := v.repo.HandoffCommitChanges(), v.repo.IsIgnored(path), v.repo.HandoffCommit().Value
	switch _, isCommitted := v.repo.FindChange(committed.Value, path); {
	case committed.IsPending() || ignored.IsPending():
		return pending
	case isCommitted || slices.Contains(v.repo.HandoffFiles(), path) || own.SHA != "" && len(own.Parents) == 0:
		return holds("it was committed together with this handoff")
	case ignored.Value:
		return unknown("git ignores it")
	case !committed.OK():
		return verdictFromMissingFact(committed)
	}
	verdict := differs(claim.TreeDiffers, causeTree, c.ID+" is listed as changed but has no uncommitted changes").WithBadge("unchanged")
	verdict.Drift.IsSecondary = true
	return verdict
}

func (v *Verifier) describePath(c *claim.Verified, description *Description) {
	relative, isInside := v.repo.Rel(c.ResolvedID)
	if !isInside || relative == "" {
		return
	}
	if relative != strings.TrimSuffix(c.ID, "/") {
		description.addLine("found at %s", relative)
	}
	if last := fact.Get(v.repo, fact.LastCommit{Root: v.repo.Root(), Path: relative}).Value; last.SHA != "" {
		description.addLine("last changed in %s", v.formatCommit(last))
	}
	if baseline := v.repo.Baseline(); baseline.OK() {
		changed := v.repo.FindChangedSince(baseline.Value, v.repo.WriteTime())
		if slices.ContainsFunc(changed.Value, func(path string) bool { return strings.HasPrefix(path+"/", relative+"/") }) {
			description.addLine("changed since the handoff was written")
		} else if changed.OK() {
			description.addLine("git shows no change since the handoff was written")
		}
	}
}

func formatPathRecheck(c *claim.Verified) string {
	if c.IsOwnAnchor() {
		return ""
	}
	if c.State == claim.Changed {
		return statusRecheckCommand
	}
	return snippets.QuoteShell("git", "log", "-3", "--stat", "--", c.ID)
}
