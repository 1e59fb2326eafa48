package verify

import (
	"fmt"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/snippets"
)

// Evidence compares the working tree with the content that a test result tested. File times never make a result hold.
var Evidence = &Handler{requireCheckout((*Verifier).verifyEvidence), noDescription, formatEvidenceRecheck, noLink}

const (
	contentUnchangedDetail = "no file has changed since this was checked"
	rerunAdvice            = "; repeat it with `handoff run`"
)

func (v *Verifier) verifyEvidence(c *claim.Claim) claim.Verdict {
	tested := claim.OperandOf[claim.TestedContent](c)
	switch {
	case c.MayBeExternal:
		return unknown(otherRepositoryReason)
	case v.repo.IsUnavailable():
		return unknown(v.repo.UnavailableReason)
	case tested.UnprovableReason != "":
		return unknown(tested.UnprovableReason + rerunAdvice)
	case tested.Digests == "" && tested.TreeState == claim.Dirty:
		return unknown("it tested uncommitted changes and has no content digest" + rerunAdvice)
	}
	revision := v.repo.Baseline()
	if c.ID != "" {
		object := v.repo.Object(c.ID)
		if object.Value.Commit.SHA == "" {
			return unknownUnlessPending(object, "its revision is not in this clone")
		}
		revision = fact.Of(object.Value.Commit.SHA)
	}
	switch {
	case !revision.OK():
		return verdictFromMissingFact(revision)
	case tested.Digests == "" && tested.TreeState != claim.Clean:
		return v.verifyUndeclaredContent(c, revision.Value).WithResolvedID(revision.Value)
	}
	changes := v.diffContent(revision.Value)
	if !changes.OK() {
		return verdictFromMissingFact(changes)
	}
	return v.verifyDigests(tested.Digests, revision.Value, changes.Value).WithResolvedID(revision.Value)
}

// verifyDigests compares changes since the commit sha with the tested digests. With no digest, the tested tree was clean.
func (v *Verifier) verifyDigests(digests, sha string, changes []fact.FileState) claim.Verdict {
	current := fact.NewDigest(changes)
	for text := range strings.FieldsSeq(digests) {
		if tested, _ := fact.ParseDigest(text); tested.EqualExcept(current, v.repo.HandoffFiles()) {
			return holds(contentUnchangedDetail)
		}
	}
	switch first, _, _ := strings.Cut(digests, " "); {
	case first == "" && len(changes) == 0:
		return holds(contentUnchangedDetail)
	case first == "" || first == (fact.Digest{}).String():
		return reportChangedFiles(sha, changes)
	case len(changes) == 0:
		return reportOutdated(sha, "the uncommitted changes tested at "+snippets.AbbreviateSHA(sha)+" are no longer in the working tree")
	}
	return reportOutdated(sha, fmt.Sprintf("%s changed since %s, and the changes differ from those that were tested: %s",
		snippets.FormatCount(len(changes), "file"), snippets.AbbreviateSHA(sha), formatPaths(changes)))
}

// verifyUndeclaredContent verifies a result that has no digest and states neither clean nor dirty.
// It holds only if it names its revision, the working tree equals that revision, and the handoff lists no uncommitted file.
func (v *Verifier) verifyUndeclaredContent(c *claim.Claim, sha string) claim.Verdict {
	written := v.repo.FindChangedSince(sha, v.repo.ClaimWriteTime(c.When))
	unproven := unknown("it does not identify the content that was tested" + rerunAdvice)
	changes := fact.Of([]fact.FileState(nil))
	if c.ID != "" {
		changes = v.diffContent(sha)
	} else {
		// A result with no revision can never hold, so the working tree need not be scanned.
		for _, path := range written.Value {
			changes.Value = append(changes.Value, fact.FileState{Path: path})
		}
		changes = fact.ExcludeHandoffs(v.repo, v.repo.Root(), sha, changes.Value)
	}
	if inputs := fact.Combine(written.Meta(), changes.Meta()); !inputs.OK() {
		return verdictFromMissingFact(inputs)
	}
	// A file that was already changed when the result was written may be part of the tested content.
	later := slices.DeleteFunc(slices.Clone(changes.Value), func(file fact.FileState) bool {
		_, isWritten := slices.BinarySearch(written.Value, file.Path)
		return !isWritten || v.repo.IsListedAsUncommitted(file.Path)
	})
	isOtherFile := func(path string) bool { return !slices.Contains(v.repo.HandoffFiles(), path) }
	switch {
	case len(later) > 0:
		return reportChangedFiles(sha, later)
	case c.ID == "" || len(changes.Value) > 0 || slices.ContainsFunc(v.repo.Handoff.UncommittedPaths, isOtherFile):
		return unproven
	}
	return holds(contentUnchangedDetail)
}

// diffContent returns the files that differ from the commit sha, without this handoff's files and other handoffs.
func (v *Verifier) diffContent(sha string) fact.Fact[[]fact.FileState] {
	diff := fact.Get(v.repo, fact.ContentDiff{Root: v.repo.Root(), SHA: sha})
	if !diff.OK() {
		return fact.PropagateFailure[[]fact.FileState](diff)
	}
	ownPaths := v.repo.HandoffFiles()
	files := slices.DeleteFunc(slices.Clone(diff.Value.Files), func(file fact.FileState) bool { return slices.Contains(ownPaths, file.Path) })
	return fact.ExcludeHandoffs(v.repo, v.repo.Root(), sha, files)
}

func formatPaths(files []fact.FileState) string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	return snippets.FormatList(paths)
}

func reportChangedFiles(sha string, files []fact.FileState) claim.Verdict {
	return reportOutdated(sha, fmt.Sprintf("%s changed since this was checked at %s: %s",
		snippets.FormatCount(len(files), "file"), snippets.AbbreviateSHA(sha), formatPaths(files)))
}

func reportOutdated(sha, detail string) claim.Verdict {
	return differs(claim.EvidenceOutdated, "checked at "+sha, detail).WithBadge("outdated")
}

func formatEvidenceRecheck(c *claim.Verified) string {
	if c.ResolvedID == "" {
		return ""
	}
	return "git diff --stat " + snippets.AbbreviateSHA(c.ResolvedID)
}
