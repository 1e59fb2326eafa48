package repo

import (
	"slices"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/timestamp"
)

// WriteTime returns the latest time at which the handoff can have been written.
func (r *Context) WriteTime() fact.Fact[time.Time] { return r.ClaimWriteTime(timestamp.Partial{}) }

// ClaimWriteTime is WriteTime for a claim whose own block states claimTime, which may be empty.
func (r *Context) ClaimWriteTime(claimTime timestamp.Partial) fact.Fact[time.Time] {
	saved, stated := r.HandoffModTime(), r.selectStatedTime(claimTime)
	if stated.HasDate {
		earliest, latest := stated.Range(r.Now.Location())
		// Within the stated minute or day, the modification time is more precise.
		if saved.OK() && !r.Handoff.Stated.IsRefreshed && saved.Value.After(earliest) && saved.Value.Before(latest) {
			return saved
		}
		return fact.Derive(latest, saved)
	}
	if !r.Checkout.OK() {
		return saved
	}
	commit := r.HandoffCommit()
	if commit.Value.SHA == "" {
		return fact.Derive(saved.Value, fact.Combine(saved.Meta(), commit.Meta()))
	}
	// git checkout sets the modification time, so it counts only if the file has changed since its commit.
	if modified := r.IsHandoffModified(); modified.Value || !modified.OK() {
		return fact.Derive(saved.Value, fact.Combine(saved.Meta(), modified.Meta()))
	}
	return fact.Of(commit.Value.CommittedAt.Add(time.Second))
}

// selectStatedTime returns claimTime with the handoff's date, or the handoff's time if that leaves it without a date.
func (r *Context) selectStatedTime(claimTime timestamp.Partial) timestamp.Partial {
	if stated := claimTime.WithDateOf(r.Handoff.Stated.Written); stated.HasDate {
		return stated
	}
	return r.Handoff.Stated.Written
}

// UnknownZoneReason explains a result that depends on the offset of an unknown time zone.
const UnknownZoneReason = "the stated time zone is ambiguous or not known; write its offset, such as +08:00"

// EarliestTimeInUnknownZone is the lower bound for ClaimWriteTime if the stated time has an unknown zone, and otherwise zero.
func (r *Context) EarliestTimeInUnknownZone(claimTime timestamp.Partial) (earliest time.Time) {
	if stated := r.selectStatedTime(claimTime); stated.HasUnknownZone(r.Now.Location()) {
		earliest, _ = stated.Range(r.Now.Location())
	}
	return earliest
}

// IsDuringWriting reports whether event, which is after the stated time, may still precede the text.
// Authors state the time first, and then write for a while.
func (r *Context) IsDuringWriting(event, stated time.Time) bool {
	const maxWritingDuration = 30 * time.Minute
	return !r.Handoff.Stated.IsRefreshed && event.Before(r.HandoffModTime().Value) && event.Sub(stated) < maxWritingDuration
}

// Baseline returns the commit whose files the handoff describes: the handoff's own commit if that directly
// follows the stated HEAD or none is stated, else the stated HEAD, else the commit that was checked out when it was written.
func (r *Context) Baseline() fact.Fact[string] { return r.baseline.get(r, r.findBaseline) }

func (r *Context) findBaseline() fact.Fact[string] {
	if !r.Checkout.OK() {
		return fact.PropagateFailure[string](r.Checkout)
	}
	own, stated := r.HandoffCommit(), fact.Of(fact.ObjectInfo{})
	if r.Handoff.Stated.Head != "" {
		stated = r.Object(r.Handoff.Stated.Head)
	}
	switch sha := stated.Value.Commit.SHA; {
	case own.IsPending() || stated.IsPending():
		return fact.Fact[string]{}
	case sha != "" && slices.Contains(own.Value.Parents, sha):
		return fact.Of(own.Value.SHA)
	case sha != "":
		return fact.Of(sha)
	}
	head, written := r.Head(), r.WriteTime()
	if own.Value.SHA != "" {
		if modified := r.IsHandoffModified(); !modified.OK() {
			return fact.PropagateFailure[string](modified)
		} else if !modified.Value {
			return fact.Of(own.Value.SHA)
		}
	}
	if inputs := fact.Combine(head.Meta(), written.Meta()); !inputs.OK() {
		return fact.PropagateFailure[string](inputs)
	}
	if head.Value.SHA == "" {
		return fact.Unavailable[string]("the repository has no commit yet")
	}
	baseline, earliest := r.findHeadAt(head.Value.SHA, written.Value), r.EarliestTimeInUnknownZone(timestamp.Partial{})
	if baseline.OK() && !earliest.IsZero() && r.findHeadAt(head.Value.SHA, earliest).Value != baseline.Value {
		return fact.Unavailable[string](UnknownZoneReason)
	}
	return baseline
}

// findHeadAt returns what was checked out at instant: from the reflog if that reaches back so far, or else from the commit times of head.
func (r *Context) findHeadAt(head string, instant time.Time) fact.Fact[string] {
	reflog, recent := fact.Get(r, fact.HeadReflog{Root: r.Root()}), r.Range("", head)
	if reflog.IsPending() {
		return fact.Fact[string]{}
	}
	for _, entry := range reflog.Value {
		if !entry.Time.After(instant) {
			return fact.Of(entry.SHA)
		}
	}
	if !recent.OK() {
		return fact.PropagateFailure[string](recent)
	}
	for _, commit := range recent.Value.Commits {
		if !commit.CommittedAt.After(instant) {
			return fact.Of(commit.SHA)
		}
	}
	return fact.Unavailable[string]("the handoff does not say which commit it describes")
}
