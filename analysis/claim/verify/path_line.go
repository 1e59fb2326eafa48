package verify

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"handoff/analysis/claim"
	"handoff/analysis/claim/extract"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/repo"
	"handoff/snippets"
)

// citedLines holds the inputs for verifying the lines that a claim cites.
type citedLines struct {
	*claim.Claim
	reference claim.LineReference
	ranges    []extract.LineRange
	// current is the file in the working tree.
	current []string
}

// verifyLines tracks the cited lines of path from the file at the baseline to the file in the working tree.
func (v *Verifier) verifyLines(c *claim.Claim, path string) claim.Verdict {
	content, baseline := v.readFile(path), v.repo.FindLineBaseline(c)
	switch {
	case content.IsPending() || baseline.IsPending():
		return pending
	case !content.OK():
		return unknown("the file exists; its line was not checked: " + content.Reason)
	case c.InMeasuredBlock, v.repo.IsUnavailable() && baseline.Value.Source != repo.CommittedLine:
		return unknown("the file exists; its line was not checked")
	}
	reference := claim.OperandOf[claim.LineReference](c)
	cited := &citedLines{c, reference, extract.ParseLineRanges(reference.Numbers), splitTrimmedLines(content.Value.Bytes)}
	switch {
	case !baseline.OK():
		return cited.checkBounds(unknown("the file exists; " + baseline.Reason))
	case baseline.Value.Source == repo.WorkingTree:
		return cited.checkBounds(exists("the line exists"))
	}
	original := fact.Get(v.repo, fact.Blob{Root: v.repo.Root(), SHA: baseline.Value.SHA, Path: path})
	if !original.OK() {
		return verdictFromMissingFact(original)
	}
	isUncommitted := baseline.Value.Source == repo.UncommittedHandoff
	verdict := cited.checkBounds(unknown(contentNotInGitReason))
	if original.Value.Exists {
		verdict = cited.compareWith(splitTrimmedLines(original.Value.Bytes), isUncommitted)
	}
	if verdict.Result == claim.Holds || !isUncommitted || verdict.Drift != nil && verdict.Drift.Mismatch == claim.LineMissing {
		return verdict
	}
	return v.allowForUncommittedChanges(cited, path, baseline.Value.Time, verdict)
}

const contentNotInGitReason = "the file exists, but its content when the handoff was written is not in git"

func (v *Verifier) readFile(path string) fact.Fact[fact.File] {
	return fact.Get(v.repo, fact.FileContent{Path: v.repo.Abs(path), AllowedRoot: v.repo.Root()})
}

// allowForUncommittedChanges returns verdict, the comparison with the baseline commit, unless path already differed from that commit
// when an uncommitted handoff was written. Git does not record that, so the evidence is a change
// that precedes the handoff and was not committed by then.
func (v *Verifier) allowForUncommittedChanges(cited *citedLines, path string, written time.Time, verdict claim.Verdict) claim.Verdict {
	entry, saved, status := v.repo.Stat(v.repo.Abs(path)), v.repo.HandoffModTime(), v.repo.Status()
	if inputs := fact.Combine(entry.Meta(), saved.Meta(), status.Meta()); !inputs.OK() {
		return verdictFromMissingFact(inputs)
	}
	isListed, isOlder := v.repo.IsListedAsUncommitted(path), !entry.Value.ModTime.After(written)
	if !isListed && (cited.reference.PreviousNumbers != "" || !isOlder && !v.repo.IsDuringWriting(entry.Value.ModTime, written)) {
		return verdict
	}
	if _, isDirty := v.repo.FindChange(status.Value.Changes, path); !isDirty && !isListed {
		last := fact.Get(v.repo, fact.LastCommit{Root: v.repo.Root(), Path: path})
		if last.IsPending() {
			return pending
		}
		if last.Value.SHA != "" && last.Value.CommittedAt.Before(saved.Value.Truncate(time.Second)) {
			return verdict
		}
	}
	if isOlder {
		return cited.checkBounds(exists("the line exists; the file had uncommitted changes when the handoff was written"))
	}
	return cited.checkBounds(unknown(contentNotInGitReason))
}

// isPastEnd reports whether cited goes past the end of lines.
// Editors number the empty line after the last newline, so a range may end there.
func isPastEnd(cited extract.LineRange, lines []string) bool {
	return cited.First > len(lines) || cited.Last > len(lines)+1
}

// checkBounds returns verdict, unless a cited line is past the end of the current file.
func (c *citedLines) checkBounds(verdict claim.Verdict) claim.Verdict {
	index := slices.IndexFunc(c.ranges, func(cited extract.LineRange) bool { return isPastEnd(cited, c.current) })
	if index < 0 {
		return verdict
	}
	lineCount := snippets.FormatCount(len(c.current), "line")
	// Pasted output, and text about removed code, cite another version of the file.
	if c.MayBeExternal || c.Block.Kind == document.Code || c.Ambiguity.HasAny(claim.MentionsRemoval) {
		return unknown("the file has only " + lineCount)
	}
	detail := fmt.Sprintf("line %d is past the end of %s, which has %s", c.ranges[index].Last, c.ID, lineCount)
	return differs(claim.LineMissing, c.formatCause(), detail).WithBadge(lineCount)
}

func (c *citedLines) formatCause() string { return c.ID + ":" + c.reference.Numbers }

// compareWith finds each cited range of original in the current file.
// hasFixedBaseline is true if editing the handoff does not move the baseline, so that a corrected reference needs its first numbers.
func (c *citedLines) compareWith(original []string, hasFixedBaseline bool) claim.Verdict {
	unchanged := claim.Verdict{Result: claim.Holds, Detail: "the line is unchanged", CurrentLine: c.reference.Line}
	if slices.Equal(original, c.current) {
		return c.checkBounds(unchanged)
	}
	previous := extract.ParseLineRanges(c.reference.PreviousNumbers)
	shifts := make([]int, len(c.ranges))
	for i, cited := range c.ranges {
		source := cited
		if hasFixedBaseline && len(previous) == len(c.ranges) {
			source.First, source.Last = previous[i].First, previous[i].First+cited.Last-cited.First
		}
		if isPastEnd(source, original) {
			return c.checkBounds(unknown("the file had only " + snippets.FormatCount(len(original), "line") + " when the handoff was written"))
		}
		index := trackLines(original, c.current, source.First-1, min(source.Last, len(original)))
		if index < 0 {
			detail := fmt.Sprintf("%s of %s %s changed since the handoff was written", formatRange(cited, 0), c.ID, conjugate(cited, "has", "have"))
			return differs(claim.LineMoved, c.formatCause(), detail).WithBadge("changed")
		}
		shifts[i] = index + 1 - cited.First
	}
	if slices.ContainsFunc(shifts, func(shift int) bool { return shift != 0 }) {
		return c.reportMove(shifts, hasFixedBaseline && len(previous) == 0)
	}
	return unchanged
}

func conjugate(cited extract.LineRange, singular, plural string) string {
	if cited.First == cited.Last {
		return singular
	}
	return plural
}

func formatRange(cited extract.LineRange, shift int) string {
	if cited.First == cited.Last {
		return "line " + strconv.Itoa(cited.First+shift)
	}
	return fmt.Sprintf("lines %d-%d", cited.First+shift, cited.Last+shift)
}

// reportMove returns the mismatch for ranges that moved by shifts. Its fix replaces only digits, which keeps the spelling.
func (c *citedLines) reportMove(shifts []int, recordsPrevious bool) claim.Verdict {
	start, moved := c.Span.Start+c.reference.Offset, slices.IndexFunc(shifts, func(shift int) bool { return shift != 0 })
	before, after := formatRange(c.ranges[moved], 0), formatRange(c.ranges[moved], shifts[moved])
	verb := conjugate(c.ranges[moved], "is", "are")
	verdict := differs(claim.LineMoved, c.formatCause(), fmt.Sprintf("%s of %s %s now %s", before, c.ID, verb, after))
	verdict.CurrentLine = c.reference.Line + shifts[0]
	verdict = verdict.WithBadge("now :"+strconv.Itoa(verdict.CurrentLine)).WithCorrection(c.Span, after)
	var edits []document.Edit
	var previous []string
	for i, cited := range c.ranges {
		previous = append(previous, strconv.Itoa(cited.First))
		edits = append(edits, document.Edit{Span: cited.FirstSpan.Shift(start), Text: strconv.Itoa(cited.First + shifts[i])})
		if cited.LastSpan != cited.FirstSpan {
			edits = append(edits, document.Edit{Span: cited.LastSpan.Shift(start), Text: strconv.Itoa(cited.Last + shifts[i])})
		}
	}
	if recordsPrevious {
		end := extract.FindReferenceEnd(c.Block.Tokenized(), max(c.Span.End, start+len(c.reference.Numbers))-c.Block.Start)
		suffix := " (was line " + strings.Join(previous, ",") + ")"
		edits = append(edits, document.Edit{Span: document.EmptySpan(c.Block.Start + end), Text: suffix})
	}
	verdict.Drift.Correction.Edits = edits
	return verdict
}

func splitTrimmedLines(text string) []string {
	lines := make([]string, 0, strings.Count(text, "\n")+1)
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(line))
	}
	return lines
}

// trackLines returns the index in after of before[start:end], matched by its text and that of its neighbors, or -1.
func trackLines(before, after []string, start, end int) int {
	const minDistinctiveLength = 8
	cited, best, bestScore, matchCount := before[start:end], -1, -1, 0
	for index := 0; index+len(cited) <= len(after); index++ {
		if !slices.Equal(after[index:index+len(cited)], cited) {
			continue
		}
		score := countEqualNeighbors(before, after, start, index, len(cited))
		matchCount++
		if score > bestScore || score == bestScore && max(index-start, start-index) < max(best-start, start-best) {
			best, bestScore = index, score
		}
	}
	// A brace or a blank line is the same line only if a neighbor is too.
	if best != start && bestScore < 1 && (matchCount > 1 || len(strings.Join(cited, "")) < minDistinctiveLength && len(before) > len(cited)) {
		return -1
	}
	return best
}

// countEqualNeighbors compares the lines around the length lines at before[start] with those around after[index].
func countEqualNeighbors(before, after []string, start, index, length int) (count int) {
	const maxDistance = 3
	for distance := 1; distance <= maxDistance; distance++ {
		for _, delta := range [...]int{-distance, length - 1 + distance} {
			if min(start, index)+delta >= 0 && start+delta < len(before) && index+delta < len(after) && before[start+delta] == after[index+delta] {
				count++
			}
		}
	}
	return count
}
