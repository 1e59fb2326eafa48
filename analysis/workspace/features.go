package workspace

import (
	"context"
	"errors"
	"fmt"

	"handoff/analysis"
	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/pickup"
	"handoff/analysis/rule"
)

// NewFeature returns a Feature that calls method on an explicitly named file. An unrecognized file is treated as freeform.
func NewFeature[T any](method func(*analysis.Handoff) (T, error)) Feature[T] {
	return func(in analysis.Input) (none T, _ error) {
		in.AssumeHandoff = true
		if h := analysis.Open(in); h != nil {
			return method(h)
		}
		return none, fmt.Errorf("%s is not a handoff: %s", in.Path, analysis.Detect(in).Reason)
	}
}

// Pickup is the Feature that builds the pickup report.
func Pickup(in analysis.Input) (*pickup.Report, error) {
	return NewFeature(func(h *analysis.Handoff) (*pickup.Report, error) { return h.Pickup(), nil })(in)
}

// Refresh returns the Feature that updates a handoff's measured blocks.
func Refresh(force bool) Feature[analysis.RefreshResult] {
	return NewFeature(func(h *analysis.Handoff) (analysis.RefreshResult, error) { return h.Refresh(force) })
}

// Report is the result of checking one handoff.
type Report struct {
	Contract string
	Findings []rule.Finding
	Claims   []claim.Verified
	Tally    claim.Tally
}

var errIncomplete = errors.New("verification did not finish")

// Check is the Feature that verifies a handoff and runs its rules. It returns nil for other markdown.
func Check(in analysis.Input) (*Report, error) {
	h := analysis.Open(in)
	if h == nil {
		return nil, nil
	}
	// Most rules depend on verdicts, so they are skipped while local facts are pending.
	tally := h.Tally()
	if willRerun(in) {
		return nil, errIncomplete
	}
	return &Report{h.Contract(), h.Findings(), h.Claims(), tally}, nil
}

// Fix applies all safe fixes to file in one write. It returns the updated file and the number of edits.
func (w *Workspace) Fix(ctx context.Context, file File) (File, int, error) {
	change, err := Evaluate(ctx, w, file, Policy{MaxRemoteAge: AnyAge}, computeSafeFixes)
	if err != nil || change == nil {
		return file, 0, err
	}
	if err := w.Apply(ctx, file, change); err != nil {
		return file, 0, err
	}
	fixed := Read(file.Path)
	file.Doc, file.Err = fixed.Doc, fixed.Err
	return file, len(change[0].Edits), nil
}

func computeSafeFixes(in analysis.Input) (document.Change, error) {
	if h := analysis.Open(in); h != nil {
		return h.ConvergeFixes()
	}
	return nil, nil
}
