package fixturetest

import (
	"fmt"
	"path/filepath"
	"strings"

	"handoff/analysis/document"
)

// formatResult returns the text of an expected section.
func formatResult(text string, result checkResult) string {
	var out strings.Builder
	for _, c := range result.Claims {
		past := ""
		if c.Past {
			past = " (past)"
		}
		fmt.Fprintf(&out, "claim %s %s %s%s: %s\n", c.Kind, formatSpan(text, c.Span), c.Verdict, past, c.Detail)
	}
	for _, f := range result.Findings {
		fmt.Fprintf(&out, "%s %s %s: %s\n", f.Severity, f.Rule, formatSpan(text, f.Span), f.Message)
		if f.Lowered != "" {
			fmt.Fprintf(&out, "  lowered: %s\n", f.Lowered)
		}
		for _, span := range f.Related {
			fmt.Fprintf(&out, "  related: %s\n", formatSpan(text, span))
		}
		for _, title := range f.FixTitles[:len(f.FixTitles)-1] {
			fmt.Fprintf(&out, "  fix: %s\n", title)
		}
	}
	if len(result.Findings) == 0 {
		out.WriteString("no findings\n")
	}
	return out.String()
}

// formatSpan gives a line number and the covered text. A column would depend on the length of the temporary directory's path.
func formatSpan(text string, span document.Span) string {
	return fmt.Sprintf("%d:%q", strings.Count(text[:span.Start], "\n")+1, text[span.Start:span.End])
}

// formatChange lists, for each file, the lines between the common prefix and the common suffix of its old and new text.
func formatChange(change document.Change) string {
	var out strings.Builder
	for _, file := range change {
		before, after := strings.Split(file.Base, "\n"), strings.Split(file.Apply(), "\n")
		line := 1
		for len(before) > 0 && len(after) > 0 && before[0] == after[0] {
			before, after, line = before[1:], after[1:], line+1
		}
		for len(before) > 0 && len(after) > 0 && before[len(before)-1] == after[len(after)-1] {
			before, after = before[:len(before)-1], after[:len(after)-1]
		}
		fmt.Fprintf(&out, "the fix changes %s at line %d:\n", filepath.Base(file.Path), line)
		for _, text := range before {
			fmt.Fprintf(&out, "  -%s\n", text)
		}
		for _, text := range after {
			fmt.Fprintf(&out, "  +%s\n", text)
		}
	}
	return out.String()
}
