package compose_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"handoff/analysis"
	"handoff/analysis/document"
	"handoff/analysis/fact"
	"handoff/analysis/workspace"
)

// applyCompletions returns the result of applying each completion at cursorMarker in text.
func (f *fixture) applyCompletions(text string) (results []string) {
	text, offset := extractCursor(text)
	complete := func(in analysis.Input) ([]analysis.Completion, error) { return analysis.Complete(in, offset), nil }
	for _, c := range evaluate(f, text, complete) {
		results = append(results, document.NewLines(text).NewChange("", document.Edit{Span: c.Replace, Text: c.Text.Plain}).Apply())
	}
	return results
}

func TestCompleteIDs(t *testing.T) {
	f := newFixture(t)
	f.RunGit("checkout", "-q", "-b", "fix/a|b")
	sha := f.Commit("Retry on a timeout")[:10]
	f.Commit("Later work")
	f.remote.SetPull(fact.PullInfo{Number: 42, State: fact.Open, Title: "Backoff"})
	f.remote.SetPull(fact.PullInfo{Number: 43, State: fact.Merged, Title: "Backoff"})
	for before, after := range map[string]string{
		"Fixed in `timeout ret‸` today": "Fixed in `" + sha + "` today", "**HEAD:** retry‸": "**HEAD:** `" + sha + "`",
		"Branch: ‸": "Branch: `fix/a|b`", "| a |\n|---|\n| branch `fi‸ |": "| a |\n|---|\n| branch `fix/a\\|b` |",
		"See #‸": "See #42", "PR `back‸": "PR `#42`", "Open `s‸`": "Open `src/`",
		"In src/u‸": "In `src/upload.go`", "[a](src/‸)": "[a](src/upload.go)",
		"**Date:** ‸": "**Date:** NOW", "It is up, measured 1‸": "It is up, measured NOW",
	} {
		if actual := f.applyCompletions(declaredHeader + before); len(actual) == 0 || maskTimestamps(actual[0]) != declaredHeader+after {
			t.Errorf("%q: got %q, expected %q first", before, actual, after)
		}
	}
	actual := f.applyCompletions("<!-- handoff: lineage -->\n# Handoff\n\nRead `src/u‸")
	if len(actual) != 1 || !strings.HasSuffix(actual[0], "`"+filepath.ToSlash(f.Path("src/upload.go"))+"`") {
		t.Errorf("%q", actual)
	}
}

func TestCompletePIDByCommand(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no sleep program")
	}
	f := newFixture(t)
	job := exec.CommandContext(t.Context(), "sleep", "600")
	job.Dir = f.Dir
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = job.Wait() })
	actual := f.applyCompletions(declaredHeader + "Server, PID `sle‸")
	if !slices.Equal(actual, []string{fmt.Sprintf("%sServer, PID `%d`", declaredHeader, job.Process.Pid)}) {
		t.Errorf("%q", actual)
	}
}

// queryRecorder is a fact.Source that records each query and returns a pending result.
type queryRecorder []fact.Query

func (r *queryRecorder) Lookup(query fact.Query) fact.Result {
	*r = append(*r, query)
	return fact.Result{}
}

func TestProseTriggersNoCompletionOrProcess(t *testing.T) {
	f := newFixture(t)
	const start = "<!-- handoff: compact -->\n# Handoff\n\n## 1. Goal\n\nRetry.\n\n"
	prose := "Current work is to commit the branch logic, and/or call `retry` in time; the PR needs a date, so read it at 50% speed."
	for end := 1; end <= len(prose); end++ {
		in, queries := f.w.Input(workspace.Parse(f.Path("HANDOFF.md"), start+prose[:end])), new(queryRecorder)
		in.Facts = queries
		// A space after "PR" triggers the completion of its number.
		if actual := analysis.Complete(in, len(in.Doc.Text)); len(actual) > 0 || !strings.HasSuffix(prose[:end], "PR ") &&
			slices.ContainsFunc(*queries, func(q fact.Query) bool { return q.Domain() != fact.Files }) {
			t.Errorf("%q: got completions %v and queries %v", prose[:end], actual, *queries)
		}
	}
}

func TestCompleteSkeletonsAndSections(t *testing.T) {
	f := newFixture(t)
	skeletons := f.applyCompletions("hand‸")
	lacksBranch := func(text string) bool { return !strings.Contains(text, "**Branch:** `main`") }
	if len(skeletons) != 5 || slices.ContainsFunc(skeletons, lacksBranch) {
		t.Errorf("%q", skeletons)
	}
	actual := f.applyCompletions("<!-- handoff: bullets -->\n\n‸")
	if len(actual) != 1 || strings.Count(actual[0], "handoff: bullets") != 1 {
		t.Errorf("%q", actual)
	}
	const start = "<!-- handoff: bullets -->\n# Handoff\n\n## Live processes\n\n"
	for typed, expected := range map[string]string{"## Work": "Worktree: `", "no": "- not applicable", "- live": "PID `[TODO: id]`"} {
		if actual := f.applyCompletions(start + typed + cursorMarker); len(actual) != 1 || !strings.Contains(actual[0], expected) {
			t.Errorf("%q: got %q", typed, actual)
		}
	}
}
