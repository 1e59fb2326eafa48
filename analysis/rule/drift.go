package rule

import (
	"slices"

	"handoff/analysis/claim"
	"handoff/analysis/claim/severity"
	"handoff/snippets"
)

// DriftItem is a claim with a mismatch, together with the rule that reports it and its level.
type DriftItem struct {
	*claim.Verified
	Rule  *Rule
	Level Level
	// Lowered is the severity table's explanation if Level is below the rule's default, and empty otherwise.
	Lowered string
}

// ApplySeverityPolicy returns the item for c, which must have a Drift, with its level from the severity table.
func ApplySeverityPolicy(c *claim.Verified, contractIsExplicit bool) DriftItem {
	item := DriftItem{Verified: c, Rule: ForMismatch(c.Drift.Mismatch)}
	item.Level = item.Rule.Level
	if downgrade := severity.FindDowngrade(c, contractIsExplicit); downgrade != nil {
		item.Level, item.Lowered = Info, downgrade.Explanation
	}
	return item
}

// WithLevels returns item with the level that levels, the user's settings, configures for its rule.
func (item DriftItem) WithLevels(levels map[string]Level) DriftItem {
	if level, isSet := levels[item.Rule.Name]; isSet {
		item.Level, item.Lowered = level, ""
	}
	return item
}

// DriftGroup holds the items with one cause. The first represents the group.
type DriftGroup []DriftItem

// GroupByCause groups items in the order of each cause's first item.
// A group is represented by a primary item if it has one, and then by its highest level.
func GroupByCause(items []DriftItem) (groups []DriftGroup) {
	indexes := map[string]int{}
	for _, item := range items {
		index, ok := indexes[item.Drift.Cause]
		if !ok {
			indexes[item.Drift.Cause], groups = len(groups), append(groups, DriftGroup{item})
			continue
		}
		position, first := len(groups[index]), groups[index][0]
		if first.Drift.IsSecondary == item.Drift.IsSecondary && item.Level > first.Level || first.Drift.IsSecondary && !item.Drift.IsSecondary {
			position = 0
		}
		groups[index] = slices.Insert(groups[index], position, item)
	}
	return groups
}

// Level returns the highest level in g. A WorkLanded group keeps the level of g[0], because its other mismatches are expected.
func (g DriftGroup) Level() Level {
	if g[0].Drift.Mismatch == claim.WorkLanded {
		return g[0].Level
	}
	return slices.MaxFunc(g, func(a, b DriftItem) int { return int(a.Level) - int(b.Level) }).Level
}

// groupDrift applies the severity table, then rule levels and ignore comments, and groups the mismatches that remain.
func (p *Pass) groupDrift(ignored ignoredSpans) {
	var items []DriftItem
	for i := range p.Verified {
		c := &p.Verified[i]
		if c.Drift == nil || c.InPastText || p.isMissingCompanion(c) {
			continue
		}
		item := ApplySeverityPolicy(c, p.Recognition.IsExplicit()).WithLevels(p.Levels)
		if item.Level != Off && !ignored.isIgnored(item.Rule.Name, c.Span) {
			items = append(items, item)
		}
	}
	if len(items) > 0 && p.isCurrent() {
		p.driftGroups = GroupByCause(items)
	}
}

func (p *Pass) isCurrent() bool {
	reason := p.FindPastReason()
	return reason.OK() && reason.Value == ""
}

// reportDrift is the check of each rule that has Mismatches. It reports one finding for each group.
func reportDrift(p *Pass) {
	for _, group := range p.driftGroups {
		first := group[0]
		if first.Rule != p.rule {
			continue
		}
		finding := p.Report(first.Span, "%s", first.Detail)
		finding.Level = group.Level()
		if finding.Level == first.Level {
			finding.Lowered = first.Lowered
		}
		for _, other := range group[1:] {
			finding.Related = append(finding.Related, other.Span)
		}
		if len(group) > 1 {
			finding.Message += " (and " + snippets.FormatCount(len(group)-1, "more occurrence") + ")"
		}
		if correction := first.Drift.Correction; correction != nil {
			finding.AddFixes(p.NewFix(SanitizeLine(correction.Title), correction.Edits...))
		}
	}
}

// hasDrift reports whether a finding is reported for one of mismatches.
func (p *Pass) hasDrift(mismatches ...claim.Mismatch) bool {
	return slices.ContainsFunc(p.driftGroups, func(group DriftGroup) bool { return slices.Contains(mismatches, group[0].Drift.Mismatch) })
}

// registerDrift registers a rule that reports mismatches from claim verification, so it has no check of its own.
func registerDrift(name string, level Level, mismatches []claim.Mismatch, doc Doc) *Rule { //nolint:unparam // Used as an initializer.
	return register(Rule{Name: name, Level: level, Scope: Drift, Check: reportDrift, Mismatches: mismatches}, doc)
}
