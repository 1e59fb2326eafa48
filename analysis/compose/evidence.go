package compose

import (
	"fmt"
	"slices"
	"time"

	"handoff/analysis/fact"
	"handoff/analysis/redact"
	"handoff/snippets"
)

// Evidence is one run of a check.
type Evidence struct {
	Args       []string
	ExitStatus int
	// Revision is HEAD at the start of the run.
	Revision fact.Fact[string]
	Content  TestedContent
	EndedAt  time.Time
	Duration time.Duration
	// Platform is GOOS/GOARCH, such as "linux/amd64".
	Platform string
	LogPath  fact.Fact[string]
}

// TestedContent is the working tree during a run, relative to Evidence.Revision and without handoffs.
type TestedContent struct {
	// Changes are the uncommitted changes that were tested, and Outputs the untracked files that the command created.
	Changes, Outputs []fact.FileState
	// Modified lists the other paths that were written during the run.
	Modified  []string
	HeadMoved bool
	// Err is set if the content could not be measured.
	Err error
}

// IsStable reports whether the content stayed the same for the whole run.
func (c *TestedContent) IsStable() bool { return len(c.Modified) == 0 && !c.HeadMoved }

// formatField returns the Content field of the line, or "" if the revision alone identifies the content.
func (c *TestedContent) formatField() string {
	digest := formatCode(fact.NewDigest(c.Changes).String())
	switch {
	case c.Err != nil:
		return " Content: " + FormatUnverified(c.Err.Error()) + "."
	case !c.IsStable():
		return " Content: modified during the run."
	case len(c.Outputs) > 0:
		digestWithOutputs := fact.NewDigest(slices.Concat(c.Changes, c.Outputs))
		return fmt.Sprintf(" Content: %s, or %s with its output.", digest, formatCode(digestWithOutputs.String()))
	case len(c.Changes) > 0:
		return " Content: " + digest + "."
	}
	return ""
}

// String returns the line of evidence. Users store it, so later releases must parse this format.
func (e Evidence) String() string {
	result, tree := "passed", "clean"
	if e.ExitStatus != 0 {
		result = "failed"
	}
	content := e.Content.formatField()
	if content != "" {
		tree = "dirty"
	}
	revision, logPath := fmt.Sprintf("at %s (%s)", formatCode(AbbreviateSHA(e.Revision.Value)), tree), formatCode(e.LogPath.Value)
	if !e.Revision.OK() {
		revision, content = "at a revision that "+FormatUnverified(e.Revision.Reason), ""
	}
	if !e.LogPath.OK() {
		logPath = "none, as it could not be written: " + quoteText(e.LogPath.Reason)
	}
	return fmt.Sprintf("- %s %s (exit %d) %s, measured %s, in %s on %s.%s Log: %s", formatCode(snippets.QuoteShell(redact.Args(e.Args)...)),
		result, e.ExitStatus, revision, snippets.FormatTime(e.EndedAt), formatDuration(e.Duration), e.Platform, content, logPath)
}

func formatDuration(duration time.Duration) string {
	if duration < time.Minute {
		return fmt.Sprintf("%.1fs", duration.Seconds())
	}
	return duration.Round(time.Second).String()
}
