// Package pickup builds the report of the changes since a handoff was written, and of its first action.
package pickup

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"handoff/analysis/claim"
	"handoff/analysis/claim/extract"
	"handoff/analysis/claim/verify"
	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/note"
	"handoff/analysis/repo"
	"handoff/analysis/rule"
	"handoff/snippets"
)

// Report is the result of the pickup command. Its strings are redacted plain text, and only FirstAction can have line breaks.
type Report struct {
	Path     string `json:"path"`
	Contract string `json:"contract"`
	// Written is zero, and Age is empty, if the write time is unknown.
	Written time.Time `json:"written,omitzero"`
	Age     string    `json:"age"`
	// Past is the reason that the handoff is not current, or empty.
	Past   string      `json:"past,omitempty"`
	Tally  claim.Tally `json:"claims"`
	Landed string      `json:"landed,omitempty"`
	// Now describes the measured state of the checkout.
	Now     string  `json:"now,omitempty"`
	Differs []Entry `json:"differs"`
	Waiting []Entry `json:"waiting"`
	// NewCommits counts the commits since the baseline, and Commits lists the newest of them.
	NewCommits   int            `json:"newCommits"`
	Commits      []NewCommit    `json:"commits"`
	ChangedFiles []string       `json:"changedFiles"`
	Pulls        []PullUpdate   `json:"pulls"`
	Tests        []TestResult   `json:"tests"`
	Unknown      []UnknownEntry `json:"unknown"`
	Blockers     []Entry        `json:"blockers"`
	// FirstAction has several entries if the handoff does not order its steps.
	FirstAction []Entry `json:"firstAction"`
	Reminder    string  `json:"reminder,omitempty"`
}

// Entry is an item of the report. Line is its 1-based line number in the handoff, or 0 if it has none.
type Entry struct {
	Line int    `json:"line,omitempty"`
	Rule string `json:"rule,omitempty"`
	Text string `json:"text"`
}

// TestResult is a line of evidence with its verdict.
type TestResult struct {
	Entry
	Verdict string `json:"verdict"`
	Detail  string `json:"detail"`
}

// UnknownEntry is a claim that was not verified, or a part of the report that was not measured, which has no Line.
type UnknownEntry struct {
	Entry
	ID     string `json:"id"`
	Reason string `json:"reason"`
}

// Input is a verified handoff.
type Input struct {
	Note     *note.Note
	Repo     *repo.Context
	Verifier *verify.Verifier
	Verified []claim.Verified
	// PastReason is the reason that the handoff is not current, or empty.
	PastReason string
}

type reportBuilder struct {
	Input
	report *Report
}

// FormatAge returns the age of r's handoff, or "" if it is unknown.
func FormatAge(r *repo.Context) string {
	if writeTime := r.WriteTime(); writeTime.OK() && !r.Handoff.Stated.Written.HasUnknownZone(r.Now.Location()) {
		return snippets.FormatAge(writeTime.Value.Add(-time.Second), r.Now)
	}
	return ""
}

// Build returns the report for in.
func Build(in Input) *Report {
	b, n := &reportBuilder{Input: in}, in.Note
	b.report = &Report{
		Path: n.Path, Contract: n.Recognition.Contract.Name, Age: FormatAge(b.Repo), Past: b.PastReason, Tally: claim.CountVerdicts(b.Verified),
		Landed: rule.SanitizeLine(b.Repo.BranchStatus().Landed), Now: rule.SanitizeLine(b.describeCheckout()), Differs: b.listDifferences(),
		Waiting: mapSlice(n.ListWaitingItems(), b.newEntry), Blockers: mapSlice(n.ListBlockers(), b.newEntry),
		Tests: b.listTestResults(), Unknown: []UnknownEntry{}, FirstAction: mapSlice(n.FindFirstActions(), b.newMultilineEntry),
		Commits: []NewCommit{}, ChangedFiles: []string{}, Pulls: []PullUpdate{},
	}
	if b.report.Age != "" {
		b.report.Written = b.Repo.WriteTime().Value.Add(-time.Nanosecond).Truncate(time.Second)
	}
	b.addCommits()
	b.addPulls()
	b.addUnknownClaims()
	if n.Recognition.Contract.HasTrait(contract.OneTime) {
		b.report.Reminder = rule.SanitizeLine(filepath.Base(n.Path)) + " is a one-time summary: delete it after reading it."
	}
	return b.report
}

func (b *reportBuilder) newEntry(block *document.Block) Entry {
	text := strings.Join(strings.Fields(b.Note.Excerpt(b.Note.SubtreeSpan(block))), " ")
	return Entry{Line: b.Note.Doc.LineNumber(block.Span), Text: rule.SanitizeLine(text)}
}

func (b *reportBuilder) newMultilineEntry(span document.Span) Entry {
	lines := strings.FieldsFunc(b.Note.Excerpt(span), func(r rune) bool { return r == '\n' || r == '\r' })
	return Entry{Line: b.Note.Doc.LineNumber(span), Text: strings.Join(mapSlice(lines, rule.SanitizeLine), "\n")}
}

// mapSlice applies convert to each of items. The result is never nil, so it encodes as a JSON array.
func mapSlice[From, To any](items []From, convert func(From) To) []To {
	results := make([]To, len(items))
	for i, item := range items {
		results[i] = convert(item)
	}
	return results
}

// listDifferences returns one entry per root cause. It excludes evidence, which listTestResults reports.
func (b *reportBuilder) listDifferences() []Entry {
	var items []rule.DriftItem
	for i := range b.Verified {
		if c := &b.Verified[i]; c.Drift != nil && !c.InPastText && c.Kind != claim.Evidence {
			items = append(items, rule.ApplySeverityPolicy(c, b.Note.Recognition.IsExplicit()))
		}
	}
	entries := []Entry{}
	for _, group := range rule.GroupByCause(items) {
		if first := group[0]; first.Drift.Mismatch != claim.WorkLanded {
			entries = append(entries, Entry{b.Note.Doc.LineNumber(first.Span), first.Rule.Name, rule.SanitizeLine(first.Detail)})
		}
	}
	return entries
}

func (b *reportBuilder) listTestResults() []TestResult {
	updates := []TestResult{}
	for _, c := range b.Verified {
		if c.Kind == claim.Evidence && !c.InPastText && !strings.Contains(c.Block.Text(), snippets.HintPrefix) {
			updates = append(updates, TestResult{b.newEntry(c.Block), c.Result.String(), rule.SanitizeLine(c.Detail)})
		}
	}
	return updates
}

// addUnknownClaims adds each unverified claim that Tally counts. It excludes evidence, which listTestResults reports.
func (b *reportBuilder) addUnknownClaims() {
	if b.Note.HasTooManyClaims {
		b.addUnknown(0, "all ids", fmt.Sprintf("the handoff has more than %d ids", extract.MaxClaims))
	}
	for _, c := range b.Verified {
		if c.IsCounted() && c.Kind != claim.Evidence && (c.Result == claim.Unknown || c.Result == claim.Pending && c.KindIsExplicit) {
			b.addUnknown(b.Note.Doc.LineNumber(c.Span), cmp.Or(c.Text, c.ID), c.Detail)
		}
	}
	b.report.Unknown = slices.Compact(b.report.Unknown)
}

// addUnknown records that id, a claim on line or a part of the report if line is 0, is unknown because of reason.
func (b *reportBuilder) addUnknown(line int, id, reason string) {
	id, reason = rule.SanitizeLine(id), rule.SanitizeLine(cmp.Or(reason, "the measurement timed out"))
	b.report.Unknown = append(b.report.Unknown, UnknownEntry{Entry{Line: line, Text: id + ": " + reason}, id, reason})
}
