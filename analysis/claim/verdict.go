package claim

import (
	"time"

	"handoff/analysis/document"
)

// Result is the outcome of verifying a claim.
type Result uint8

// The results. Holds is for an asserted state that was measured, and Exists for a real id of which nothing else was checked.
// NotAClaim is for a token of uncertain kind that did not resolve.
const (
	Pending Result = iota
	Holds
	Exists
	Differs
	Unknown
	NotAClaim
)

func (r Result) String() string {
	return [...]string{"unknown", "holds", "exists", "differs", "unknown", "unknown"}[r]
}

// IsConfirmed reports whether r is Holds or Exists.
func (r Result) IsConfirmed() bool { return r == Holds || r == Exists }

// Mismatch is a way in which a claim differs from the facts. Each is reported by one rule.
type Mismatch uint8

// The mismatches.
const (
	CommitMissing Mismatch = iota
	// CommitMistyped is a missing commit whose prefix or subject matches a real one.
	CommitMistyped
	CommitRewritten
	CommitUnreachable
	CommitReverted
	HeadMoved
	BranchDiffers
	BranchGone
	// RemoteBranchMissing is a remote-tracking branch with no sign that it ever existed.
	RemoteBranchMissing
	// BranchMerged is a branch or commit whose merge state is the opposite of the stated one.
	BranchMerged
	WorkLanded
	PushStateDiffers
	TreeDiffers
	WorktreeGone
	PullStateDiffers
	CIStateDiffers
	ProcessGone
	PathMissing
	// RequiredPathMissing is a path in the checkout that the text requires to exist, and that did not exist at the baseline either.
	RequiredPathMissing
	PathExists
	AnchorMissing
	LineMoved
	// LineMissing is a line past the end of its file, both at the baseline and now.
	LineMissing
	TargetMissing
	SymbolMissing
	EvidenceOutdated
	MismatchCount
)

// Verdict is the result that hovers, diagnostics, hints and the command line all show.
type Verdict struct {
	Result Result
	// Detail is one line of plain text, not yet redacted or escaped.
	Detail string
	// Badge replaces the tick or cross of an inlay hint, if it is set.
	Badge string
	// MeasuredAt is the measurement time of the oldest fact that the verdict depends on.
	MeasuredAt time.Time
	// Drift is set when Result is Differs.
	Drift *Drift
	// ResolvedID is the id in full: a commit's SHA, a ref, a URL or a path on this machine.
	ResolvedID string
	// CurrentLine is where a cited line is now.
	CurrentLine int
	// ActualKind is set if the facts show that the claim has another kind than the text suggests.
	ActualKind Kind
}

// Drift describes a mismatch.
type Drift struct {
	Mismatch Mismatch
	// Ambiguity holds the reasons that the verifier found, in addition to the claim's own.
	Ambiguity Ambiguity
	// Cause is equal for the claims that differ for one reason, which are reported together.
	Cause string
	// IsSecondary is true for a consequence of Cause, which represents its group only if no other claim does.
	IsSecondary bool
	// HeldAtBaseline is true if the claim is known to have been true when its line was written.
	HeldAtBaseline bool
	// Correction, if set, rewrites the claim to the measured value.
	Correction *Correction
}

// Correction is an edit to one claim.
type Correction struct {
	Title string
	Edits []document.Edit
}

// Verified is a claim with its verdict.
type Verified struct {
	*Claim
	Verdict
}

// WithBadge returns v with Badge set.
func (v Verdict) WithBadge(badge string) Verdict {
	v.Badge = badge
	return v
}

// WithResolvedID returns v with ResolvedID set.
func (v Verdict) WithResolvedID(id string) Verdict {
	v.ResolvedID = id
	return v
}

// WithCorrection returns v, which must have a Drift, with a correction that replaces span with value.
func (v Verdict) WithCorrection(span document.Span, value string) Verdict {
	v.Drift.Correction = &Correction{"Update to the measured value: " + value, []document.Edit{{Span: span, Text: value}}}
	return v
}
