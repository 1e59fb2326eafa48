package hook

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"handoff/analysis/contract"
	"handoff/analysis/document"
	"handoff/analysis/rule"
	"handoff/analysis/workspace"
	"handoff/cmd/internal/report"
)

// A reply enters a model's context, so it contains only paths, rule names, line numbers, ids that match
// strictIDPattern and fixed text. It never contains Finding.Message, which quotes untrusted text.

const (
	// maxReplyLength stays under the 10,000 characters that Claude Code accepts.
	maxReplyLength = 9000
	maxRules       = 15
	maxLocations   = 10
)

// checkedFile is a handoff and its check result.
type checkedFile struct {
	workspace.File
	*workspace.Report
}

// formatWriteReply lists the contract findings, and the drift on the lines just written. It returns "" if there are none.
func formatWriteReply(handoff checkedFile) string {
	isWritten := func(span document.Span) bool { return slices.ContainsFunc(handoff.NewSpans, span.Touches) }
	list := handoff.formatFindings(func(finding rule.Finding) bool {
		return !isDrift(finding) || isWritten(finding.Span) || slices.ContainsFunc(finding.Related, isWritten)
	})
	if list == "" {
		return ""
	}
	return fmt.Sprintf("handoff checked %s, which was just written:\n%s"+
		"Run `handoff check` on that file for the details. Correct ids and states from what git or the forge reports, not from memory.\n",
		quotePath(handoff.Path), list)
}

// formatStartReply reports the path, age and drift of handoff. age is empty if it is unknown.
func formatStartReply(handoff checkedFile, age string) string {
	text := "The current handoff note is " + quotePath(handoff.Path)
	if age != "" {
		text += ", written " + age
	}
	text += ". Its claims: " + handoff.Tally.String() + "; an unknown claim was not verified.\n"
	if list := handoff.formatFindings(isDrift); list != "" {
		text += "What no longer holds:\n" + list
	}
	return text + "If you are resuming that work, `handoff pickup` says what changed and what comes first.\n"
}

func formatUndecodable(path string) string {
	return fmt.Sprintf("handoff cannot check %s: it is %v.\n", quotePath(path), document.ErrNotText)
}

func isDrift(finding rule.Finding) bool { return rule.Lookup(finding.Rule).Scope == rule.Drift }

func quotePath(path string) string { return strconv.Quote(rule.SanitizeLine(path)) }

// formatFindings returns a line per rule for the findings above Hint that satisfy isIncluded, by descending level.
func (c checkedFile) formatFindings(isIncluded func(rule.Finding) bool) (text string) {
	var ruleNames []string
	findingsByRule := map[string][]rule.Finding{}
	compareLevels := func(a, b rule.Finding) int { return cmp.Compare(b.Level, a.Level) }
	for _, finding := range slices.SortedStableFunc(slices.Values(c.Findings), compareLevels) {
		if finding.Level <= rule.Hint || !isIncluded(finding) {
			continue
		}
		if findingsByRule[finding.Rule] == nil {
			ruleNames = append(ruleNames, finding.Rule)
		}
		findingsByRule[finding.Rule] = append(findingsByRule[finding.Rule], finding)
	}
	for i, name := range ruleNames {
		if i == maxRules {
			return text + fmt.Sprintf("- and the findings of %d more rules\n", len(ruleNames)-maxRules)
		}
		locations := strings.Join(report.FormatItems(findingsByRule[name], maxLocations, c.formatLocation), ", ")
		text += fmt.Sprintf("- %s (%s) at %s: %s\n", name, findingsByRule[name][0].Level, locations, rule.Lookup(name).Doc.Summary)
	}
	return text
}

// strictIDPattern matches a commit id or a number. A branch or file name could contain a prompt injection.
var strictIDPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:[0-9a-fA-F]{7,64}|#?[0-9]{1,20})$`) })

func (c checkedFile) formatLocation(finding rule.Finding) string {
	location := fmt.Sprintf("line %d", c.Doc.LineIndex(finding.Span.Start)+1)
	if id := c.Doc.Text[finding.Span.Start:finding.Span.End]; strictIDPattern().MatchString(id) && finding.Rule != "secret" {
		return location + " `" + id + "`"
	}
	// A missing section has no position. Section names in a team template are untrusted, so only built-in names are included.
	if builtin := new(contract.Catalog).Lookup(c.Contract); builtin != nil {
		for _, section := range builtin.Sections {
			if name := strconv.Quote(section.Name); strings.Contains(finding.Message, name) {
				return location + " " + name
			}
		}
	}
	return location
}

// WriteReply writes text to w as the reply to event, or nothing if text is empty.
func WriteReply(w io.Writer, event Event, text string) error {
	if text == "" {
		return nil
	}
	if len(text) > maxReplyLength {
		text = text[:strings.LastIndexByte(text[:maxReplyLength], '\n')+1] + "The output is truncated; run `handoff check`."
	}
	// Codex rejects any other key.
	return json.NewEncoder(w).Encode(map[string]any{
		"hookSpecificOutput": map[string]string{"hookEventName": event.Name, "additionalContext": strings.TrimSpace(text)},
	})
}
