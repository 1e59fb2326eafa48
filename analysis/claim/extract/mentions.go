package extract

import (
	"cmp"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/fact"
)

// selectCurrent leaves one id of kind Current, because a handoff that covers several tasks labels each in the same way.
func selectCurrent(claims []claim.Claim, kind claim.Kind) {
	var current []*claim.Claim
	for i := range claims {
		if c := &claims[i]; c.State == claim.Current && c.Kind == kind && !c.InPastText && !c.InMeasuredBlock {
			current = append(current, c)
		}
	}
	if len(current) == 0 {
		return
	}
	best := slices.MinFunc(current, func(a, b *claim.Claim) int { return cmp.Compare(a.Rank, b.Rank) })
	demoted := slices.DeleteFunc(slices.Clone(current), func(c *claim.Claim) bool { return hasID(c, best.ID) })
	if best.Rank == claim.RankOutsideStatusSection && len(demoted) > 0 {
		demoted = current
	}
	for _, c := range demoted {
		c.State, c.Ambiguity, c.MayBeExternal = claim.Mentioned, c.Ambiguity|claim.CompetingClaims, c.MayBeExternal || kind == claim.Worktree
	}
}

// hasID reports whether c has id. Commit ids are equal if one is a prefix of the other.
func hasID(c *claim.Claim, id string) bool {
	length := min(len(c.ID), len(id))
	return c.ID == id || c.Kind == claim.Commit && c.ID[:length] == id[:length]
}

type mentionKey struct {
	kind claim.Kind
	id   string
}

func newMentionKey(c *claim.Claim) mentionKey {
	if c.Kind == claim.Commit {
		return mentionKey{claim.Commit, c.ID[:min(len(c.ID), fact.MinIDLength)]}
	}
	return mentionKey{c.Kind, c.ID}
}

// mention is what one claim says about an id that also applies to the other claims with that id.
type mention struct {
	repo                     *fact.Repo
	mayBeExternal, isRetired bool
	ambiguity                claim.Ambiguity
}

func newMention(c *claim.Claim) mention {
	isRetired := !c.InPastText && (c.State == claim.Gone || c.State == claim.Absent || c.RetiresID)
	ambiguity := c.Ambiguity & (claim.MayBeExternalID | claim.MayBeOtherID | claim.MentionsRevert)
	ambiguity.AddIf(c.LabeledAsOtherID, claim.MayBeExternalID)
	// Every repository has a default branch, so one mention of it says nothing about another.
	isExternal := c.MayBeExternal && (c.Kind != claim.Branch || !isDefaultBranchName(strings.TrimPrefix(c.ID, "origin/")))
	return mention{c.Repo, isExternal, isRetired, ambiguity}
}

func (m mention) merge(later mention) mention {
	return mention{
		cmp.Or(m.repo, later.repo), m.mayBeExternal || later.mayBeExternal, m.isRetired || later.isRetired,
		m.ambiguity | later.ambiguity,
	}
}

func (m mention) applyTo(c *claim.Claim) {
	c.Ambiguity |= m.ambiguity
	c.MayBeExternal = c.MayBeExternal || m.mayBeExternal
	if c.Repo == nil {
		c.Repo, c.RepoIsInferred = m.repo, m.repo != nil
	}
	if m.isRetired && (c.State == claim.Mentioned || c.State == claim.RequiredReading || c.State == claim.Edited || c.State == claim.Live) {
		c.State = claim.NotAsserted
	}
}

// mergeMentions applies each mention of an id to the others.
func mergeMentions(claims []claim.Claim) {
	mentions := map[mentionKey]mention{}
	for i := range claims {
		if own := newMention(&claims[i]); own != (mention{}) && claims[i].ID != "" {
			key := newMentionKey(&claims[i])
			mentions[key] = mentions[key].merge(own)
		}
	}
	for i := 0; i < len(claims) && len(mentions) > 0; i++ {
		c := &claims[i]
		if merged, ok := mentions[newMentionKey(c)]; ok && !c.InMeasuredBlock && (c.State != claim.Current || merged.repo != nil) {
			merged.applyTo(c)
		}
		// A plainly stated HEAD is this repository's commit, whatever its form.
		if c.State == claim.Current && !c.Ambiguity.HasAny(claim.UncertainContext) {
			c.Ambiguity &^= claim.MayBeExternalID
		}
	}
}
