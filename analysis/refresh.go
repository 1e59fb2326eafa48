package analysis

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"handoff/analysis/compose"
	"handoff/analysis/document"
	"handoff/analysis/note"
	"handoff/analysis/pickup"
	"handoff/analysis/rule"
	"handoff/snippets"
)

// RefreshResult is the result of Refresh.
type RefreshResult struct {
	// Change is nil if no block was measured.
	Change     document.Change
	BlockCount int
	// Skipped has the line and the reason for each block that was not refreshed.
	Skipped []pickup.Entry
}

func (r RefreshResult) String() string {
	lines := []string{"refreshed " + snippets.FormatCount(r.BlockCount, "block")}
	for _, skipped := range r.Skipped {
		lines = append(lines, fmt.Sprintf("line %d: %s", skipped.Line, skipped.Text))
	}
	return strings.Join(lines, "; ")
}

// Refresh remeasures the blocks outside past sections, and changes no other text.
// force also overwrites manual edits and values that are currently unknown, and permits a superseded or archived handoff.
func (h *Handoff) Refresh(force bool) (RefreshResult, error) {
	var result RefreshResult
	var edits []document.Edit
	for i := range h.note.MeasuredBlocks {
		block := &h.note.MeasuredBlocks[i]
		if h.note.IsPast(block.Start) {
			continue
		}
		if edit, err := compose.RefreshBlock(h.note, h.repo, block, force); err == nil {
			edits = append(edits, edit)
		} else {
			result.Skipped = append(result.Skipped, pickup.Entry{Line: h.in.Doc.LineNumber(block.Span), Text: describeSkippedBlock(block, err)})
		}
	}
	for _, marker := range h.note.UnpairedMarkers {
		const reason = "block not refreshed: this handoff-measured marker has no matching opening or closing marker"
		result.Skipped = append(result.Skipped, pickup.Entry{Line: h.in.Doc.LineNumber(marker), Text: reason})
	}
	switch pastReason := h.PastReason(); {
	case len(edits)+len(result.Skipped) == 0:
		return result, errors.New("no measured block to refresh; create one with `handoff new` or an \"Insert measured\" code action")
	case pastReason != "" && !force:
		return RefreshResult{}, fmt.Errorf("not refreshed, because %s; use --force to refresh it anyway", pastReason)
	case len(edits) > 0:
		result.BlockCount, result.Change = len(edits), document.Change{h.in.Doc.NewChange(h.in.Path, edits...)}
	}
	return result, nil
}

func describeSkippedBlock(block *note.MeasuredBlock, err error) string {
	const maxKindLength = 20
	kind := snippets.Truncate(rule.SanitizeLine(block.Kind), maxKindLength)
	return fmt.Sprintf("%s block not refreshed: %s", kind, rule.SanitizeLine(err.Error()))
}

// HasMeasuredBlocks reports whether there is a measured block outside past sections.
func (h *Handoff) HasMeasuredBlocks() bool {
	return slices.ContainsFunc(h.note.MeasuredBlocks, func(block note.MeasuredBlock) bool { return !h.note.IsPast(block.Start) })
}

// listRefreshActions returns the action that refreshes the measured block at selection, if there is one.
func (h *Handoff) listRefreshActions(selection document.Span) []Action {
	block := h.note.MeasuredBlockAt(selection.Start)
	if block == nil || h.note.IsPast(block.Start) || compose.LookupBlockKind(block.Kind) == nil {
		return nil
	}
	title, conflict := "Refresh this measured block", compose.FindRefreshConflict(h.in.Doc, block)
	if conflict != "" {
		title = "Overwrite this block with measured state, although " + conflict
	}
	return []Action{{ID: fmt.Sprintf("refresh@%d", block.Start), Title: title, Kind: Insert, Change: func() (document.Change, error) {
		edit, err := compose.RefreshBlock(h.note, h.repo, block, conflict != "")
		if err != nil {
			return nil, errors.New(describeSkippedBlock(block, err))
		}
		return h.newChange(edit)
	}}}
}
