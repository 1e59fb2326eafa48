package verify

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/snippets"
)

// verifyStash verifies that the index in c still selects the entry that it selected when the line was written.
func (v *Verifier) verifyStash(c *claim.Claim) claim.Verdict {
	stashes := fact.Get(v.repo, fact.Stashes{Root: v.repo.Root()})
	if !stashes.OK() {
		return verdictFromMissingFact(stashes)
	}
	entries := stashes.Value
	index := v.findStashIndex(c, entries)
	switch {
	case !index.OK():
		return verdictFromMissingFact(index)
	case index.Value == c.Number && c.Number < len(entries):
		return exists(fmt.Sprintf("it is %q", entries[c.Number].Subject)).WithResolvedID(entries[c.Number].SHA)
	case v.repo.IsUnavailable():
		return unknown(v.repo.UnavailableReason)
	case c.State == claim.NotAsserted || c.MayBeExternal:
		return unknown("there is no such stash now, or the index selects another entry")
	case index.Value < len(entries):
		return reportStashMove(c, index.Value, entries[index.Value])
	case c.Number < len(entries):
		detail := fmt.Sprintf("the entry that was %s no longer exists; that index now selects %q", c.ID, entries[c.Number].Subject)
		return differs(claim.TreeDiffers, c.ID, detail).WithBadge("gone")
	}
	return differs(claim.TreeDiffers, "stash", c.ID+" no longer exists").WithBadge("gone")
}

// findStashIndex returns the current index of the entry that c means. It is out of range if that entry is gone.
func (v *Verifier) findStashIndex(c *claim.Claim, entries []fact.Commit) fact.Fact[int] {
	if index, isIdentified := identifyStash(c, entries); isIdentified {
		return fact.Of(index)
	}
	if c.Number >= len(entries) {
		return fact.Of(c.Number)
	}
	baseline, saved := v.repo.FindLineBaseline(c), v.repo.HandoffModTime()
	if inputs := fact.Combine(baseline.Meta(), saved.Meta()); !inputs.OK() {
		return fact.PropagateFailure[int](inputs)
	}
	newerCount := v.countStashesAfter(entries, baseline.Value.Time)
	index := c.Number + newerCount
	// The line may have been edited after the stated time, so it can mean the current entry unless that is implausible.
	if newerCount > 0 && saved.Value.After(entries[0].CommittedAt) && (c.Number >= newerCount || index >= len(entries)) {
		return fact.Unavailable[int]("a stash was added between the handoff's date and its last edit, so the index may select another entry")
	}
	return fact.Of(index)
}

func (v *Verifier) countStashesAfter(entries []fact.Commit, written time.Time) (count int) {
	for _, entry := range entries {
		if entry.CommittedAt.After(written) && !v.repo.IsDuringWriting(entry.CommittedAt, written) {
			count++
		}
	}
	return count
}

// identifyStash finds the one entry whose commit id or message the text gives after c. The index is len(entries) if it is gone.
func identifyStash(c *claim.Claim, entries []fact.Commit) (index int, isIdentified bool) {
	const minMessageLength, maxMessageLength = 8, 200
	stash := claim.OperandOf[claim.StashEntry](c)
	if stash.SHA != "" {
		index = slices.IndexFunc(entries, func(entry fact.Commit) bool { return strings.HasPrefix(entry.SHA, stash.SHA) })
		if index < 0 {
			index = len(entries)
		}
		return index, true
	}
	description, matchCount := keepAlphanumeric(stash.Description), 0
	for i, entry := range entries {
		// A subject is "On BRANCH: MESSAGE", which a measured block quotes in full.
		message := entry.Subject
		if _, after, hasBranch := strings.Cut(message, ": "); hasBranch && !c.InMeasuredBlock {
			message = after
		}
		message = keepAlphanumeric(message)
		message = message[:min(len(message), maxMessageLength)]
		if (len(message) >= minMessageLength || c.InMeasuredBlock) && strings.Contains(description, message) {
			index, matchCount = i, matchCount+1
		}
	}
	if matchCount == 0 && c.InMeasuredBlock && description != "" {
		return len(entries), true
	}
	return index, matchCount == 1
}

// keepAlphanumeric removes the characters that markdown escaping can change.
func keepAlphanumeric(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), "")
}

// reportStashMove offers the new index. It adds the entry's commit id, because the handoff's date cannot identify a corrected index.
func reportStashMove(c *claim.Claim, index int, entry fact.Commit) claim.Verdict {
	name := fmt.Sprintf("stash@{%d}", index)
	verdict := differs(claim.TreeDiffers, c.ID, fmt.Sprintf("the entry that was %s, %q, is now %s", c.ID, entry.Subject, name)).
		WithBadge("now "+name).WithResolvedID(entry.SHA).WithCorrection(c.Span, name)
	code, inCodeSpan := c.Block.Tokenized().CodeSpanAt(c.FirstToken())
	if claim.OperandOf[claim.StashEntry](c).SHA != "" || c.InMeasuredBlock || c.InCode && !inCodeSpan {
		return verdict
	}
	correction, suffix := verdict.Drift.Correction, " (stash `"+snippets.AbbreviateSHA(entry.SHA)+"`)"
	if inCodeSpan {
		correction.Edits = append(correction.Edits, document.Edit{Span: document.EmptySpan(c.Block.Start + code.OuterSpan.End), Text: suffix})
	} else {
		correction.Edits[0].Text += suffix
	}
	return verdict
}
