package report

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"

	"handoff/analysis/document"
	"handoff/analysis/rule"
	"handoff/cmd/internal/terminal"
)

// maxRelatedSpans limits the related positions listed under one finding.
const maxRelatedSpans = 10

func (r *Report) writeText(w io.Writer, painter terminal.Painter) {
	styles := map[rule.Level]terminal.Style{rule.Error: terminal.Red, rule.Warning: terminal.Yellow}
	for _, file := range r.Files {
		path := rule.SanitizeLine(file.Path)
		for _, finding := range file.Findings {
			start, style := file.toRegion(finding.Span), cmp.Or(styles[finding.Level], terminal.Cyan)
			fmt.Fprintf(w, "%s %s %s %s\n",
				painter.Paint(terminal.Bold, fmt.Sprintf("%s:%d:%d:", path, start.Line, start.Column)),
				painter.Paint(style, finding.Level.String()+":"), rule.SanitizeLine(finding.Message),
				painter.Paint(terminal.Dim, "["+finding.Rule+"]"))
			gutter := painter.Paint(terminal.Dim, fmt.Sprintf(" %*s |", max(3, len(strconv.Itoa(start.Line))), ""))
			if line, carets := file.maskSecrets().formatExcerpt(finding.Span); strings.TrimSpace(line) != "" {
				fmt.Fprintln(w, painter.Paint(terminal.Dim, fmt.Sprintf(" %3d |", start.Line)), line)
				fmt.Fprintln(w, gutter, painter.Paint(style, carets))
			}
			if len(finding.Related) > 0 {
				fmt.Fprintln(w, gutter, "see also", strings.Join(FormatItems(finding.Related, maxRelatedSpans, file.formatPosition), ", "))
			}
			fmt.Fprintln(w)
		}
	}
	for _, line := range r.formatSummary() {
		fmt.Fprintln(w, line)
	}
}

func (f *File) formatPosition(span document.Span) string {
	start := f.toRegion(span)
	return fmt.Sprintf("%d:%d", start.Line, start.Column)
}

// FormatItems applies format to the first maxCount items, and appends the count of any others.
func FormatItems[T any](items []T, maxCount int, format func(T) string) (texts []string) {
	for i, item := range items {
		if i == maxCount {
			return append(texts, fmt.Sprintf("and %d more", len(items)-maxCount))
		}
		texts = append(texts, format(item))
	}
	return texts
}
