package pickup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"handoff/analysis/claim"
	"handoff/analysis/rule"
	"handoff/snippets"
)

// Topic is a titled section of the rendered report.
type Topic struct {
	Title string
	Lines []string
	// IsQuoted is true if Lines are a contiguous excerpt of the handoff.
	IsQuoted bool
}

// These limits keep the report within one terminal screen.
const (
	maxTopicLines     = 5
	maxLongTopicLines = 12
	maxEntryLength    = 200
)

// Summary returns the first lines of the report: the handoff's age and status, and the state of the checkout.
func (r *Report) Summary() []string {
	lines := []string{fmt.Sprintf("Written %s. Claims: %s.", cmp.Or(r.Age, "at an unknown time"), r.Tally)}
	if r.Past != "" {
		lines = append(lines, "This is not the current handoff: "+r.Past+".")
	}
	if r.Landed != "" {
		lines = append(lines, r.Landed+": this work is merged, and no worktree has its branch checked out.")
	}
	if r.Now != "" {
		lines = append(lines, "Now "+r.Now+".")
	}
	return lines
}

// Topics returns the non-empty sections that follow Summary, truncated to their line limits.
func (r *Report) Topics() (topics []Topic) {
	addPartialTopic := func(title string, lines []string, totalCount, maxLines int) {
		if totalCount > 0 {
			topics = append(topics, Topic{Title: title, Lines: truncateList(lines, totalCount, maxLines)})
		}
	}
	addTopic := func(title string, lines []string, maxLines int) { addPartialTopic(title, lines, len(lines), maxLines) }
	addTopic("Differs", mapSlice(r.Differs, Entry.formatLine), maxLongTopicLines)
	addTopic("Waiting", mapSlice(r.Waiting, Entry.formatLine), maxTopicLines)
	addPartialTopic("New commits", mapSlice(r.Commits, NewCommit.formatLine), r.NewCommits, maxTopicLines)
	addTopic("Cited files that changed", r.ChangedFiles, maxTopicLines)
	addTopic("Pull requests", slices.Concat(mapSlice(r.Pulls, PullUpdate.formatLines)...), maxLongTopicLines)
	addTopic("Test results", mapSlice(r.Tests, TestResult.formatResult), maxTopicLines)
	addTopic("Unknown", formatUnknown(r.Unknown), maxLongTopicLines)
	addTopic("Blockers and do-nots", mapSlice(r.Blockers, Entry.formatLine), maxLongTopicLines)
	switch len(r.FirstAction) {
	case 0:
		addTopic("First action", []string{"not stated in the handoff"}, 1)
	case 1:
		first := r.FirstAction[0]
		addTopic(fmt.Sprintf("First action (line %d)", first.Line), strings.Split(first.Text, "\n"), maxLongTopicLines)
		topics[len(topics)-1].IsQuoted = true
	default:
		addTopic("First action: several candidates, in no stated order", mapSlice(r.FirstAction, Entry.formatLine), maxTopicLines)
	}
	return topics
}

// formatUnknown returns one line per reason, which lists the id and line number of each of its entries.
func formatUnknown(entries []UnknownEntry) []string {
	const maxIDsPerReason = 20
	var reasons []string
	ids := map[string][]string{}
	for _, entry := range entries {
		if ids[entry.Reason] == nil {
			reasons = append(reasons, entry.Reason)
		}
		ids[entry.Reason] = append(ids[entry.Reason], Entry{Line: entry.Line, Text: entry.ID}.formatLine())
	}
	return mapSlice(reasons, func(reason string) string {
		listed := truncateList(ids[reason], len(ids[reason]), maxIDsPerReason)
		return strings.Join(listed, ", ") + " not verified: " + snippets.Truncate(reason, maxEntryLength)
	})
}

// truncateList returns at most maxCount elements. If totalCount is greater, the last one is the number of omitted items.
func truncateList(items []string, totalCount, maxCount int) []string {
	if totalCount <= maxCount {
		return items
	}
	items = slices.Clip(items[:min(len(items), maxCount-1)])
	return append(items, fmt.Sprintf("and %d more", totalCount-len(items)))
}

func (c NewCommit) formatLine() string {
	return snippets.AbbreviateSHA(c.SHA) + " " + snippets.Truncate(c.Subject, maxEntryLength)
}

func (e Entry) formatLine() string {
	text := snippets.Truncate(strings.Join(strings.Fields(e.Text), " "), maxEntryLength)
	if e.Line == 0 {
		return text
	}
	return fmt.Sprintf("%s (line %d)", text, e.Line)
}

func (t TestResult) formatResult() string {
	const maxResultLength = 60
	statusByVerdict := map[string]string{claim.Holds.String(): "up to date", claim.Differs.String(): "outdated: " + t.Detail}
	t.Text = snippets.Truncate(t.Text, maxResultLength)
	return t.formatLine() + ": " + cmp.Or(statusByVerdict[t.Verdict], "not verified: "+t.Detail)
}

func (u PullUpdate) formatLines() []string {
	const maxComments = 3
	text := fmt.Sprintf("#%d is %s", u.Number, u.State)
	if u.Review != "" {
		text += ", " + u.Review
	}
	text += "; checks " + u.Checks
	if len(u.Failing) > 0 {
		text += ": " + snippets.FormatList(u.Failing)
	}
	if len(u.Comments) > 0 {
		text += "; " + snippets.FormatCount(len(u.Comments), "new comment")
	}
	lines := []string{text}
	for _, comment := range u.Comments[max(len(u.Comments)-maxComments, 0):] {
		lines = append(lines, fmt.Sprintf("#%d, %s: “%s”", u.Number, comment.Author, snippets.Truncate(comment.Text, maxEntryLength)))
	}
	return lines
}

// Markdown renders the report for an editor, with a declaration that disables handoff detection.
func (r *Report) Markdown() string {
	parts := []string{"<!-- handoff: off -->", "# Pickup: " + snippets.FormatCode(cmp.Or(r.Path, "an unsaved handoff"))}
	formatList := func(lines []string) string {
		return "- " + strings.Join(mapSlice(lines, rule.SanitizeMarkdown), "\n- ")
	}
	parts = append(parts, formatList(r.Summary()))
	for _, topic := range r.Topics() {
		body := formatList(topic.Lines)
		if topic.IsQuoted {
			body = snippets.FormatFence("text", topic.Lines...)
		}
		parts = append(parts, "## "+topic.Title, body)
	}
	if r.Reminder != "" {
		parts = append(parts, rule.SanitizeMarkdown(r.Reminder))
	}
	return strings.Join(parts, "\n\n") + "\n"
}
