package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/document"
	"handoff/analysis/rule"
	"handoff/snippets"
)

// Limits on the unverified claims that the summary lists.
const (
	maxReasons         = 10
	maxClaimsPerReason = 5
	maxIDLength        = 60
)

// unverifiedClaim is the position of a claim whose verdict is Unknown.
type unverifiedClaim struct {
	file *File
	span document.Span
}

// formatSummary returns the lines that count the findings and the verdicts.
func (r *Report) formatSummary() []string {
	if len(r.Files) == 0 {
		return nil
	}
	var lines []string
	for _, file := range r.Files {
		if file.IsFixed {
			lines = append(lines, "Fixed "+rule.SanitizeLine(file.Path)+".")
		}
	}
	checked := "Checked " + snippets.FormatCount(len(r.Files), "handoff") + ": " + r.formatLevelCounts() + "."
	if len(r.Failures) > 0 {
		checked += " Failed on " + snippets.FormatCount(len(r.Failures), "path") + "."
	}
	return append(append(lines, checked), r.formatVerdicts()...)
}

func (r *Report) formatLevelCounts() string {
	counts := map[rule.Level]int{}
	for _, file := range r.Files {
		for _, finding := range file.Findings {
			counts[finding.Level]++
		}
	}
	var parts []string
	for level := rule.Error; level > rule.Off; level-- {
		switch {
		case counts[level] == 0:
		case level == rule.Info:
			parts = append(parts, fmt.Sprintf("%d %s", counts[level], level))
		default:
			parts = append(parts, snippets.FormatCount(counts[level], level.String()))
		}
	}
	return cmp.Or(strings.Join(parts, ", "), "no findings")
}

func (r *Report) formatVerdicts() []string {
	var tally claim.Tally
	pastCount := 0
	claimsByReason := map[string][]unverifiedClaim{}
	for _, file := range r.Files {
		tally.Holds += file.Tally.Holds
		tally.Exists += file.Tally.Exists
		tally.Differs += file.Tally.Differs
		tally.Unknown += file.Tally.Unknown + file.Tally.Pending
		pastCount += file.Tally.Past
		for _, verified := range file.Claims {
			if verified.IsCounted() && verified.Result == claim.Unknown {
				claimsByReason[verified.Detail] = append(claimsByReason[verified.Detail], unverifiedClaim{file, verified.Span})
			}
		}
	}
	counts := tally.String()
	if tally == (claim.Tally{}) {
		counts = "none about the present, so nothing was verified"
	}
	if pastCount > 0 {
		counts += fmt.Sprintf("; %d in past text not counted", pastCount)
	}
	return append([]string{"Claims: " + counts + "."}, r.formatUnverified(claimsByReason, tally.Unknown)...)
}

// formatUnverified lists claimsByReason, the most frequent reason first, and counts the rest of unknownCount.
func (r *Report) formatUnverified(claimsByReason map[string][]unverifiedClaim, unknownCount int) (lines []string) {
	reasons := slices.SortedFunc(maps.Keys(claimsByReason), func(a, b string) int {
		return cmp.Or(len(claimsByReason[b])-len(claimsByReason[a]), strings.Compare(a, b))
	})
	for _, reason := range reasons[:min(len(reasons), maxReasons)] {
		claims := claimsByReason[reason]
		unknownCount -= len(claims)
		subject, details := strconv.Itoa(len(claims)), FormatItems(claims, maxClaimsPerReason, r.formatClaim)
		if len(claims) == 1 {
			subject, details = details[0], nil
		}
		lines = append(lines, "  "+subject+" not verified: "+rule.SanitizeLine(reason))
		for _, detail := range details {
			lines = append(lines, "    "+detail)
		}
	}
	if unknownCount > 0 {
		lines = append(lines, fmt.Sprintf("  %d not verified for other reasons, which --format json lists", unknownCount))
	}
	return lines
}

// formatClaim returns the line and id of c, and its path if r has several files.
// The id comes from the masked text, because some secrets are detectable only in context.
func (r *Report) formatClaim(c unverifiedClaim) string {
	prefix := "line "
	if len(r.Files) > 1 {
		prefix = rule.SanitizeLine(c.file.Path) + ":"
	}
	_, id, _ := c.file.maskSecrets().splitLine(c.span)
	return fmt.Sprintf("%s%d: %s", prefix, c.file.toRegion(c.span).Line, truncateEnd(rule.SanitizeLine(id), maxIDLength))
}
