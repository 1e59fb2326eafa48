// Package pickup prints the pickup report of one handoff, or a table of all worktrees.
package pickup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"handoff/analysis/pathutil"
	"handoff/analysis/pickup"
	"handoff/analysis/rule"
	"handoff/analysis/workspace"
	"handoff/cmd/internal/report"
	"handoff/cmd/internal/terminal"
	"handoff/snippets"
)

const formatVersion = 1

// WriteReport writes result to w as text or JSON.
func WriteReport(w io.Writer, result *pickup.Report, asJSON bool) error {
	if asJSON {
		return report.WriteJSON(w, struct {
			Version int `json:"version"`
			*pickup.Report
		}{formatVersion, result})
	}
	painter := terminal.NewPainter(w)
	title := painter.Paint(terminal.Bold, rule.SanitizeLine(terminal.FormatPath(result.Path))) + " (" + result.Contract + ")"
	lines := append([]string{title}, result.Summary()...)
	for _, topic := range result.Topics() {
		lines = append(lines, "", painter.Paint(terminal.Bold, topic.Title))
		prefix := "  "
		if topic.IsQuoted {
			prefix = "  > "
		}
		for _, line := range topic.Lines {
			lines = append(lines, prefix+line)
		}
	}
	if result.Reminder != "" {
		lines = append(lines, "", result.Reminder)
	}
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

// Row describes one worktree. Problem is set if Handoff is nil.
type Row struct {
	Path    string         `json:"path"`
	Branch  string         `json:"branch"`
	Handoff *pickup.Report `json:"handoff"`
	Problem string         `json:"problem,omitempty"`
}

// Rows are a repository's worktrees, the primary one first.
type Rows []Row

// EvaluateWorktrees returns a Row for each worktree of the repository that contains dir.
func EvaluateWorktrees(ctx context.Context, w *workspace.Workspace, dir string) (Rows, error) {
	worktrees := w.Worktrees(ctx, dir)
	if len(worktrees) == 0 {
		return nil, errors.New("--all requires a git repository, and no worktree was found here")
	}
	files := make([]workspace.File, len(worktrees))
	for i, worktree := range worktrees {
		file, err := w.FindCurrent(ctx, worktree.Path)
		files[i], files[i].Err = file, err
	}
	rows := make(Rows, len(worktrees))
	for i, result := range workspace.EvaluateAll(ctx, w, files, workspace.Policy{}, workspace.Pickup) {
		rows[i] = Row{worktrees[i].Path, rule.SanitizeLine(worktrees[i].Branch), result.Value, formatProblem(result.Err)}
	}
	if !slices.ContainsFunc(files, func(file workspace.File) bool { return !errors.Is(file.Err, workspace.ErrNoHandoff) }) {
		return nil, fmt.Errorf("%w in any worktree", workspace.ErrNoHandoff)
	}
	return rows, ctx.Err()
}

func formatProblem(err error) string {
	switch ambiguous, isAmbiguous := errors.AsType[*workspace.AmbiguousHandoffError](err); {
	case err == nil:
		return ""
	case isAmbiguous:
		return snippets.FormatCount(len(ambiguous.Others), "handoff") + ", all for other branches or worktrees"
	case errors.Is(err, workspace.ErrNoHandoff):
		return "no handoff"
	}
	return rule.SanitizeLine(err.Error())
}

// Write writes rows to w as a table or JSON.
func (rows Rows) Write(w io.Writer, asJSON bool) error {
	if asJSON {
		return report.WriteJSON(w, map[string]any{"version": formatVersion, "worktrees": rows})
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "WORKTREE\tBRANCH\tHANDOFF\tWRITTEN\tSTATE\tFIRST ACTION")
	for _, row := range rows {
		fmt.Fprintln(table, strings.Join(row.formatCells(), "\t"))
	}
	return table.Flush()
}

func (r Row) formatCells() []string {
	const maxActionLength = 60
	cells := []string{rule.SanitizeLine(terminal.FormatPath(r.Path)), cmp.Or(r.Branch, "(detached)")}
	result := r.Handoff
	if result == nil {
		return append(cells, "-", "-", r.Problem, "-")
	}
	path, firstAction := result.Path, "-"
	if relative, ok := pathutil.Relative(r.Path, path); ok {
		path = relative
	}
	if len(result.FirstAction) > 1 {
		firstAction = "one of " + snippets.FormatCount(len(result.FirstAction), "candidate")
	} else if len(result.FirstAction) == 1 {
		firstAction = snippets.Truncate(strings.Join(strings.Fields(result.FirstAction[0].Text), " "), maxActionLength)
	}
	return append(cells, rule.SanitizeLine(path), cmp.Or(result.Age, "unknown"), cmp.Or(result.Landed, result.Tally.String()), firstAction)
}
