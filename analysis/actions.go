package analysis

import (
	"fmt"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/compose"
	"handoff/analysis/contract"
	"handoff/analysis/detect"
	"handoff/analysis/document"
	"handoff/analysis/rule"
	"handoff/snippets"
)

// ActionKind is the category of a code action.
type ActionKind uint8

// The kinds of action.
const (
	QuickFix ActionKind = iota
	Insert
	FixAll
)

// Action is a code action.
type Action struct {
	// ID is stable across runs over the same text and selection.
	ID, Title string
	Kind      ActionKind
	// Finding is the finding that a quick fix resolves, or nil.
	Finding     *rule.Finding
	IsPreferred bool
	// Change computes the edits when the action is selected. It may query more facts.
	Change func() (document.Change, error)
}

// Actions returns the code actions for selection, the most relevant first. It queries only the facts that Findings does.
func (h *Handoff) Actions(selection document.Span) []Action {
	quickFixes := h.listQuickFixes(selection)
	fixes := slices.Concat(quickFixes, h.listCorrections(selection), h.listProcessGoneActions(selection))
	for i, fix := range fixes {
		fixes[i].Change = func() (document.Change, error) {
			change, err := fix.Change()
			return h.updateChecksums(change), err
		}
	}
	return slices.Concat(fixes, h.listRefreshActions(selection), h.listInsertActions(selection), h.listPerishableActions(selection),
		h.listDeclareActions(quickFixes), h.listFixAllActions())
}

// updateChecksums adds marker edits to change, so that a refresh does not detect it as a manual edit of a measured block.
func (h *Handoff) updateChecksums(change document.Change) document.Change {
	for i, step := range change {
		if step.Path != h.in.Path || step.Create {
			continue
		}
		edits := slices.Clone(step.Edits)
		for c := range h.note.MeasuredBlocks {
			if block := &h.note.MeasuredBlocks[c]; compose.FindRefreshConflict(h.in.Doc, block) == "" {
				edits = append(edits, block.UpdateChecksums(h.in.Doc, step.Edits)...)
			}
		}
		slices.SortStableFunc(edits, func(a, b document.Edit) int { return a.Start - b.Start })
		change[i].Edits = edits
	}
	return change
}

func (h *Handoff) newChange(edits ...document.Edit) (document.Change, error) {
	return document.Change{h.in.Doc.NewChange(h.in.Path, edits...)}, nil
}

func (h *Handoff) listQuickFixes(selection document.Span) (actions []Action) {
	lines := h.in.Doc.WholeLines(selection)
	lines.End = max(selection.End, h.in.Doc.Line(h.in.Doc.LineIndex(selection.End)).End)
	// The findings that touch selection precede the others on its lines.
	for _, isSelected := range []bool{true, false} {
		for i := range h.Findings() {
			finding := &h.findings[i]
			if !finding.Span.Touches(lines) || finding.Span.Touches(selection) != isSelected {
				continue
			}
			for _, fix := range finding.Fixes {
				if !fix.IsSafe || isApplicable(fix) {
					id := fmt.Sprintf("%s@%d:%s", finding.Rule, finding.Span.Start, fix.Title)
					actions = append(actions, Action{ID: id, Title: fix.Title, Finding: finding, IsPreferred: fix.IsSafe, Change: fix.Change})
				}
			}
		}
	}
	return actions
}

// listCorrections returns the corrections of the claims in selection that are grouped under a finding at another span.
func (h *Handoff) listCorrections(selection document.Span) (actions []Action) {
	for _, c := range h.getVerdicts() {
		isRelated := func(finding rule.Finding) bool { return slices.Contains(finding.Related, c.Span) }
		if c.Drift == nil || c.Drift.Correction == nil || !c.Span.Touches(selection) || !slices.ContainsFunc(h.Findings(), isRelated) {
			continue
		}
		actions = append(actions, Action{
			ID: fmt.Sprintf("correct@%d", c.Span.Start), Title: rule.SanitizeLine(c.Drift.Correction.Title),
			Change: func() (document.Change, error) { return h.newChange(c.Drift.Correction.Edits...) },
		})
	}
	return actions
}

// isApplicable reports whether a safe fix, which needs no facts, passes its own verification.
func isApplicable(fix rule.Fix) bool {
	_, err := fix.Change()
	return err == nil
}

func (h *Handoff) listSafeFixes() (fixes []rule.Fix) {
	for _, finding := range h.Findings() {
		if index := slices.IndexFunc(finding.Fixes, func(fix rule.Fix) bool { return fix.IsSafe }); index >= 0 {
			fixes = append(fixes, finding.Fixes[index])
		}
	}
	return fixes
}

// FixAll returns one round of non-overlapping safe fixes, or nil. See ConvergeFixes.
func (h *Handoff) FixAll() document.Change {
	var edits []document.Edit
	overlaps := func(edit document.Edit) bool { return len(edits) > 0 && edit.Start <= edits[len(edits)-1].End }
	for _, fix := range h.listSafeFixes() {
		if change, err := fix.Change(); err == nil && len(change) == 1 && !slices.ContainsFunc(change[0].Edits, overlaps) {
			edits = append(edits, change[0].Edits...)
		}
	}
	if len(edits) == 0 {
		return nil
	}
	return h.updateChecksums(document.Change{h.in.Doc.NewChange(h.in.Path, edits...)})
}

func (h *Handoff) listFixAllActions() []Action {
	if !slices.ContainsFunc(h.listSafeFixes(), isApplicable) {
		return nil
	}
	return []Action{{ID: "fix-all", Title: "Apply all safe handoff fixes", Kind: FixAll, Change: h.ConvergeFixes}}
}

// maxFixRounds is far above the number of rounds in which safe fixes converge.
const maxFixRounds = 10

// ConvergeFixes repeats FixAll until it is empty, and returns the result as one change, or nil if there is nothing to fix.
func (h *Handoff) ConvergeFixes() (document.Change, error) {
	change, in := h.FixAll(), h.in
	if change == nil {
		return nil, nil
	}
	for range maxFixRounds {
		var err error
		if in.Doc, err = document.Parse(change[0].Apply(), in.Doc); err != nil {
			return nil, err
		}
		var next document.Change
		if fixed := Open(in); fixed != nil {
			next = fixed.FixAll()
		}
		if next == nil {
			return change, nil
		}
		change[0].Edits = []document.Edit{{Span: document.Span{End: len(h.in.Doc.Text)}, Text: next[0].Apply()}}
	}
	return nil, fmt.Errorf("the safe fixes do not converge in %d rounds", maxFixRounds)
}

// listInsertActions returns an action for each kind of measured block, sorted by its rank for the section at selection.
func (h *Handoff) listInsertActions(selection document.Span) (actions []Action) {
	if h.note.Contract.HasTrait(contract.PermanentSkill) {
		return nil
	}
	role, offset := contract.Meta, selection.End
	if part := h.note.Parts.PartAt(offset); part != nil {
		role = part.Role
	}
	getRank := func(kind compose.BlockKind) int {
		if index := slices.Index(kind.Roles, role); index >= 0 {
			return index
		}
		return len(compose.BlockKinds)
	}
	compareRanks := func(a, b compose.BlockKind) int { return getRank(a) - getRank(b) }
	for _, kind := range slices.SortedStableFunc(slices.Values(compose.BlockKinds), compareRanks) {
		actions = append(actions, Action{
			ID: "insert:" + kind.Name, Title: "Insert measured " + kind.Title, Kind: Insert,
			Change: func() (document.Change, error) {
				return h.newChange(h.insertAfter(offset, kind.Render(h.note, h.repo, h.note.Contract, nil)))
			},
		})
	}
	return actions
}

// insertAfter is compose.InsertAfter, but moves offset to the end of a measured block, whose checksum an insertion would break.
func (h *Handoff) insertAfter(offset int, markdown string) document.Edit {
	if block := h.note.MeasuredBlockAt(offset); block != nil {
		offset = block.End
	}
	return compose.InsertAfter(h.in.Doc, offset, markdown)
}

// listPerishableActions returns the action that inserts the id at selection as a perishable item, if there is one.
func (h *Handoff) listPerishableActions(selection document.Span) []Action {
	index := slices.IndexFunc(h.note.Claims, func(c claim.Claim) bool {
		isSelected := c.Span.Touches(selection) && selection.End-selection.Start <= len(c.Text)+len("``")
		hasSameSpan := func(other claim.Verified) bool { return other.Span == c.Span }
		return isSelected && (c.KindIsExplicit || slices.ContainsFunc(h.getVerdicts(), hasSameSpan)) && compose.FormatClaimName(&c) != ""
	})
	if index < 0 || h.note.Contract.HasTrait(contract.PermanentSkill) ||
		strings.Contains(h.note.Claims[index].Block.RootItem().Text(), "PERISHABLE") {
		return nil
	}
	const maxIDLength = 40
	c := &h.note.Claims[index]
	return []Action{{
		ID:    fmt.Sprintf("perishable@%d", c.Span.Start),
		Title: "Insert " + snippets.Truncate(rule.SanitizeLine(c.Text), maxIDLength) + " as a perishable item", Kind: Insert,
		Change: func() (document.Change, error) {
			return h.newChange(h.insertLiveItem(c, compose.RenderLiveItem(h.repo, h.verifier, h.note.Contract, c)))
		},
	}}
}

// insertLiveItem replaces a list item that contains only c's id with item.
// Otherwise it inserts item at the end of the live section or, without one, after c's block.
func (h *Handoff) insertLiveItem(c *claim.Claim, item string) document.Edit {
	block, liveSection := c.Block, h.note.Parts.FindByRole(contract.Live)
	words := strings.ToLower(strings.Trim(h.in.Doc.Text[block.Start:c.Span.Start]+h.in.Doc.Text[c.Span.End:block.End], " `#.:"))
	isBareID := slices.Contains([]string{"", "pr", "pid", "port", "run", "commit", "branch"}, words)
	switch {
	case isBareID && block.Kind == document.Item && !c.InMeasuredBlock && (liveSection == nil || liveSection.Contains(block.Span)):
		return document.Edit{Span: block.Span, Text: strings.TrimPrefix(item, "- ")}
	case liveSection != nil:
		return h.insertAfter(liveSection.End, item)
	}
	return h.insertAfter(block.RootItem().End, item)
}

// listProcessGoneActions returns the action that records the exited processes of the item at selection, if there are any.
func (h *Handoff) listProcessGoneActions(selection document.Span) []Action {
	var item *document.Block
	var goneClaims []*claim.Claim
	hasOtherLiveClaims := false
	for _, c := range h.getVerdicts() {
		root := c.Block.RootItem()
		if c.State != claim.Live || c.InPastText || !root.OuterSpan.Touches(selection) || item != nil && root != item {
			continue
		}
		item = root
		if c.Result == claim.Differs {
			goneClaims = append(goneClaims, c.Claim)
		} else {
			hasOtherLiveClaims = true
		}
	}
	if len(goneClaims) == 0 {
		return nil
	}
	action := Action{
		ID:    fmt.Sprintf("gone@%d", goneClaims[0].Span.Start),
		Title: "Record that " + rule.SanitizeLine(strings.ReplaceAll(compose.FormatClaimName(goneClaims[0]), "`", "")) + " is gone",
		Change: func() (document.Change, error) {
			return h.newChange(compose.RecordGone(h.note, h.repo, goneClaims, hasOtherLiveClaims, h.in.LogDirectory)...)
		},
	}
	if index := slices.IndexFunc(h.Findings(), func(finding rule.Finding) bool {
		return finding.Rule == "process-gone" && item.OuterSpan.Contains(finding.Span)
	}); index >= 0 {
		action.Finding = &h.findings[index]
	}
	return []Action{action}
}

// listDeclareActions returns the action that declares an inferred contract, unless quickFixes already has it.
func (h *Handoff) listDeclareActions(quickFixes []Action) []Action {
	fix := (&rule.Pass{Note: h.note}).NewDeclarationFix()
	isSameFix := func(action Action) bool { return action.Title == fix.Title }
	if h.note.Recognition.Method != detect.BySections || slices.ContainsFunc(quickFixes, isSameFix) {
		return nil
	}
	return []Action{{ID: "declare", Title: fix.Title + " " + h.Contract() + ", and check all its rules", Kind: Insert, Change: fix.Change}}
}
