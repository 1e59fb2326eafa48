package verify

import (
	"path/filepath"
	"strings"

	"golang.org/x/text/unicode/norm"

	"handoff/analysis/claim"
	"handoff/analysis/pathutil"
	"handoff/analysis/repo"
)

const (
	absentReason        = "it does not exist here, and is not known to have existed when the line was written"
	notOnMachineReason  = "it does not exist on this machine"
	otherCheckoutReason = "it does not exist in this checkout, which is not the one that the handoff describes"
	plannedReason       = "it does not exist; described as planned, removed or an example"
)

// verifyMissingPath verifies a path that does not exist. candidates are the paths in the checkout that it could mean.
func (v *Verifier) verifyMissingPath(c *claim.Claim, candidates []string) claim.Verdict {
	mayBeOtherID := !c.KindIsExplicit && !pathutil.HasKnownExtension(c.ID)
	switch {
	case c.State == claim.Absent, c.State == claim.Gone && len(candidates) > 0 && !c.MayBeExternal:
		return holds("it does not exist")
	case mayBeOtherID && (!c.InCode || c.RetiresID):
		return v.verifyAsBranch(c)
	case mayBeOtherID && c.ID[0] == '/':
		// This is an HTTP route, which can outlive the directory of the same name.
		return notAClaim
	case c.State == claim.Changed && len(candidates) > 0:
		// A deletion is a change too.
		verdict := v.verifyChanged(c, candidates[0])
		if verdict.Result != claim.Differs || c.InMeasuredBlock || c.Ambiguity.HasAny(claim.MentionsRemoval) {
			return verdict
		}
	case c.RetiresID, c.State == claim.Gone, c.InMeasuredBlock:
		return unknown(plannedReason)
	case c.MayBeExternal:
		return unknown("it does not exist here; " + otherRepositoryReason)
	}
	if verdict, isDecided := v.verifyRemoval(c, candidates); isDecided {
		return verdict
	}
	return v.verifyAbsentPath(c, candidates)
}

// verifyAbsentPath verifies a path that exists neither now nor at its baseline. Such a path is often planned, generated or elsewhere.
func (v *Verifier) verifyAbsentPath(c *claim.Claim, candidates []string) claim.Verdict {
	switch {
	case !c.KindIsExplicit && (!c.InCode || !pathutil.HasKnownExtension(c.ID) || len(candidates) == 0):
		return v.verifyAsBranch(c)
	case c.State == claim.NotAsserted:
		return unknown(plannedReason)
	case len(candidates) == 0 && c.State == claim.RequiredReading:
		return v.verifyRequiredExternalPath(c)
	case len(candidates) == 0:
		return unknown(notOnMachineReason)
	}
	isRequired := c.State != claim.Mentioned
	for _, name := range candidates {
		similar := v.findSimilarPath(name, isRequired || c.KindIsExplicit)
		if similar.IsPending() {
			return pending
		}
		// A bare name that differs in case is as often a product's name, or another directory's file.
		if similar.Value != "" && (c.KindIsExplicit || !strings.EqualFold(name, similar.Value)) {
			verdict := differs(claim.PathMissing, c.ID, c.ID+" does not exist; did you mean "+similar.Value+"?").WithBadge("missing")
			if norm.NFC.String(name) == norm.NFC.String(similar.Value) {
				verdict.Detail += " The two differ in Unicode normalization"
			}
			return v.excludeExpectedAbsence(name, withPathCorrection(verdict, c, name, similar.Value))
		}
	}
	if isRequired {
		return v.verifyRequiredPath(c, candidates[0])
	}
	return unknown(absentReason)
}

// verifyAsBranch verifies a token of uncertain kind that is not a path, but may be a branch.
func (v *Verifier) verifyAsBranch(c *claim.Claim) claim.Verdict {
	if !v.repo.Checkout.OK() || pathutil.HasKnownExtension(c.ID) {
		return notAClaim
	}
	refs := v.repo.Refs()
	if ref, _ := repo.FindRef(&refs.Value, c.ID); ref != "" {
		return claim.Verdict{Result: claim.Exists, Detail: "it exists", ResolvedID: ref, ActualKind: claim.Branch}
	} else if refs.IsPending() {
		return pending
	}
	return notAClaim
}

const fetchedHandoffReason = "it does not exist here, and the handoff may come from another machine"

func reportRequiredPath(c *claim.Claim, mismatch claim.Mismatch) claim.Verdict {
	reason := "the reader is told to open it"
	if c.State != claim.RequiredReading {
		reason = "the text says that it was changed"
	}
	return differs(mismatch, c.ID, c.ID+" does not exist, though "+reason).WithBadge("missing")
}

// verifyRequiredExternalPath verifies a missing path outside the checkout that the reader is told to open.
func (v *Verifier) verifyRequiredExternalPath(c *claim.Claim) claim.Verdict {
	if fromRemote := v.repo.IsHandoffFromRemote(); isTrueOrPending(fromRemote) {
		return unknownUnlessPending(fromRemote, fetchedHandoffReason)
	}
	local := v.repo.ExpandLocal(c.ID)
	if local == "" || v.repo.IsUnavailable() {
		return unknown(notOnMachineReason)
	}
	if parent := v.repo.Stat(filepath.Dir(local)); !parent.Value.Exists {
		return unknownUnlessPending(parent, "its directory does not exist on this machine")
	}
	return reportRequiredPath(c, claim.PathMissing)
}

// verifyRequiredPath verifies a path in the checkout that the reader is told to open, or that is said to be changed.
func (v *Verifier) verifyRequiredPath(c *claim.Claim, path string) claim.Verdict {
	// In a directory that the repository lacks, it may be a file on the author's own machine.
	if first, _, _ := strings.Cut(strings.TrimPrefix(c.ID, "./"), "/"); first != ".." {
		if files := v.repo.TrackedFiles(); files.OK() && len(files.Value.FindBySuffix(first)) == 0 {
			if fromRemote := v.repo.IsHandoffFromRemote(); isTrueOrPending(fromRemote) {
				return unknownUnlessPending(fromRemote, fetchedHandoffReason)
			}
		}
	}
	verdict, parent := reportRequiredPath(c, claim.RequiredPathMissing), v.repo.Stat(filepath.Dir(v.repo.Abs(path)))
	if parent.IsPending() {
		return pending
	}
	verdict.Drift.Ambiguity.AddIf(!parent.Value.Exists, claim.ParentDirectoryMissing)
	return v.excludeExpectedAbsence(path, verdict)
}

// excludeExpectedAbsence returns verdict, unless this checkout is not expected to have path.
func (v *Verifier) excludeExpectedAbsence(path string, verdict claim.Verdict) claim.Verdict {
	switch ignored, status := v.repo.IsIgnored(path), v.repo.BranchStatus(); {
	case !ignored.OK():
		return verdictFromMissingFact(ignored)
	case ignored.Value:
		return unknown("it does not exist here, and git ignores it")
	case status.IsPending:
		return pending
	case status.IsSwitched || v.repo.IsUnavailable():
		return unknown(otherCheckoutReason)
	}
	return verdict
}
