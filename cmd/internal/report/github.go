package report

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"handoff/analysis/rule"
)

// writeGitHub writes only workflow commands, because the runner could parse any other line as a command.
func (r *Report) writeGitHub(w io.Writer) {
	escapeMessage := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	escapeProperty := strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C").Replace
	escapePath := func(path string) string { return escapeProperty(rule.SanitizeLine(filepath.ToSlash(path))) }
	for _, problem := range r.Problems {
		fmt.Fprintf(w, "::warning file=%s,line=%d,title=handoff settings::%s\n", escapePath(problem.Path), problem.Line,
			escapeMessage(problem.Message))
	}
	for _, failure := range r.Failures {
		fmt.Fprintf(w, "::error file=%s,title=handoff::%s\n", escapePath(failure.Path), escapeMessage(failure.Message))
	}
	for _, file := range r.Files {
		for _, finding := range file.Findings {
			position, path := file.toRegion(finding.Span), escapePath(cmp.Or(file.RepositoryPath, file.Path))
			fmt.Fprintf(w, "::%s file=%s,line=%d,endLine=%d", formatLevel(finding.Level, "notice"), path, position.Line, position.EndLine)
			// GitHub accepts columns only for a single-line annotation.
			if position.Line == position.EndLine {
				fmt.Fprintf(w, ",col=%d,endColumn=%d", position.Column, position.EndColumn)
			}
			fmt.Fprintf(w, ",title=%s::%s\n", finding.Rule, escapeMessage(rule.SanitizeLine(finding.Message)))
		}
	}
	if summary := r.formatSummary(); len(summary) > 0 {
		fmt.Fprintf(w, "::notice title=handoff::%s\n", escapeMessage(strings.Join(summary, "\n")))
	}
}

// formatLevel returns the name of level, or fallback for a level below Warning.
func formatLevel(level rule.Level, fallback string) string {
	if level < rule.Warning {
		return fallback
	}
	return level.String()
}
