package verify

import (
	"slices"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
)

// peerGroup is a set of commit ids that a handoff writes in the same way. The zero value is all of them.
type peerGroup struct {
	length int
	// isExternal selects the ids whose wording suggests another repository.
	isExternal bool
}

// peerCount counts the distinct ids of a peerGroup that are and are not commits of this clone.
type peerCount struct{ resolved, missing int }

func hasExternalWording(c *claim.Claim) bool {
	return c.MayBeExternal || c.Ambiguity.HasAny(claim.MayBeExternalID)
}

func isMissingCommit(c claim.Verified) bool {
	return c.Drift != nil && (c.Drift.Mismatch == claim.CommitMissing || c.Drift.Mismatch == claim.CommitMistyped)
}

func isUnknownCommit(c claim.Verified) bool {
	return c.Kind == claim.Commit && c.Result == claim.Unknown
}

// relateMissingCommits uses the handoff's other commit ids as evidence about those that this clone lacks.
func (v *Verifier) relateMissingCommits(verified []claim.Verified) {
	isCandidate := func(c claim.Verified) bool { return isMissingCommit(c) || isUnknownCommit(c) }
	if !v.repo.Checkout.OK() || !slices.ContainsFunc(verified, isCandidate) {
		return
	}
	counts := v.countPeers(verified)
	for i, c := range verified {
		if !isCandidate(c) || c.Repo != nil || !v.isAbsent(c.Claim) {
			continue
		}
		revised := *c.Claim
		if c.InPastText && v.isNewInPastText(c.Claim, counts[peerGroup{}]) {
			revised.InPastText = false
		}
		if peersRefuteAmbiguity(c.Claim, counts) {
			revised.MayBeExternal, revised.Ambiguity = false, c.Ambiguity&^(claim.MayBeExternalID|claim.MayBeOtherID)
		}
		if !revised.InPastText && revised != *c.Claim {
			verified[i] = claim.Verified{Claim: &revised, Verdict: v.verifyClaim(&revised)}
		}
	}
	if !v.contractIsExplicit {
		v.groupMissingCommits(verified, counts[peerGroup{}])
	}
}

func (v *Verifier) isAbsent(c *claim.Claim) bool {
	object := v.repo.Object(c.ID)
	return object.OK() && object.Value.Type == fact.NoObject
}

// isNewInPastText reports whether the missing id of c is being written now, so that age cannot explain its absence.
// If half of all ids are missing, the text was more likely copied from before a rewrite.
func (v *Verifier) isNewInPastText(c *claim.Claim, all peerCount) bool {
	if all.resolved <= all.missing || c.Block.Tokenized().Tokens[c.FirstToken()].IsStruck {
		return false
	}
	if committed := v.repo.IsTextCommitted(c.Text); committed.Value || !committed.OK() {
		return false
	}
	baseline := v.repo.FindLineBaseline(c)
	return baseline.OK() && baseline.Value.Source == repo.WorkingTree
}

func (v *Verifier) countPeers(verified []claim.Verified) map[peerGroup]peerCount {
	type member struct {
		group peerGroup
		id    string
	}
	counts, seen := map[peerGroup]peerCount{}, map[member]bool{}
	for _, c := range verified {
		if c.Kind != claim.Commit || c.Repo != nil || !fact.IsObjectID(c.ID) {
			continue
		}
		groups := []peerGroup{{}, {length: len(c.ID)}}
		if hasExternalWording(c.Claim) {
			groups = append(groups, peerGroup{isExternal: true})
		}
		object := v.repo.Object(c.ID)
		for _, group := range groups {
			key, count := member{group, c.ID[:fact.MinIDLength]}, counts[group]
			switch {
			case seen[key] || !object.OK():
			case object.Value.Type == fact.CommitObject:
				count.resolved++
			case c.State != claim.NotAsserted:
				count.missing++
			}
			seen[key], counts[group] = true, count
		}
	}
	return counts
}

// peersRefuteAmbiguity reports whether the ids that are written like the missing id of c show that it is meant as a commit of this clone.
func peersRefuteAmbiguity(c *claim.Claim, counts map[peerGroup]peerCount) bool {
	if hasExternalWording(c) {
		// One resolved id proves nothing: "pinned to A in B" has a commit of each repository.
		const minResolvedPeers = 3
		peers := counts[peerGroup{isExternal: true}]
		return peers.resolved >= minResolvedPeers && peers.missing == 1
	}
	peers := counts[peerGroup{length: len(c.ID)}]
	return c.Ambiguity.HasAny(claim.MayBeOtherID) && peers.resolved >= max(peers.missing, 1)
}

// groupMissingCommits considers together the missing commits that resemble no real one. Several usually have one cause, such as a
// rewrite. They may be another repository's if the text cites that repository's commits and most of its ids are missing here.
func (v *Verifier) groupMissingCommits(verified []claim.Verified, all peerCount) {
	const minGroupSize = 3
	var missing []*claim.Verified
	causes, citesOtherRepo := map[string]bool{}, false
	for i := range verified {
		c := &verified[i]
		citesOtherRepo = citesOtherRepo || isUnknownCommit(*c) && c.MayBeExternal && fact.IsObjectID(c.ID) && v.isAbsent(c.Claim)
		if c.Drift != nil && c.Drift.Mismatch == claim.CommitMissing && c.State != claim.Current && !c.InMeasuredBlock {
			missing, causes[c.Drift.Cause] = append(missing, c), true
		}
	}
	for _, c := range missing {
		// The VerdictCache shares the original.
		c.Drift = new(*c.Drift)
		if citesOtherRepo && all.resolved < all.missing {
			c.Drift.Ambiguity |= claim.MayBeExternalID
			c.Detail += "; " + otherRepositoryReason
		}
		if len(causes) >= minGroupSize {
			c.Drift.Cause = "missing commits"
		}
	}
}
